import { basename } from "node:path";
import { sha256 } from "../../core/system/disk";
import { UserError } from "../../core/system/errors";
import type { Remark } from "../../protocol/skills";

/** The same for the same `parts`, so that the page can remember one across a reload. */
export function idOf(...parts: (string | number)[]): string {
  return sha256(parts.join("\n")).slice(0, 16);
}

/** What the page has been told of. It can name nothing else. */
export class Ids<Thing> extends Map<string, Thing> {
  /** Returns the id of `thing`, which `parts` set apart from all others. */
  add(thing: Thing, ...parts: (string | number)[]): string {
    const id = idOf(...parts);
    this.set(id, thing);
    return id;
  }

  require(id: string): Thing {
    const thing = this.get(id);
    if (thing === undefined) throw new UserError("gone", "It has been moved or deleted since it was listed.");
    return thing;
  }
}

/** Lines of files, and with no line whole files and folders. */
export class Places extends Ids<{ file: string; line: number | undefined }> {
  at(file: string, line?: number): string {
    return this.add({ file, line }, file, line ?? 0);
  }

  remark({ severity, message }: Pick<Remark, "severity" | "message">, file: string, line?: number): Remark {
    return { severity, message, where: basename(file) + (line ? `:${line}` : ""), place: this.at(file, line) };
  }
}
