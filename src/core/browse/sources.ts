/** The user's list of sources: the collections of skills that Skilldeck may fetch and search. */
import { join } from "node:path";
import * as z from "zod";
import { cloneUrl, isRemoteUrl, parseAddress, parseSource, publicLocation, type Source } from "../install/source";
import type { Project } from "../project/project";
import { quietly, UserError } from "../system/errors";
import { type Host, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";

/** Collections that a vendor publishes for its own products. None is fetched until the user agrees. */
export const DEFAULT_SOURCES: Record<string, string> = {
  "anthropics/skills": "Documents, design and skill writing, from Anthropic",
  "openai/plugins": "The plugins of Codex, for many services and frameworks",
  "vercel-labs/agent-skills": "React, Next.js and web design, from Vercel",
  "google/skills": "Google Cloud and Google's other products",
  "microsoft/azure-skills": "Azure, from Microsoft",
  "aws/agent-toolkit-for-aws": "Amazon Web Services",
  "dotnet/skills": ".NET, C# and MSBuild, from the .NET team",
  "hashicorp/agent-skills": "Terraform and Packer, from HashiCorp",
};

const MAX_SUGGESTED = 20;

const sourcesSchema = z.object({
  /** The sources that the user has agreed to fetch. `problem` says why the last attempt failed. */
  sources: z.array(z.object({ address: z.string(), problem: z.string().optional() })).default([]),
  /** The default and suggested sources that the user has removed, so that they are not proposed again. */
  removed: z.array(z.string()).default([]),
});

export interface KnownSource {
  address: string;
  /** Who put it on the list. */
  origin: "default" | "user" | "project";
  /** Only a source that the user has agreed to is ever contacted. */
  agreed: boolean;
  about?: string;
  problem?: string;
}

export function sourcesFile(host: Host): StoredFile<typeof sourcesSchema> {
  return new StoredFile(join(stateFolder(host), "sources.json"), 1, sourcesSchema);
}

/** The sources that the user has agreed to, then those that the project suggests, then the remaining defaults. */
export function knownSources(project: Project): KnownSource[] {
  const { sources, removed } = sourcesFile(project.host).read();
  const proposed = [...suggestedBy(project), ...Object.keys(DEFAULT_SOURCES)].filter(
    (address) => !removed.some((other) => isSameAddress(other, address)),
  );
  const all = [
    ...sources.map((source) => ({ ...source, agreed: true })),
    ...proposed.map((address) => ({ address, agreed: false })),
  ];
  return all
    .filter(({ address }, position) => all.findIndex((other) => isSameAddress(other.address, address)) === position)
    .map((source) => {
      const about = Object.entries(DEFAULT_SOURCES).find(([address]) => isSameAddress(address, source.address))?.[1];
      return { ...source, about, origin: about ? "default" : source.agreed ? "user" : "project" };
    });
}

/** Finds a source by any spelling of its address. A folder that has since been deleted is found by its path. */
export function findSource(project: Project, typed: string, cwd: string): KnownSource {
  const known = knownSources(project);
  const at = (address: string): KnownSource | undefined =>
    known.find((source) => isSameAddress(source.address, address));
  const found = at(typed) ?? at(addressFor(typed, cwd, project.host.home));
  if (found) return found;
  throw new UserError("unknown-source", `${typed} is not one of your sources.`).suggest("listSources");
}

/** One spelling for each source, which means the same in every folder. */
export function addressFor(typed: string, cwd: string, home: string): string {
  return spell(parseSource(typed, cwd, home), typed);
}

export function isSameAddress(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}

function spell(source: Source, typed: string): string {
  const { type, location, subpath, ref } = source;
  if (publicLocation(source) !== location) {
    const reason = "A source's address is stored and shown, so it may not hold a user name or password.";
    throw new UserError("unknown-source", `${reason} Let git's credential helper supply them.`);
  }
  if (type !== "github" && subpath) return typed;
  return location + (subpath ? `/${subpath}` : "") + (ref ? `#${ref}` : "");
}

/** A cloned project is untrusted, so it may not point at a folder of this machine, and a bad entry is passed over. */
function suggestedBy(project: Project): string[] {
  const typed = project
    .config()
    .layers.flatMap(({ scope, settings }) => (scope === "project" && settings.sources) || []);
  return typed.slice(0, MAX_SUGGESTED).flatMap((address) => {
    const source = /^[!-~]{1,300}$/.test(address) && quietly(() => parseAddress(address));
    return (source && isRemoteUrl(cloneUrl(source)) && quietly(() => spell(source, address))) || [];
  });
}
