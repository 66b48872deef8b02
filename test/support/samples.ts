import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A stored sample's text, with each quoted path that starts at `<root>` moved into the sandbox. */
export function placedIn(sandbox, file) {
  return readFileSync(file, "utf8").replace(/"<root>(.*?)"/g, (_whole, rest) =>
    JSON.stringify(join(sandbox.root, rest)),
  );
}
