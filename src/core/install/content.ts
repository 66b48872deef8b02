import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isNeverServed } from "../skills/files";
import { UserError } from "../system/errors";
import { compareText, formatNumber } from "../system/text";

export const MAX_INSTALL_BYTES = 100 * 1024 * 1024;
const MAX_INSTALL_FILES = 10_000;

export interface ContentFile {
  bytes: Buffer;
  executable: boolean;
}

/** A skill's files by their paths, with `/`. */
export type Content = Map<string, ContentFile>;

export function checkSize(files: number, bytes: number): void {
  if (files <= MAX_INSTALL_FILES && bytes <= MAX_INSTALL_BYTES) return;
  const limits = `${formatNumber(MAX_INSTALL_FILES)} files or ${MAX_INSTALL_BYTES / 1024 / 1024} MB`;
  throw new UserError("too-large", `The source unpacks to more than ${limits}, so nothing was installed.`);
}

/** What tools leave in a folder, which is no part of a skill. */
export function isClutter(name: string): boolean {
  return /^(?:\.git|node_modules|__pycache__|\.venv|\.DS_Store)$/.test(name);
}

/** A `.env` file holds somebody's keys. A template for one, such as `.env.example`, holds none. */
export function holdsSecrets(path: string): boolean {
  return isNeverServed(path) && !/\.env[._-](?:example|sample|template|dist)$/i.test(path);
}

/** The name of the content's SKILL.md, which some authors write in lower case. */
export function skillFileIn(names: Iterable<string>): string | undefined {
  return [...names].filter((name) => name.toLowerCase() === "skill.md").sort(compareText)[0];
}

export function isBinary(bytes: Buffer): boolean {
  return bytes.includes(0);
}

export function withUnixLines(bytes: Buffer): Buffer {
  if (!bytes.includes("\r\n") || isBinary(bytes)) return bytes;
  return Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
}

export function withWindowsLines(bytes: Buffer): Buffer {
  return isBinary(bytes) ? bytes : Buffer.from(bytes.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1");
}

/** Line endings do not count, since a checkout on Windows changes them. Two missing files are the same. */
export function isSameText(left: ContentFile | undefined, right: ContentFile | undefined): boolean {
  return left && right ? withUnixLines(left.bytes).equals(withUnixLines(right.bytes)) : left === right;
}

export function isSameContent(left: Content, right: Content): boolean {
  return left.size === right.size && [...left].every(([path, { bytes }]) => right.get(path)?.bytes.equals(bytes));
}

export function pathsIn(...contents: Content[]): string[] {
  return [...new Set(contents.flatMap((content) => [...content.keys()]))].sort(compareText);
}

export function writeContent(folder: string, content: Content): void {
  for (const [path, { bytes, executable }] of content) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes, { mode: executable ? 0o755 : 0o644 });
  }
}

/** The `computedHash` in a version 1 lock of `npx skills`, which sorts by locale. */
export function contentHash(content: Content): string {
  const hash = createHash("sha256");
  for (const path of [...content.keys()].sort((left, right) => left.localeCompare(right, "en"))) {
    hash.update(path).update(content.get(path)!.bytes);
  }
  return hash.digest("hex");
}

/** The `computedHash` in a version 2 lock, which is the same on every system. */
export function portableHash(content: Content): string {
  const hash = createHash("sha256");
  const paths = [...content.keys()].filter((path) => !/(?:^|\/)(?:metadata\.json$|__pypackages__\/)/.test(path));
  for (const path of paths.sort((left, right) => Buffer.compare(Buffer.from(left), Buffer.from(right)))) {
    const bytes = withUnixLines(content.get(path)!.bytes);
    hash.update(`${path}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest("hex");
}

/** The id that git gives the folder, which `npx skills` records for a global skill from GitHub. */
export function gitTreeId(content: Content, prefix = ""): string {
  const objectId = (kind: string, body: Buffer): Buffer =>
    createHash("sha1").update(`${kind} ${body.length}\0`).update(body).digest();
  const inside = [...content.keys()].filter((path) => path.startsWith(prefix));
  const names = new Set(inside.map((path) => /^[^/]+\/?/.exec(path.slice(prefix.length))![0]));
  const entries = [...names].sort(compareText).flatMap((name) => {
    const file = content.get(prefix + name);
    const mode = !file ? "40000" : file.executable ? "100755" : "100644";
    const id = file ? objectId("blob", file.bytes) : Buffer.from(gitTreeId(content, prefix + name), "hex");
    return [Buffer.from(`${mode} ${name.replace(/\/$/, "")}\0`), id];
  });
  return objectId("tree", Buffer.concat(entries)).toString("hex");
}
