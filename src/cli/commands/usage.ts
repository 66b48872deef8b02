import { existsSync } from "node:fs";
import { UserError } from "../../core/system/errors";
import { resolveTyped } from "../../core/system/paths";
import { count, formatNumber } from "../../core/system/text";
import { discoverHistory, importHistory, traceUsage } from "../../operations/usage";
import { defineCommand } from "../command";
import { dryRun, list, number, splitList, text } from "../flags";

export const commands = [
  defineCommand({
    name: "history discover",
    isDefault: true,
    summary: "List the clients' transcripts, newest first",
    flags: { historyDirs: list("a,b", "look in these folders too") },
    examples: ["history discover", "history discover --history-dirs ~/exports --json"],
    run({ project, flags, cwd, caller }) {
      const folders = flags.historyDirs?.map((typed) => resolveTyped(typed, cwd, project.host.home));
      return discoverHistory(project, { folders }, caller);
    },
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
    arguments: "[file]",
    summary: "Keep a redacted copy of a transcript, and count the skills that it used",
    flags: {
      file: text("path", "the transcript"),
      maxChars: number("n", "keep this many characters (200,000; at most 2,000,000)"),
      dryRun,
    },
    examples: ["history import --file README.md --dry-run"],
    run({ project, words, flags, cwd, caller }) {
      const typed = flags.file ?? words[0];
      if (!typed) throw new UserError("usage", 'Name a transcript with --file. "history discover" lists them.');
      const file = resolveTyped(typed, cwd, project.host.home);
      return importHistory(project, { file, maxChars: flags.maxChars, dryRun: flags.dryRun }, caller);
    },
    print: ({ path, chars, usage, dry_run }, style) =>
      `${dry_run ? "Would save" : "Saved"} ${count(chars, "character")}, redacted, as ${style.path(path)}. ` +
      `It used ${count(usage.length, "skill")}.`,
  }),

  defineCommand({
    name: "trace",
    arguments: "[file|folder...]",
    summary: "Count each skill's uses in the clients' transcripts",
    flags: { file: text("path", "a transcript or a folder of them"), dryRun },
    examples: ["trace", "trace ~/.codex/sessions --json"],
    run({ project, words, flags, cwd, caller }) {
      const locate = (typed: string): string => resolveTyped(typed, cwd, project.host.home);
      const typed = [...words, ...(flags.file ? [flags.file] : [])];
      const paths = typed.flatMap((word) => (existsSync(locate(word)) ? [word] : splitList(word))).map(locate);
      return traceUsage(project, { paths, dryRun: flags.dryRun }, caller);
    },
    print: ({ files, usage, mentions, unreadable, tools }, style) => [
      `${count(files.length, "file")} read; ${count(usage.length, "skill")} used.`,
      ...(usage.length > 0
        ? [
            style.table(
              ["Uses", "Last", "Skill"],
              usage.map(({ name, uses, last }) => [uses, last.slice(0, 10), name]),
            ),
          ]
        : []),
      ...(mentions ? [style.dim("Plain text has no records, so there each mention of a name counts.")] : []),
      ...unreadable.map(({ path, error }) => style.yellow(`${style.path(path)} was left out: ${error}`)),
      `The ledger has ${count(tools.runs, "run")} of ${count(tools.distinct, "tool")}; ${formatNumber(tools.ok)} succeeded.`,
    ],
    exitCode: ({ files, unreadable }) => Number(unreadable.length === files.length),
  }),
];
