import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { type Entry, fromBuffer, type Options, type ZipFile } from "yauzl";
import { readBytes } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { checkSize, MAX_INSTALL_BYTES } from "./content";

const [TYPE_BITS, LINK_TYPE] = [0o170000, 0o120000];

/** Unpacks a `.skill` file into the empty `folder`. Every entry is checked before the first is written. */
export async function unpackArchive(file: string, folder: string): Promise<void> {
  const entries = await readEntries(readBytes(file, MAX_INSTALL_BYTES)).catch((error: unknown) => {
    throw error instanceof UserError ? error : refusal(file, messageOf(error));
  });
  const links = entries.filter(({ mode }) => (mode & TYPE_BITS) === LINK_TYPE);
  for (const link of links) {
    const target = link.bytes.toString().replaceAll("\\", "/");
    const leaves = /^(?:\/|\w:)/.test(target) || /^\.\.(?:\/|$)/.test(posix.join(posix.dirname(link.path), target));
    const isWrittenThrough = entries.some(({ path }) => path.toLowerCase().startsWith(`${link.path.toLowerCase()}/`));
    if (leaves || isWrittenThrough) throw refusal(file, `the link ${link.path} could lead outside it`);
  }
  for (const entry of entries) {
    const path = join(folder, entry.path);
    mkdirSync(dirname(path), { recursive: true });
    if (links.includes(entry)) symlinkSync(entry.bytes.toString(), path);
    else writeFileSync(path, entry.bytes, { flag: "wx", mode: entry.mode & 0o100 ? 0o755 : 0o644 });
  }
}

/** yauzl refuses absolute and `..` names, and an entry that inflates to more than it declared. */
async function readEntries(bytes: Buffer): Promise<{ path: string; mode: number; bytes: Buffer }[]> {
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
    entries.push({
      path: posix.normalize(entry.fileName),
      mode: entry.externalFileAttributes >>> 16,
      bytes: await buffer(stream),
    });
  }
  return entries;
}

function refusal(file: string, reason: string): UserError {
  return new UserError("bad-archive", `${file} was refused, and nothing was installed: ${reason}`);
}
