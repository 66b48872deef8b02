import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** Every file and link under `folder` with its content, caches aside: equal before and after means no change. */
export function snapshot(folder, prefix = "") {
  const entries = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const [file, path] = [join(folder, entry.name), prefix + entry.name];
    if (entry.isDirectory()) return entry.name === "cache" ? [] : Object.entries(snapshot(file, `${path}/`));
    return [[path, entry.isSymbolicLink() ? `→ ${readlinkSync(file)}` : readFileSync(file, "latin1")]];
  });
  return Object.fromEntries(entries);
}
