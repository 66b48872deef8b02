import { existsSync } from "node:fs";
import { isError } from "../../core/skills/skill";
import { count } from "../../core/system/text";
import type { ResultOf } from "../../operations/operation";
import { fixSkills, validateSkills } from "../../operations/skills/validate";
import { defineCommand } from "../command";
import type { Style } from "../style";

export const commands = [
  defineCommand({
    name: "validate",
    operation: validateSkills,
    examples: ["validate", "validate ./skills"],
    print: describe,
    exitCode,
  }),
  defineCommand({
    name: "validate",
    mode: "--fix",
    operation: fixSkills,
    examples: ["validate release-notes --fix"],
    async run({ project, input, words, caller }) {
      // A fix may change the name by which a skill was asked for, but then leaves its folder.
      const library = await project.library({ progress: caller.progress });
      const folders = words.map((name) => library.get(name)?.path ?? name);
      const { fixed } = await fixSkills.run(project, input, caller);
      const names = folders.map((folder, position) => (existsSync(folder) ? folder : words[position]!));
      return { ...(await validateSkills.run(project, { ...input, names }, caller)), fixed };
    },
    print: (result, style, { input }) => [
      ...result.fixed.map(
        ({ file, title }) => `${style.path(file)}: ${style.green(input.dryRun ? "would fix" : "fixed")}: ${title}`,
      ),
      ...describe(result, style),
    ],
    exitCode: (result) => exitCode(result),
  }),
];

function describe({ total, problems }: ResultOf<typeof validateSkills>, style: Style): string[] {
  if (total + problems.length === 0)
    return ['No skill is installed. To check the skills in a folder, name it: "skilldeck validate ./skills".'];
  const paint = { error: style.red, warning: style.yellow, info: style.dim };
  const errors = problems.filter(isError).length;
  const fixable = problems.filter(({ fix }) => fix).length;
  return [
    ...problems.map(
      ({ file, line, severity, message, code }) =>
        `${style.path(file)}:${line}: ${paint[severity](severity)}: ${message} ${style.dim(`[${code}]`)}`,
    ),
    `${count(total, "skill")}, ${count(errors, "error")}, ${count(problems.length - errors, "other problem")}` +
      (fixable > 0 ? `; --fix repairs ${fixable}` : ""),
  ];
}

function exitCode({ problems }: ResultOf<typeof validateSkills>): number {
  return Number(problems.some(isError));
}
