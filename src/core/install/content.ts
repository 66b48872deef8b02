import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../system/errors";
import { isInside, realPath } from "../system/paths";
import { compareText, formatNumber } from "../system/text";

export const MAX_INSTALL_BYTES = 100 * 1024 * 1024;
const MAX_INSTALL_FILES = 10_000;
const LEFT_OUT = /^(?:\.git|node_modules|__pycache__|\.DS_Store)$/;

/** A skill's files by their paths, with `/`. */
export type Content = Map<string, { bytes: Buffer; executable: boolean }>;

export function checkSize(files: number, bytes: number): void {
  if (files <= MAX_INSTALL_FILES && bytes <= MAX_INSTALL_BYTES) return;
  const limits = `${formatNumber(MAX_INSTALL_FILES)} files or ${MAX_INSTALL_BYTES / 1024 / 1024} MB`;
  throw new UserError("too-large", `The source unpacks to more than ${limits}, so nothing was installed.`);
}

/** Links are replaced by what they lead to, and must stay inside `boundary`. `skip` leaves paths out. */
export function readContent(folder: string, boundary: string, skip: (path: string) => boolean = () => false): Content {
  const content: Content = new Map();
  let [entries, total] = [0, 0];
  const visit = (real: string, prefix: string, above: string[]): void => {
    for (const name of readdirSync(real)) {
      const path = prefix + name;
      if (LEFT_OUT.test(name) || skip(path)) continue;
      const target = realPath(join(real, name));
      const stats = statSync(target, { throwIfNoEntry: false });
      if (!stats || !isInside(boundary, target) || isInside(join(boundary, ".git"), target) || above.includes(target)) {
        throw new UserError("outside-link", `${path} is a link that leads outside the source, nowhere or in a circle.`);
      }
      checkSize(++entries, (total += stats.isFile() ? stats.size : 0));
      if (stats.isDirectory()) visit(target, `${path}/`, [...above, target]);
      else if (stats.isFile())
        content.set(path, { bytes: readFileSync(target), executable: (stats.mode & 0o100) !== 0 });
    }
  };
  visit(folder, "", [folder]);
  return content;
}

export function writeContent(folder: string, content: Content): void {
  for (const [path, { bytes, executable }] of content) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes, { mode: executable ? 0o755 : 0o644 });
  }
}

/** The `computedHash` of `npx skills`, which sorts by locale. */
export function contentHash(content: Content): string {
  const hash = createHash("sha256");
  for (const path of [...content.keys()].sort((left, right) => left.localeCompare(right, "en"))) {
    hash.update(path).update(content.get(path)!.bytes);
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
