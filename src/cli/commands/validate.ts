import { existsSync } from "node:fs";
import { count } from "../../core/system/text";
import { fixSkills, isError, validateSkills } from "../../operations/validate";
import { defineCommand } from "../command";
import { dryRun, toggle } from "../flags";

export const commands = [
  defineCommand({
    name: "validate",
    arguments: "[skill...]",
    summary: "Check skills against the Agent Skills spec and against each other",
    flags: { fix: toggle("first apply the fixes that can mean only one thing"), dryRun },
    examples: ["validate", "validate release-notes --fix"],
    async run({ project, words, flags, caller }) {
      // A fix may change the name by which a skill was asked for, but then leaves its folder.
      const library = await project.library({ progress: caller.progress });
      const folders = words.map((name) => library.find(name).path);
      const fixed = flags.fix
        ? (await fixSkills(project, { names: words, dryRun: flags.dryRun }, caller)).fixed
        : undefined;
      const names = folders.map((folder, position) => (existsSync(folder) ? folder : words[position]!));
      return { ...(await validateSkills(project, { names }, caller)), fixed };
    },
    print({ total, problems, fixed = [] }, style, { flags }) {
      const paint = { error: style.red, warning: style.yellow, info: style.dim };
      const errors = problems.filter(isError).length;
      const fixable = problems.filter(({ fix }) => fix).length;
      return [
        ...fixed.map(
          ({ file, title }) => `${style.path(file)}: ${style.green(flags.dryRun ? "would fix" : "fixed")}: ${title}`,
        ),
        ...problems.map(
          ({ file, line, severity, message, code }) =>
            `${style.path(file)}:${line}: ${paint[severity](severity)}: ${message} ${style.dim(`[${code}]`)}`,
        ),
        `${count(total, "skill")}, ${count(errors, "error")}, ${count(problems.length - errors, "other problem")}` +
          (fixable > 0 && !flags.fix ? `; --fix repairs ${fixable}` : ""),
      ];
    },
    exitCode: ({ problems }) => (problems.some(isError) ? 1 : 0),
  }),
];
