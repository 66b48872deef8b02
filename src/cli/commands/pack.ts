import { count, formatNumber } from "../../core/system/text";
import { packSkill } from "../../operations/evals/pack";
import { defineCommand } from "../command";
import { yes } from "../flags";

export const commands = [
  defineCommand({
    name: "pack",
    operation: packSkill,
    flags: { yes },
    usageExitCode: 2,
    examples: ["pack release-notes", "pack ./my-skill --out dist"],
    print: ({ file, files, bytes, left_out, verdict, dry_run }, style) => [
      ...left_out.map(({ path, reason }) => style.dim(`Left out ${path} (${reason}).`)),
      `${dry_run ? "Would pack" : "Packed"} ${count(files.length, "file")} into ${style.path(file)} (${formatNumber(bytes)} bytes).`,
      ...(verdict === "PASS"
        ? []
        : [style.yellow(verdict ? `Its verdict is ${verdict}.` : "This version is untested.")]),
    ],
  }),
];
