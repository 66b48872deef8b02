import * as z from "zod";
import { deleteCatalog } from "../../core/browse/catalog";
import { type Fetched, fetchSources } from "../../core/browse/fetching";
import { installedCopies } from "../../core/browse/installed";
import { type Dependency, dependenciesOf } from "../../core/browse/manifests";
import { type Listing, Shelf } from "../../core/browse/shelf";
import {
  addressFor,
  findSource,
  isSameAddress,
  type KnownSource,
  knownSources,
  sourcesFile,
} from "../../core/browse/sources";
import { suggestFor } from "../../core/browse/suggestions";
import type { Library } from "../../core/project/library";
import type { Project } from "../../core/project/project";
import { openSkill } from "../../core/skills/read";
import { tokenCost } from "../../core/skills/tokens";
import { type Caller, requireConsent } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { nextStep } from "../../core/system/next-step";
import { count, paragraphs } from "../../core/system/text";
import { field, nameList, noInput } from "../fields";
import { defineOperation } from "../operation";

const MAX_QUERY_LENGTH = 2000;

export interface SourceRow extends KnownSource {
  skills: number;
  /** Null until it has been fetched. */
  fetched_at: string | null;
  commit: string | null;
  notes: string[];
}

export interface Found {
  /** What selects it in its source. */
  id: string;
  name: string;
  description: string;
  source: string;
  license: string | null;
  plugin: string | null;
  installed: boolean;
  /** A different skill of this name is installed. */
  name_taken: boolean;
  /** For a suggestion, the dependency that it is for. */
  because?: Dependency;
}

const addresses = field(z.array(z.string().trim().min(1)).min(1, "Name a source."), "owner/repo, a URL or a folder.", {
  argument: "<source...>",
});

/** Where a relative path starts. The project's folder by default. */
const cwd = z.string().optional();

export const listSources = defineOperation({
  name: "listSources",
  description: "List the collections of skills that are searched",
  input: noInput,
  changes: false,
  run: (project) => ({ sources: sourceRows(project) }),
});

/** Naming a source is the user's agreement to fetch it. */
export const addSources = defineOperation({
  name: "addSources",
  description: "Fetch a collection of skills, and search it from now on",
  input: z.object({ addresses, cwd }),
  changes: true,
  async run(project, { addresses, cwd = project.folder }, caller) {
    refuseIfRestricted(project);
    const known = knownSources(project).map(({ address }) => address);
    const wanted = addresses
      .map((typed) => addressFor(typed, cwd, project.host.home))
      .map((address) => known.find((other) => isSameAddress(other, address)) ?? address);
    return { fetched: await fetchSources(project.host, [...new Set(wanted)], (one) => known.includes(one), caller) };
  },
});

export const removeSources = defineOperation({
  name: "removeSources",
  description: "Stop searching a collection. Its installed skills stay",
  input: z.object({ addresses, cwd }),
  changes: true,
  async run(project, { addresses, cwd = project.folder }) {
    const removed = [...new Set(addresses.map((typed) => findSource(project, typed, cwd).address))];
    await sourcesFile(project.host).update((stored) => {
      stored.sources = stored.sources.filter(({ address }) => !removed.includes(address));
      stored.removed.push(...removed);
    });
    for (const address of removed) deleteCatalog(project.host, address);
    return { removed };
  },
});

export const refreshSources = defineOperation({
  name: "refreshSources",
  description: "Fetch the sources again",
  input: z.object({
    addresses: nameList("The sources. With none named, all of them.", { argument: "[source...]" }),
    cwd,
  }),
  changes: true,
  async run(project, { addresses, cwd = project.folder }, caller) {
    refuseIfRestricted(project);
    const chosen =
      addresses.length > 0
        ? addresses.map((typed) => findSource(project, typed, cwd))
        : knownSources(project).filter(({ agreed }) => agreed);
    if (chosen.length === 0) return { fetched: await fetchDefaults(project, caller) };
    const wanted = [...new Set(chosen.map(({ address }) => address))];
    return { fetched: await fetchSources(project.host, wanted, () => true, caller) };
  },
});

