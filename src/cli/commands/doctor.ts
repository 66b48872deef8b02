import { formatNumber } from "../../core/system/text";
import { runDoctor } from "../../operations/doctor/doctor";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "doctor",
    operation: runDoctor,
    examples: ["doctor"],
    async run({ project, input, caller, commandsFor }) {
      const report = await runDoctor.run(project, input, caller);
      const checks = report.checks.map(async (check) => {
        const commands = (await commandsFor(check.next_steps)).map((command) => `"${command}"`);
        return commands.length > 0 ? { ...check, next: `${check.next} Run ${commands.join(", then ")}.` } : check;
      });
      return { ...report, checks: await Promise.all(checks) };
    },
    print({ checks, summary }, style, { project }) {
      const width = Math.max(...checks.map(({ title }) => title.length));
      const indent = " ".repeat("WARN ".length + width + 2);
      const short = (text: string): string =>
        text.replaceAll(project.folder, style.path(project.folder)).replaceAll(project.host.home, "~");
      return [
        ...checks.flatMap(({ title, ok, warning, detail, items, more, next }) => [
          `${warning ? style.yellow("WARN") : ok ? style.green("ok  ") : style.red("FAIL")} ${style.bold(title.padEnd(width))}  ${short(detail)}`,
          ...[...items, ...(more > 0 ? [`and ${formatNumber(more)} more`] : [])].map(
            (item) => indent + style.dim(short(item)),
          ),
          ...(next ? [`${indent}Next: ${short(next)}`] : []),
        ]),
        "",
        summary,
      ];
    },
    exitCode: ({ ok }) => (ok ? 0 : 1),
  }),
];
