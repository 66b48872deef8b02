name: Skilldeck
description: Check a repository's Agent Skills. Installs the locked ones, validates and audits all, and tests those that changed.
branding:
  icon: layers
  color: blue

inputs:
  working-directory:
    description: The project's folder, relative to the workspace.
    default: .
  paths:
    description: The folders to search for skills, one on each line, besides those that clients read.
    default: .
  base:
    description: The commit to compare with. If it is empty or cannot be fetched, every skill is tested.
    default: ${{ github.event.pull_request.base.sha || github.event.before }}
  audit-threshold:
    description: The lowest risk that fails the audit. One of low, medium and high.
    default: high
  audit-baseline:
    description: A folder with a committed tool-audit-baseline.json. With one, only a regression fails the audit.
    default: ""

outputs:
  sarif:
    description: The audit's SARIF file, for a code scanner. It is empty if the audit could not run.
    value: ${{ steps.gate.outputs.sarif }}

# No expression appears inside a script. Every value reaches one through the environment, where it stays text.
runs:
  using: composite
  steps:
    - name: Build Skilldeck
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
        npm run --silent build
    - name: Check the skills
      id: gate
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_AUDIT_THRESHOLD: ${{ inputs.audit-threshold }}
        INPUT_AUDIT_BASELINE: ${{ inputs.audit-baseline }}
      run: node --import tsx scripts/action/main.ts
