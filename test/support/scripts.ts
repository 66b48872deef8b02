import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { runTool } from "../../src/core/gateway/run";
import { approveTools } from "../../src/operations/scripts/approvals";
import { eventually } from "./eventually";
import { createSandbox, person, skill } from "./sandbox";

/** Prints each argument on a line of its own, in brackets. */
export const ECHO = 'for word in "$@"; do echo "[$word]"; done\n';

/** A sandbox with the skill "demo", whose `scripts` map a file name to its content. */
export function withScripts(scripts, { header, root, files = {}, env } = {}) {
  const bundled = Object.fromEntries(Object.entries(scripts).map(([name, text]) => [`scripts/${name}`, text]));
  const description = "Inspects widgets and counts their sprockets.";
  const sandbox = createSandbox({ ...skill("demo", description, { header, root, files: bundled }), ...files }, env);
  const project = sandbox.project();
  const run = (pickedBy, request, caller) =>
    runTool(project, { ...(typeof request === "string" ? { name: request } : request), pickedBy }, caller);
  return {
    ...sandbox,
    opened: project,
    asPerson: (request, caller = person) => run("person", request, caller),
    asModel: (request, caller = { surface: "mcp" }) => run("model", request, caller),
    approve: (name = "demo", grants = {}) => approveTools.run(project, { names: [name], ...grants }, person),
    ledger: () => ledgerOf(sandbox),
  };
}

export function ledgerOf(sandbox) {
  const file = sandbox.path("~/.skilldeck/tool-runs.jsonl");
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** A `tools:` block for a skill's header. */
export function declaring(declarations) {
  return `tools: |\n  ${JSON.stringify(declarations)}\n`;
}

export function untilGone(pids) {
  return eventually(() => assert.deepEqual(pids.filter(isAlive), []));
}

/** A process that has ended but that nobody has collected counts as gone. */
function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
