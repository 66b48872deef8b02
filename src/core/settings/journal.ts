import { basename, join } from "node:path";
import * as z from "zod";
import { sha256 } from "../system/disk";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";

const editedFile = z.object({
  /** Skilldeck made the file, so it goes again once it is empty. */
  made: z.boolean(),
  /** The maps and lists that Skilldeck made in it, each as its path of keys. They too go once they are empty. */
  containers: z.array(z.array(z.string())),
  /** The path of a copy from before Skilldeck's last change, and the digest of the file after that change. */
  backup: z.string().optional(),
  digest: z.string(),
});

const schema = z.object({
  files: z.record(z.string(), editedFile).default(() => ({})),
  /** A link that Skilldeck put in a client's folder → the skill that it leads to. */
  links: z.record(z.string(), z.string()).default(() => ({})),
  /** A copy of Skilldeck's own skill → the digest that it had when it was written. */
  copies: z.record(z.string(), z.string()).default(() => ({})),
});

export type EditedFile = z.output<typeof editedFile>;

/** Where the backup of a client's settings file goes. */
export function backupFile(host: Host, file: string): string {
  return join(stateFolder(host), "backups", `${sha256(file).slice(0, 16)}-${basename(file)}`);
}

/** What Skilldeck has added to other clients' files and folders, so that it never removes anything else. */
export function journalFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "client-changes.json"), 1, schema);
}
