import { revokeTrust, trustProject } from "../../operations/trust";
import { defineCommand } from "../command";
import { dryRun, toggle, yes } from "../flags";

export const commands = [
  defineCommand({
    name: "trust",
    summary: "Let this project's config and outside links apply in full, as they stand",
    flags: { revoke: toggle("end the trust"), yes, dryRun },
    examples: ["trust --dry-run", "trust --revoke"],
    run: ({ project, flags, caller }) =>
      (flags.revoke ? revokeTrust : trustProject)(project, { dryRun: flags.dryRun }, caller),
    print({ configs, links, dry_run }, style, { flags }) {
      const items = [
        ...configs.map(style.path),
        ...links.map(({ link, target }) => `${style.path(link)} → ${style.path(target)}`),
      ];
      if (items.length === 0) return flags.revoke ? "Nothing here was trusted." : "Nothing here is waiting for trust.";
      const [done, planned] = flags.revoke ? ["No longer trusted", "Would stop trusting"] : ["Trusted", "Would trust"];
      return [`${dry_run ? planned : done}:`, ...items.map((item) => `  ${item}`)];
    },
  }),
];
