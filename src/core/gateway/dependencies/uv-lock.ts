import * as z from "zod";
import { parseToml } from "../../settings/toml-text";
import { UserError } from "../../system/errors";
import { describeIssue, problemOf } from "../../system/schema-problems";
import type { LockFile } from "./manifest";

// These values go into a file in which a line break could start an option, and `${…}` would read a variable.
const word = z.string().regex(/^\w[\w.+!:-]*$/);
const marker = z.string().regex(/^[\w .'"()<>=!~*-]+$/);
const download = z.object({ hash: word.optional() });
const lockSchema = z.object({
  package: z
    .array(
      z.object({
        name: word,
        version: word.optional(),
        source: z.object({ registry: z.string().optional() }),
        /** Present where the lock has several versions of the package, each for other systems. */
        "resolution-markers": z.array(marker).default([]),
        sdist: download.optional(),
        wheels: z.array(download).default([]),
      }),
    )
    .default([]),
});

/**
 * The versions and hashes in uv's lock file, as constraints for `uv pip install`. A constraint narrows what is
 * installed, and adds no package and no address to those that the user agreed to.
 */
export function constraintsIn({ source: file, text }: LockFile): string {
  const parsed = lockSchema.safeParse(parseToml(file, text), { error: problemOf });
  if (!parsed.success)
    throw new UserError("invalid-file", `${file} cannot be read: ${describeIssue(parsed.error.issues[0]!)}`);
  return parsed.data.package
    .filter(({ source, version }) => source.registry && version)
    .map(({ name, version, "resolution-markers": markers, sdist = {}, wheels }) => {
      const condition = markers.length > 0 ? ` ; (${markers.join(") or (")})` : "";
      const hashes = [sdist, ...wheels].map(({ hash }) => (hash ? ` --hash=${hash}` : ""));
      return `${name}==${version}${condition}${hashes.join("")}\n`;
    })
    .join("");
}
