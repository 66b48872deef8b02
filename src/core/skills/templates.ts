import { yamlName } from "./spec";

export interface Template {
  /** For a menu. */
  summary: string;
  body: string;
  files: Record<string, string>;
}

export const TEMPLATES = {
  instructions: {
    summary: "Instructions only",
    body: `## Steps

1. Say what to look at first.
2. Say what to do with it.
3. Say how to check the result.

## Rules

- Say what must never happen.
`,
    files: {},
  },
  script: {
    summary: "Instructions and a script",
    body: `## Steps

1. Run \`scripts/main.py\` with the file to work on.
2. Read what it prints, and report the result.

If the script fails, show its message. Do not guess at the answer.
`,
    files: {
      "scripts/main.py": `#!/usr/bin/env python3
"""Count the lines of each file given."""

import sys
from pathlib import Path


def main(paths: list[str]) -> None:
    for path in paths:
        print(f"{path}: {len(Path(path).read_bytes().splitlines())} lines")


if __name__ == "__main__":
    main(sys.argv[1:])
`,
    },
  },
  references: {
    summary: "Instructions and reference pages",
    body: `## Steps

1. Say what every request needs, and keep it short.
2. For the less common cases, read [the guide](references/guide.md).
`,
    files: {
      "references/guide.md": `# Guide

## One case

Give each case a heading in the words that a request would use. An agent loads only the sections that it needs.
`,
    },
  },
} satisfies Record<string, Template>;

export type TemplateName = keyof typeof TEMPLATES;

export const TEMPLATE_NAMES = Object.keys(TEMPLATES) as [TemplateName, ...TemplateName[]];

/** Every file of a new skill, by its path in the skill's folder. */
export function templateFiles(template: TemplateName, name: string, description?: string): Record<string, string> {
  const words = name.replaceAll("-", " ");
  const about =
    description?.trim() ||
    `Describe what ${words} does, and the requests that should use it. Do not use for other work.`;
  const header = `---\nname: ${yamlName(name)}\ndescription: ${JSON.stringify(about)}\n---\n`;
  const title = words.replace(/^./u, (letter) => letter.toUpperCase());
  return {
    "SKILL.md": `${header}\n# ${title}\n\n${TEMPLATES[template].body}\n## Changelog\n\n- First version.\n`,
    ...TEMPLATES[template].files,
  };
}
