import { join } from "node:path";
import * as z from "zod";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";

const schema = z.object({
  /** Config file → the digest of the text that was trusted. */
  configs: z.record(z.string(), z.string()).default(() => ({})),
  /** Link → the real path that it led to when it was trusted. */
  links: z.record(z.string(), z.string()).default(() => ({})),
});

export type Trust = z.output<typeof schema>;

export function trustFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "trust.json"), 1, schema);
}
