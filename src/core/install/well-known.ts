/** Reads the skills that a website publishes under `/.well-known/`, or in one archive. */
import * as z from "zod";
import { nameFault } from "../skills/spec";
import type { Caller } from "../system/caller";
import { sha256 } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { parseJsonFile } from "../system/json";
import { decodeText } from "../system/text";
import { readArchive } from "./archive";
import { checkSize } from "./content";
import { publicLocation, type Source } from "./source";
import { Tree } from "./tree";

const INDEX_PATHS = [".well-known/agent-skills/index.json", ".well-known/skills/index.json"];
const SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const TIMEOUT_MS = 60_000;

const indexSchema = z.object({ $schema: z.string().optional(), skills: z.array(z.looseObject({ name: z.string() })) });
const entrySchema = z.object({
  type: z.enum(["skill-md", "archive"]),
  url: z.string(),
  digest: z.string().regex(/^sha256:[\da-f]{64}$/i),
});
/** An index without `$schema` is of the first draft, which lists files and has no digests. */
const firstDraftEntrySchema = z.object({ files: z.array(z.string()) });

/** A skill that a source lists and that cannot be had. */
export interface Refusal {
  name: string;
  reason: string;
}

/** Each skill is a top folder of the tree. One that fails its digest is refused, and holds back no other. */
export async function readSite(site: string, caller: Caller): Promise<{ tree: Tree; refused: Refusal[] }> {
  const downloader = new Downloader(caller);
  const { url, index } = await findIndex(site, downloader);
  const tree = new Tree();
  const refused: Refusal[] = [];
  for (const entry of index.skills) {
    caller.progress?.({ message: `Downloading ${entry.name}` });
    try {
      const fault = nameFault(entry.name);
      if (fault) throw new Error(fault);
      await (index.$schema ? addVerified : addListedFiles)(tree, entry, url, downloader);
    } catch (error) {
      if (caller.signal?.aborted || (error instanceof UserError && error.code === "too-large")) throw error;
      const reason =
        error instanceof z.ZodError
          ? `Its "${error.issues[0]!.path.join(".")}" in the index is not valid.`
          : messageOf(error);
      refused.push({ name: entry.name, reason });
    }
  }
  return { tree, refused };
}

export async function readWebArchive(source: Source, caller: Caller): Promise<Tree> {
  const [tree, url] = [new Tree(), new URL(publicLocation(source))];
  await readArchive(url.href, await new Downloader(caller).getVerified(url, source.ref!), tree);
  return tree;
}

async function findIndex(
  site: string,
  downloader: Downloader,
): Promise<{ url: URL; index: z.output<typeof indexSchema> }> {
  const failures: string[] = [];
  for (const path of INDEX_PATHS) {
    const url = new URL(`${publicLocation({ location: site })}/${path}`);
    try {
      const index = parseJsonFile(url.href, decodeText(await downloader.get(url)), indexSchema);
      if (index.$schema === undefined || index.$schema === SCHEMA) return { url, index };
      failures.push(`${url.href} is in a format that Skilldeck does not know: ${index.$schema}`);
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  throw new UserError("no-index", `No index of skills could be read. ${failures[0]}`);
}

async function addVerified(tree: Tree, entry: { name: string }, index: URL, downloader: Downloader): Promise<void> {
  const { type, url, digest } = entrySchema.parse(entry);
  const address = new URL(url, index);
  if (address.protocol !== "https:" && address.protocol !== index.protocol)
    throw new Error(`${url} is not an https address.`);
  const bytes = await downloader.getVerified(address, digest.slice("sha256:".length));
  if (type === "skill-md") tree.addBytes(`${entry.name}/SKILL.md`, bytes);
  else downloader.count(await readArchive(address.href, bytes, tree, entry.name));
}

async function addListedFiles(tree: Tree, entry: { name: string }, index: URL, downloader: Downloader): Promise<void> {
  const files = new Map<string, Buffer>();
  for (const file of firstDraftEntrySchema.parse(entry).files) {
    if (/^\/|\\|(?:^|\/)\.\.(?:\/|$)/.test(file)) throw new Error(`${file} lies outside the skill.`);
    const path = `${entry.name}/${file}`;
    files.set(path, await downloader.get(new URL(path.split("/").map(encodeURIComponent).join("/"), index)));
  }
  for (const [path, bytes] of files) tree.addBytes(path, bytes);
}

/** Holds all of one site's downloads together to the limits of one source. */
class Downloader {
  private requests = 0;
  private bytes = 0;

  constructor(private readonly caller: Caller) {}

  count(bytes: number): void {
    checkSize(this.requests, (this.bytes += bytes));
  }

  async getVerified(url: URL, digest: string): Promise<Buffer> {
    const bytes = await this.get(url);
    if (sha256(bytes) === digest.toLowerCase()) return bytes;
    throw new UserError("bad-digest", `${url.href} does not match its digest, so it was refused.`);
  }

  async get(url: URL): Promise<Buffer> {
    checkSize(++this.requests, this.bytes);
    const signal = AbortSignal.any([
      AbortSignal.timeout(TIMEOUT_MS),
      ...(this.caller.signal ? [this.caller.signal] : []),
    ]);
    const response = await fetch(url, { signal }).catch((error: Error) => {
      throw new Error(`${url.href} cannot be reached: ${messageOf(error.cause ?? error)}`);
    });
    if (!response.ok) throw new Error(`${url.href} answered ${response.status}.`);
    const chunks: Uint8Array[] = [];
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      this.count(chunk.length);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }
}
