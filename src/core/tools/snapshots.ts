import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { isNeverServed } from "../skills/files";
import type { FileChange } from "../system/caller";
import { entriesOf, sha256, writeAtomically } from "../system/disk";
import { quietly } from "../system/errors";
import { type Host, stateFolder } from "../system/host";
import { compareText, decodeText } from "../system/text";
import type { SkillContent } from "./content";

const MAX_KEPT_FILE_BYTES = 512 * 1024;
const MAX_KEPT_BYTES = 16 * 1024 * 1024;

const snapshotSchema = z.object({
  version: z.literal(1),
  entries: z.array(z.object({ path: z.string(), hash: z.string(), text: z.string().optional() })),
});

type Entry = z.output<typeof snapshotSchema>["entries"][number];

export type { FileChange };

/** Keeps the approved text, so that a later change can be shown line by line. */
export async function saveSnapshot(host: Host, content: SkillContent): Promise<void> {
  let room = MAX_KEPT_BYTES;
  const entries = snapshotOf(content, ({ bytes }) => bytes <= MAX_KEPT_FILE_BYTES && (room -= bytes) >= 0);
  await writeAtomically(snapshotFile(host, content.digest), JSON.stringify({ version: 1, entries }), { mode: 0o600 });
}

export function keepOnlySnapshots(host: Host, digests: ReadonlySet<string>): void {
  const folder = join(stateFolder(host), "approved");
  for (const { name } of entriesOf(folder)) {
    if (name.endsWith(".json") && !digests.has(basename(name, ".json"))) rmSync(join(folder, name), { force: true });
  }
}

/** How `content` differs from the oldest of these approvals that no longer holds. */
export function changesIn(
  host: Host,
  approvals: readonly { digest: string; approvedAt: string }[],
  content: SkillContent,
): FileChange[] {
  const [oldest] = approvals
    .filter(({ digest }) => digest !== content.digest)
    .sort((left, right) => Date.parse(left.approvedAt) - Date.parse(right.approvedAt));
  return oldest ? changesSince(host, oldest.digest, content) : [];
}

/** How `content` differs from what was approved under `digest`. If that copy is lost, every file counts as added. */
export function changesSince(host: Host, digest: string, content: SkillContent): FileChange[] {
  const before = new Map(readSnapshot(snapshotFile(host, digest)).map((entry) => [entry.path, entry]));
  let room = MAX_KEPT_BYTES;
  const after = snapshotOf(
    content,
    ({ path, hash, bytes }) => before.get(path)?.hash !== hash && bytes <= MAX_KEPT_FILE_BYTES && (room -= bytes) >= 0,
  );
  const changes = after.flatMap(({ path, hash, text = null }): FileChange[] => {
    const old = before.get(path);
    before.delete(path);
    if (!old) return [{ path, change: "added", before: "", after: text }];
    return old.hash === hash ? [] : [{ path, change: "modified", before: old.text ?? null, after: text }];
  });
  for (const { path, text = null } of before.values())
    changes.push({ path, change: "removed", before: text, after: "" });
  return changes.sort((left, right) => compareText(left.path, right.path));
}

/** The changes as a unified diff. */
export async function describeChanges(changes: readonly FileChange[]): Promise<string> {
  const { structuredPatch } = await import("diff");
  const described = changes.map(({ path, change, before, after }) => {
    if (before === null || after === null) return `${change}: ${path} (not shown)`;
    if (before === after && change === "modified") return `${change}: ${path} (line endings or encoding)`;
    const patch = structuredPatch(path, path, before, after, "", "", { context: 2, maxEditLength: 2000 });
    const hunks = patch?.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart} @@`, ...lines]);
    return [`${change}: ${path}${hunks ? "" : " (rewritten)"}`, ...(hunks ?? [])].join("\n");
  });
  return described.join("\n");
}

function snapshotOf(
  { files, links }: SkillContent,
  wantsText: (file: SkillContent["files"][number]) => boolean,
): Entry[] {
  return [
    ...files.map((file) => ({ path: file.path, hash: file.hash, text: wantsText(file) ? textOf(file) : undefined })),
    ...links.map(({ path, text }) => ({ path: `${path} (link)`, hash: text, text: `${text}\n` })),
  ];
}

/** Undefined too if the file has changed since it was hashed. */
function textOf({ path, real, hash }: SkillContent["files"][number]): string | undefined {
  if (isNeverServed(path) || isNeverServed(basename(real)) || !existsSync(real)) return undefined;
  const bytes = readFileSync(real);
  const text = decodeText(bytes);
  return sha256(bytes) === hash && !text.includes("\0") ? text : undefined;
}

function readSnapshot(file: string): Entry[] {
  return quietly(() => snapshotSchema.parse(JSON.parse(readFileSync(file, "utf8"))).entries) ?? [];
}

function snapshotFile(host: Host, digest: string): string {
  return join(stateFolder(host), "approved", `${basename(digest)}.json`);
}
