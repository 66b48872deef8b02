import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import type { ReadEntry } from "tar";
import { type Entry, fromBuffer, type Options, type ZipFile } from "yauzl";
import { messageOf, UserError } from "../system/errors";
import { shorten } from "../system/text";
import { checkSize, MAX_INSTALL_BYTES } from "./content";
import { childOf, parentOf, type Tree } from "./tree";

const [TYPE_BITS, LINK_TYPE] = [0o170000, 0o120000];
const MAX_PATH_LENGTH = 1024;
const GZIP_MARK = Buffer.from([0x1f, 0x8b]);

interface ArchiveEntry {
  path: string;
  executable: boolean;
  /** For a link, its target. */
  bytes: Buffer;
  isLink: boolean;
}

/** Adds a zip or tar.gz archive to `tree` under `prefix`, and returns its unpacked size. `label` names it in errors. */
export async function readArchive(label: string, archive: Buffer, tree: Tree, prefix = ""): Promise<number> {
  const read = archive.subarray(0, 2).equals(GZIP_MARK) ? readTar : readZip;
  const entries = await read(archive).catch((error: unknown) => {
    throw error instanceof UserError ? error : refusal(label, messageOf(error));
  });
  const folders = new Set<string>();
  for (const { path } of entries) {
    if (leaves("", path)) throw refusal(label, `${path} lies outside it`);
    if (path.length > MAX_PATH_LENGTH) throw refusal(label, `the path ${shorten(path, 100)} is too long`);
    for (let folder = parentOf(path.toLowerCase()); folder && !folders.has(folder); folder = parentOf(folder))
      folders.add(folder);
  }
  for (const { path, bytes, isLink } of entries) {
    if (isLink && (leaves(posix.dirname(path), String(bytes)) || folders.has(path.toLowerCase())))
      throw refusal(label, `the link ${path} could lead outside it`);
  }
  for (const { path, bytes, executable, isLink } of entries) {
    if (isLink) tree.add(childOf(prefix, path), { kind: "link", target: String(bytes) });
    else tree.addBytes(childOf(prefix, path), bytes, executable);
  }
  return entries.reduce((sum, { bytes }) => sum + bytes.length, 0);
}

function leaves(folder: string, path: string): boolean {
  return /^(?:[\\/]|\w:)/.test(path) || /^\.\.(?:\/|$)/.test(posix.join(folder, path.replaceAll("\\", "/")));
}

/** yauzl refuses an entry that inflates to more than it declared. */
async function readZip(bytes: Buffer): Promise<ArchiveEntry[]> {
  const zip = await promisify<Buffer, Options, ZipFile>(fromBuffer)(bytes, {});
  checkSize(zip.entryCount, 0);
  const listed: Entry[] = [];
  await new Promise((resolve, reject) =>
    zip
      .on("entry", (entry: Entry) => listed.push(entry))
      .on("end", resolve)
      .on("error", reject),
  );
  checkSize(
    listed.length,
    listed.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0),
  );
  const entries = [];
  for (const entry of listed.filter(({ fileName }) => !fileName.endsWith("/"))) {
    const stream = await promisify<Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip))(entry);
    const mode = entry.externalFileAttributes >>> 16;
    entries.push({
      path: posix.normalize(entry.fileName),
      executable: (mode & 0o100) !== 0,
      isLink: (mode & TYPE_BITS) === LINK_TYPE,
      bytes: await buffer(stream),
    });
  }
  return entries;
}

async function readTar(bytes: Buffer): Promise<ArchiveEntry[]> {
  const { Parser } = await import("tar/parse");
  const unzipped = gunzipSync(bytes, { maxOutputLength: MAX_INSTALL_BYTES });
  if (unzipped.subarray(0, 2).equals(GZIP_MARK)) throw new Error("it is compressed twice");
  const entries: Promise<ArchiveEntry>[] = [];
  await new Promise((resolve, reject) => {
    const parser = new Parser({
      strict: true,
      filter: (_path, entry) => "type" in entry && /^(?:File|SymbolicLink)$/.test(entry.type),
    });
    parser.on("entry", (entry: ReadEntry) => {
      const place = { path: posix.normalize(entry.path), executable: ((entry.mode ?? 0) & 0o100) !== 0 };
      const isLink = entry.type === "SymbolicLink";
      entries.push(
        entry.concat().then((body) => ({ ...place, isLink, bytes: isLink ? Buffer.from(entry.linkpath ?? "") : body })),
      );
    });
    parser.on("end", resolve).on("error", reject).end(unzipped);
  });
  checkSize(entries.length, 0);
  return Promise.all(entries);
}

function refusal(label: string, reason: string): UserError {
  return new UserError("bad-archive", `${label} was refused, and nothing was installed: ${reason}`);
}
