import { existsSync } from "node:fs";
import { resolveTyped } from "../../core/system/paths";
import { count, formatNumber } from "../../core/system/text";
import { discoverHistory, importHistory, traceUsage } from "../../operations/clients/usage";
import type { ResultOf } from "../../operations/operation";
import { defineCommand } from "../command";
import { splitList, textFlag } from "../flags";
import type { Style } from "../style";

type Counts = Omit<ResultOf<typeof traceUsage>, "mentions" | "unreadable" | "tools">;

export const commands = [
  defineCommand({
    name: "history discover",
    isDefault: true,
    operation: discoverHistory,
    examples: ["history discover", "history discover --history-dirs ~/exports --json"],
    print({ candidates }, style) {
      if (candidates.length === 0) return "No transcripts were found. --history-dirs adds folders.";
      const rows = candidates.map(({ modified, bytes, client, path }) => [
        modified,
        formatNumber(bytes),
        client ?? "-",
        style.path(path),
      ]);
      return style.table(["Changed", "Bytes", "Client", "File"], rows);
    },
  }),

  defineCommand({
    name: "history import",
    operation: importHistory,
    examples: ["history import --file README.md --dry-run"],
    print: ({ path, chars, usage, dry_run }, style) =>
      `${dry_run ? "Would save" : "Saved"} ${count(chars, "character")}, redacted, as ${style.path(path)}. ` +
      `It used ${count(usage.length, "skill")}.`,
  }),

  defineCommand({
    name: "trace",
    arguments: "[file|folder...]",
    operation: traceUsage,
    flags: { file: textFlag("path", "A transcript, or a folder of them.") },
    examples: ["trace", "trace --unused --since 2w", "trace ~/.codex/sessions --json"],
    run({ project, input, words, flags, cwd, caller }) {
      const locate = (typed: string): string => resolveTyped(typed, cwd, project.host.home);
      const typed = [...words, ...(flags.file ? [flags.file] : [])];
      const paths = typed.flatMap((word) => (existsSync(locate(word)) ? [word] : splitList(word))).map(locate);
      return traceUsage.run(project, { ...input, paths }, caller);
    },
    print: ({ mentions, unreadable, tools, ...counts }, style, { input }) => [
      ...(input.unused ? describeUnused(counts, style) : describeUsed(counts, style)),
      ...(mentions ? [style.dim("Plain text has no records, so there each mention of a name counts.")] : []),
      ...unreadable.map(({ path, error }) => style.yellow(`${style.path(path)} was left out: ${error}`)),
      `The ledger has ${count(tools.runs, "run")} of ${count(tools.distinct, "tool")}; ${formatNumber(tools.ok)} succeeded.`,
    ],
    exitCode: ({ files, unreadable }) => Number(files.length > 0 && unreadable.length === files.length),
  }),
];

function describeUsed({ files, usage, offered }: Counts, style: Style): string[] {
  const [offers, loads] = [new Map(offered), new Map(usage.map((used) => [used.name, used]))];
  const rows = [...new Set([...loads.keys(), ...offers.keys()])].map((name) => [
    loads.get(name)?.uses ?? 0,
    ...(offers.size > 0 ? [offers.get(name) ?? 0] : []),
    loads.get(name)?.last.slice(0, 10) ?? "-",
    name,
  ]);
  const head = ["Uses", ...(offers.size > 0 ? ["Offers"] : []), "Last", "Skill"];
  const summary = `${count(files.length, "transcript")} read; ${count(usage.length, "skill")} used.`;
  return rows.length > 0 ? [summary, style.table(head, rows)] : [summary];
}

function describeUnused({ unused, offered, since, counted_since }: Counts, style: Style): string[] {
  const offers = new Map(offered);
  const rows = unused.map((name) => [offers.get(name) ?? 0, name]);
  const isPartial = counted_since === null || counted_since > since!;
  const coverage = counted_since
    ? `The counts go back only to ${counted_since.slice(0, 10)}.`
    : "Nothing is counted yet.";
  return [
    `${count(unused.length, "skill has", "skills have")} not been loaded since ${since!.slice(0, 10)}.`,
    ...(rows.length > 0 ? [style.table(["Offers", "Skill"], rows)] : []),
    ...(isPartial ? [style.yellow(coverage)] : []),
  ];
}
