import { count, formatNumber } from "../../core/system/text";
import { runDoctor } from "../../operations/doctor";
import { defineCommand } from "../command";

export const commands = [
  defineCommand({
    name: "doctor",
    summary: "Check everything, and say what to do about each failure",
    examples: ["doctor"],
    run: ({ project, caller }) => runDoctor(project, {}, caller),
    print({ failed, checks }, style, { project }) {
      const indent = " ".repeat(16);
      const short = (text: string): string =>
        text.replaceAll(project.folder, style.path(project.folder)).replaceAll(project.host.home, "~");
      return [
        ...checks.flatMap(({ check, ok, detail, items, more, next }) => [
          `${ok ? style.green("ok  ") : style.red("FAIL")} ${style.bold(check.padEnd(10))} ${short(detail)}`,
          ...[...items, ...(more > 0 ? [`and ${formatNumber(more)} more`] : [])].map(
            (item) => indent + style.dim(short(item)),
          ),
          ...(next ? [`${indent}Next: ${short(next)}`] : []),
        ]),
        "",
        failed === 0 ? "All checks passed." : `${count(failed, "check")} failed.`,
      ];
    },
    exitCode: ({ ok }) => (ok ? 0 : 1),
  }),
];
