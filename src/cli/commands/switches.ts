import { switchSkills } from "../../operations/skills";
import { defineCommand } from "../command";
import { dryRun, toggle } from "../flags";

export const commands = [true, false].map((enabled) => {
  const [name, state] = enabled ? ["enable", "on"] : ["disable", "off"];
  return defineCommand({
    name,
    arguments: "<skill...>",
    summary: `Turn skills ${state} in this project`,
    flags: { global: toggle("in every project", "-g"), dryRun },
    examples: [`${name} release-notes`, `${name} release-notes csv-summary --global`],
    run: ({ project, words, flags, caller }) =>
      switchSkills(project, { names: words, enabled, everywhere: flags.global, dryRun: flags.dryRun }, caller),
    print: ({ skills, everywhere, dry_run }) =>
      `${dry_run ? "Would turn" : "Turned"} ${state} ${skills.join(", ")} ${everywhere ? "everywhere" : "in this project"}.`,
  });
});
