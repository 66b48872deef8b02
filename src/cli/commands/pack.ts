import { count, formatNumber } from "../../core/system/text";
import { packSkill } from "../../operations/pack";
import { defineCommand } from "../command";
import { dryRun, text, usageError, yes } from "../flags";

export const commands = [
  defineCommand({
    name: "pack",
    arguments: "<skill> [folder]",
    summary: "Build a skill's .skill file, unless its tests have regressed",
    flags: { out: text("path", "a folder, or a file that ends in .skill", "-o", "--output"), dryRun, yes },
    examples: ["pack release-notes", "pack ./my-skill --out dist"],
    run({ project, words: [skill, folder, ...rest], flags, cwd, caller }) {
      if (skill === undefined || rest.length > 0) throw usageError("Name one skill to pack.");
      return packSkill(project, { skill, cwd, out: flags.out ?? folder, dryRun: flags.dryRun }, caller);
    },
    print: ({ file, files, bytes, left_out, verdict, dry_run }, style) => [
      ...left_out.map(({ path, reason }) => style.dim(`Left out ${path} (${reason}).`)),
      `${dry_run ? "Would pack" : "Packed"} ${count(files.length, "file")} into ${style.path(file)} (${formatNumber(bytes)} bytes).`,
      ...(verdict === "PASS"
        ? []
        : [style.yellow(verdict ? `Its verdict is ${verdict}.` : "This version is untested.")]),
    ],
  }),
];
