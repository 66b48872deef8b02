import type { ResultOf } from "../../operations/operation";
import { revokeTrust, trustProject } from "../../operations/scripts/trust";
import { defineCommand } from "../command";
import { yes } from "../flags";
import type { Style } from "../style";

export const commands = [
  defineCommand({
    name: "trust",
    operation: trustProject,
    flags: { yes },
    examples: ["trust --dry-run"],
    print: (result, style) =>
      describe(result, result.dry_run ? "Would trust:" : "Trusted:", style) ?? "Nothing here is waiting for trust.",
  }),
  defineCommand({
    name: "trust",
    mode: "--revoke",
    operation: revokeTrust,
    examples: ["trust --revoke"],
    print: (result, style) =>
      describe(result, result.dry_run ? "Would stop trusting:" : "No longer trusted:", style) ??
      "Nothing here was trusted.",
  }),
];

function describe(
  { configs, links }: ResultOf<typeof trustProject>,
  heading: string,
  style: Style,
): string[] | undefined {
  const items = [
    ...configs.map(style.path),
    ...links.map(({ link, target }) => `${style.path(link)} → ${style.path(target)}`),
  ];
  return items.length > 0 ? [heading, ...items.map((item) => `  ${item}`)] : undefined;
}
