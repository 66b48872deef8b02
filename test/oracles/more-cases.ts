const BODY = "\n# Steps\n\nDo the work.\n";

/** One skill for each way of writing a header that test/fixtures/reading.json leaves out. NAME is the folder's. */
const HEADERS = {
  "colon-at-end": "name: NAME\ndescription: Use it when:",
  "colon-then-indent": "name: NAME\ndescription: Use when: the text\n  goes on below.",
  "colon-on-second-line": "name: NAME\ndescription: The text\n  goes on: below.",
  "colon-in-other-key": "name: NAME\ndescription: Fine.\ncompatibility: Needs: git",
  "colon-in-dashed-key": "name: NAME\ndescription: Fine.\nargument-hint: from: to",
  "colon-in-metadata": "name: NAME\ndescription: Fine.\nmetadata:\n  note: see: the wiki",
  "colon-and-tabs": "name: NAME\ndescription: Use when: asked.\nmetadata:\n\tteam: one",
  "star-first": "name: NAME\ndescription: **Bold** start.",
  "brace-first": "name: NAME\ndescription: {{placeholder}} to fill in.",
  "percent-first": "name: NAME\ndescription: % of the work done.",
  "apostrophe-inside": "name: NAME\ndescription: 'It's quoted wrongly.'",
  "bad-escape": 'name: NAME\ndescription: "Reads C:\\data\\logs."',
  "open-quote": 'name: NAME\ndescription: "Never closed.',
  "no-space": "name: NAME\ndescription:Glued to its key.",
  "capital-keys": "Name: NAME\nDescription: Keys with capitals.",
  "capital-description": "name: NAME\nDescription: One key with a capital.",
  "twice-description": "name: NAME\ndescription: First.\ndescription: Second.",
  "empty-description": 'name: NAME\ndescription: ""',
  "null-description": "name: NAME\ndescription:",
  "number-description": "name: NAME\ndescription: 42",
  "map-description": "name: NAME\ndescription:\n  en: In English.",
  "list-description": "name: NAME\ndescription:\n  - One\n  - Two",
  "empty-name": "name:\ndescription: No name after the key.",
  "spaced-name": "name: Spaced Name\ndescription: A name with capitals and a space.",
  "under-name": "name: under_name\ndescription: A name with an underscore.",
  "dotted-name": "name: dotted.name\ndescription: A name with a dot.",
  "colon-name": "name: team:colon\ndescription: A name with a colon.",
  "slash-name": "name: team/slash\ndescription: A name with a slash.",
  "bracket-name": "name: Bracket (old)\ndescription: A name with brackets.",
  "accent-name": "name: résumé\ndescription: A name with accents.",
  "cjk-name": "name: 要約\ndescription: A name in Japanese.",
  "dash-name": "name: -dash\ndescription: A name that opens with a hyphen.",
  "long-name": `name: ${"n".repeat(65)}\ndescription: A name over the limit.`,
  "indented-header": "  name: NAME\n  description: Every key is indented.",
  "text-metadata": "name: NAME\ndescription: Fine.\nmetadata: some text",
  "list-metadata": "name: NAME\ndescription: Fine.\nmetadata: [a, b]",
  "deep-metadata": 'name: NAME\ndescription: Fine.\nmetadata: {"a": {"b": [1]}}',
  "list-compatibility": "name: NAME\ndescription: Fine.\ncompatibility: [a, b]",
  "long-compatibility": `name: NAME\ndescription: Fine.\ncompatibility: ${"c".repeat(501)}`,
  "map-tools": "name: NAME\ndescription: Fine.\nallowed-tools:\n  read: true",
  "null-hint": "name: NAME\ndescription: Fine.\nargument-hint:",
  "only-by-name": "name: NAME\ndescription: Fine.\ndisable-model-invocation: true",
  "quoted-switch": 'name: NAME\ndescription: Fine.\ndisable-model-invocation: "false"',
  "worded-switch": "name: NAME\ndescription: Fine.\nuser-invocable: yes",
  "not-for-users": "name: NAME\ndescription: Fine.\nuser-invocable: false",
  "with-paths": 'name: NAME\ndescription: Fine.\npaths: ["src/**"]',
  "cline-disabled": "name: NAME\ndescription: Fine.\ndisabled: true",
};

const plain = (name) => `---\nname: ${name}\ndescription: An ordinary skill.\n---\n${BODY}`;

const FILES = {
  "empty-file/SKILL.md": "",
  "empty-header/SKILL.md": `---\n---\n${BODY}`,
  "no-description-or-body/SKILL.md": "---\nname: no-description-or-body\n---\n",
  "long-closing/SKILL.md": `---\nname: long-closing\ndescription: Four dashes close it.\n----\n${BODY}`,
  "unclosed-to-end/SKILL.md": "---\nname: unclosed-to-end\ndescription: Nothing follows.\n",
  ".dotted/SKILL.md": plain("dotted"),
  "node_modules/packaged/SKILL.md": plain("packaged"),
  "a/b/c/d/five-deep/SKILL.md": plain("five-deep"),
  "a/b/c/d/e/six-deep/SKILL.md": plain("six-deep"),
  "a/b/c/d/e/f/seven-deep/SKILL.md": plain("seven-deep"),
  "quiet/SKILL.md": plain("quiet"),
  "quiet/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
};

const headed = Object.entries(HEADERS).map(([name, header]) => [
  `${name}/SKILL.md`,
  `---\n${header.replace("NAME", name)}\n---\n${BODY}`,
]);

export const MORE_FILES = Object.fromEntries(
  [...headed, ...Object.entries(FILES)].map(([path, text]) => [`.agents/skills/${path}`, text]),
);
