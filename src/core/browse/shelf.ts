import { statSync } from "node:fs";
import { join } from "node:path";
import { SkillIndex } from "../routing/skill-index";
import type { Skill, SkillRoot } from "../skills/skill";
import type { Host } from "../system/host";
import type { Progress } from "../system/progress";
import { compareText } from "../system/text";
import { type Catalog, type CatalogEntry, catalogFile, catalogFolder, readCatalog, sourcesCache } from "./catalog";
import { sourcesFile } from "./sources";

/** A match that scores under this share of the best one shares only a stray word with the query. */
const MIN_SHARE_OF_BEST = 0.3;

/** A skill that a source offers. */
export interface Listing extends CatalogEntry {
  source: string;
  /** The kept SKILL.md. */
  file: string;
}

/** The editor searches at each key, so it keeps the shelf for as long as no catalog changes. */
let lastOpened: { stamp: string; shelf: Shelf } | undefined;

/** The skills of all fetched sources, ranked by the same index as installed skills. It contacts nobody. */
export class Shelf {
  readonly listings: Listing[];
  private indexed: Promise<{ index: SkillIndex; skills: Skill[]; listingOf: Map<Skill, Listing> }> | undefined;

  static open(host: Host): Shelf {
    const addresses = sourcesFile(host)
      .read()
      .sources.map(({ address }) => address);
    const files = addresses.map((address) => catalogFile(host, address));
    const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
    const stamp = JSON.stringify([sourcesCache(host), files, stats.map((stat) => [stat?.ino, stat?.mtimeMs])]);
    if (lastOpened?.stamp !== stamp) {
      const catalogs = new Map(addresses.map((address) => [address, readCatalog(host, address)]));
      lastOpened = { stamp, shelf: new Shelf(host, catalogs) };
    }
    return lastOpened.shelf;
  }

  private constructor(
    private readonly host: Host,
    readonly catalogs: Map<string, Catalog | undefined>,
  ) {
    this.listings = [...catalogs]
      .flatMap(([source, catalog]) => {
        const folder = catalogFolder(host, source);
        return (catalog?.entries ?? []).map((entry) => ({ ...entry, source, file: join(folder, entry.kept) }));
      })
      .sort((left, right) => compareText(left.name, right.name) || compareText(left.source, right.source));
  }

  /** Brings the index up to date, which the first search would otherwise have to wait for. */
  prepare(progress?: Progress): NonNullable<Shelf["indexed"]> {
    return (this.indexed ??= this.index(progress));
  }

  /**
   * The matches in one source or in all, best first. `fits` is false if even the best one would not be chosen for such a
   * request, and lacks the very words of the query.
   */
  async search(query: string, source?: string, progress?: Progress): Promise<{ found: Listing[]; fits: boolean }> {
    const { index, skills, listingOf } = await this.prepare(progress);
    const isWanted = (listing: Listing): boolean => source === undefined || listing.source === source;
    // The whole shelf is ranked, because a word that is common in one source would otherwise count for nothing there.
    const search = index.search(query, skills);
    const all = search.best(skills.length);
    const matches = all.filter(({ skill }) => isWanted(listingOf.get(skill)!));
    const best = matches.find(({ named }) => !named)?.score ?? 0;
    const ranked = matches
      .filter(({ score }) => score >= best * MIN_SHARE_OF_BEST)
      .map(({ skill }) => listingOf.get(skill)!);
    const isSure =
      search.confidence >= 1 && matches.length > 0 && matches[0]!.score >= all[0]!.score * MIN_SHARE_OF_BEST;

    // The index knows only whole words, and a person who is still typing has given part of one.
    const typed = spaced(query);
    const byName = typed ? this.listings.filter((one) => isWanted(one) && spaced(one.name).includes(typed)) : [];
    const exact = byName.filter(({ name }) => spaced(name) === typed);
    const found = [...new Set(isSure ? [...exact, ...ranked, ...byName] : [...exact, ...byName, ...ranked])];
    const hasTheWords = found.length > 0 && spaced(`${found[0]!.name} ${found[0]!.description}`).includes(typed);
    return { found, fits: isSure || hasTheWords };
  }

  private async index(progress?: Progress): NonNullable<Shelf["indexed"]> {
    const root: SkillRoot = { path: sourcesCache(this.host), scope: "workspace" };
    const listingOf = new Map(this.listings.map((listing) => [asSkill(listing, root), listing]));
    const skills = [...listingOf.keys()];
    const index = new SkillIndex(this.host, join(root.path, "index"));
    await index.update(skills, { progress }).catch((error: unknown) => {
      this.indexed = undefined;
      throw error;
    });
    return { index, skills, listingOf };
  }
}

/** The words of `text` in lower case, each after one space. */
function spaced(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}+#]+/gu) ?? []).map((word) => ` ${word}`).join("");
}

/** The index reads only `file`. It takes a skill without a name in its header to be named after `realPath`. */
function asSkill({ name, description, file, kept }: Listing, root: SkillRoot): Skill {
  const path = join(file, name);
  const state = { onlyWhenNamed: false, refused: false, enabled: true, shadowedBy: undefined, problems: [] };
  return { root, scope: root.scope, path, realPath: path, file, stamp: kept, name, description, ...state };
}
