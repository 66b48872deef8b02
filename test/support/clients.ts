import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { createSandbox } from "./sandbox";

/** A sandbox with an empty PATH, so that no client of the real machine counts as installed. */
export function clientSandbox(files = {}, env = {}) {
  const sandbox = createSandbox(files, { PATH: "", ...env });
  return { ...sandbox, read: (name) => readFileSync(sandbox.path(name), "utf8") };
}

/** Every file and link in the sandbox with its content, except for Skilldeck's own state. */
export function snapshot({ root }) {
  const found = {};
  const folders = [root];
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.name === ".skilldeck") continue;
      if (entry.isDirectory()) folders.push(path);
      else found[relative(root, path)] = entry.isSymbolicLink() ? readlinkSync(path) : readFileSync(path, "latin1");
    }
  }
  return found;
}