export const searchSources = defineOperation({
  name: "searchSources",
  description: "Search your sources for skills to install, or suggest some for this project",
  input: z.object({
    query: field(
      z.string().trim().max(MAX_QUERY_LENGTH, "Describe what you need in fewer words.").default(""),
      "What the skill should do. Without it, the project's manifests decide.",
      { argument: "[words...]" },
    ),
    source: field(z.string().optional(), "Only this source. With no words, all of its skills are listed.", {
      placeholder: "source",
    }),
    top: field(z.int().positive().default(10), "How many skills to list.", { placeholder: "n" }),
    cwd,
  }),
  changes: true,
  async run(project, { query, source, top, cwd = project.folder }, caller) {
    if (!knownSources(project).some(({ agreed }) => agreed)) await fetchDefaults(project, caller);
    const only = source === undefined ? undefined : findSource(project, source, cwd).address;
    const [shelf, library] = [Shelf.open(project.host), await project.library()];
    if (only && !shelf.catalogs.get(only))
      throw new UserError("not-fetched", `${only} has not been fetched.`).suggest("refreshSources", {
        addresses: [only],
      });
    const describe = describer(project, library);
    let [found, fits]: [Found[], boolean] = [[], true];
    if (query) {
      const result = await shelf.search(query, only, caller.progress);
      [found, fits] = [result.found.map(describe), result.fits];
    } else if (only) {
      found = shelf.listings.filter((listing) => listing.source === only).map(describe);
    } else if (!project.isHome) {
      const suggestions = await suggestFor(shelf, dependenciesOf(project.folder), ({ name }) => !library.get(name));
      found = suggestions.map(({ listing, because }) => ({ ...describe(listing), because }));
    }
    const sources = sourceRows(project);
    const best = fits ? found.find(({ installed, name_taken }) => !installed && !name_taken) : undefined;
    const lacking = sources.filter(({ agreed, fetched_at }) => agreed && !fetched_at).map(({ address }) => address);
    return {
      query,
      results: found.slice(0, top),
      total: found.length,
      /** False if the results share only a word or two with the query. */
      fits,
      searched: shelf.listings.length,
      sources,
      next_steps: [
        ...(best ? [nextStep("addSkills", { source: best.source, skills: [best.id] })] : []),
        ...(lacking.length > 0 ? [nextStep("refreshSources", { addresses: lacking })] : []),
      ],
    };
  },
});

export const previewSkill = defineOperation({
  name: "previewSkill",
  description: "Read a source's skill without installing it",
  input: z.object({
    source: field(z.string(), "The source.", { argument: "<source>" }),
    id: field(z.string(), "The skill's name.", { argument: "<skill>" }),
    cwd,
  }),
  changes: false,
  async run(project, { source, id, cwd = project.folder }) {
    const { address } = findSource(project, source, cwd);
    const shelf = Shelf.open(project.host);
    const listing = shelf.listings.find((one) => one.source === address && one.id === id);
    if (!listing) {
      const message = `What has been fetched of ${address} has no skill "${id}".`;
      throw new UserError("unknown-skill", message).suggest("refreshSources", { addresses: [address] });
    }
    const [document, library] = [openSkill({ file: listing.file, realPath: listing.name }), await project.library()];
    const { commit = null, fetchedAt } = shelf.catalogs.get(address)!;
    return {
      ...describer(project, library)(listing),
      instructions: document.body,
      tokens: tokenCost(document),
      files: listing.files,
      commit,
      fetched_at: fetchedAt,
      installed_file: library.get(listing.name)?.file ?? null,
    };
  },
});

/** A project's suggestions are never among these, so that agreeing in advance cannot fetch one. */
async function fetchDefaults(project: Project, caller: Caller): Promise<Fetched[]> {
  refuseIfRestricted(project);
  const defaults = knownSources(project).filter(({ origin }) => origin === "default");
  if (defaults.length === 0) throw new UserError("no-sources", "You have no sources.").suggest("addSources");
  await requireConsent(caller, {
    title: `Fetch ${count(defaults.length, "collection")} of skills from GitHub?`,
    detail: paragraphs([
      defaults.map(({ address, about }) => `${address}: ${about}`).join("\n"),
      "Git fetches them once, and they are searched on this machine. Nothing is installed, and nothing about your project or your searches is sent.",
    ]),
    action: "Fetch",
  });
  const wanted = defaults.map(({ address }) => address);
  return fetchSources(project.host, wanted, () => true, caller);
}

function refuseIfRestricted({ options }: Project): void {
  if (options.restricted) throw new UserError("restricted", "Sources are not fetched in Restricted Mode.", 2);
}

function sourceRows(project: Project): SourceRow[] {
  const { catalogs } = Shelf.open(project.host);
  return knownSources(project).map((source) => {
    const { entries = [], fetchedAt = null, commit = null, notes = [] } = catalogs.get(source.address) ?? {};
    return { ...source, skills: entries.length, fetched_at: fetchedAt, commit, notes };
  });
}

function describer(project: Project, library: Library): (listing: Listing) => Found {
  const copyOf = installedCopies(project, library);
  return (listing) => {
    const { id, name, description, source, license = null, plugin = null } = listing;
    const installed = copyOf(listing) !== undefined;
    const name_taken = !installed && library.get(name) !== undefined;
    return { id, name, description, source, license, plugin, installed, name_taken };
  };
}
