import { realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import type { SkillFolders } from "../known-clients/client";
import { mayFollow, type SearchPlan } from "../skills/roots";
import type { SkillFile, SkillRoot } from "../skills/skill";
import { entriesOf } from "../system/disk";
import { quietly } from "../system/errors";
import { compareText } from "../system/text";

const MAX_FOLDERS_PER_ROOT = 200_000;

/** A folder with a SKILL.md, where a client comes across it. */
export interface Found {
  root: SkillRoot;
  path: string;
  realPath: string;
  /** The file's name as it is spelled on disk. */
  fileName: string;
  fileIsLink: boolean;
  /** The folder is a link, or lies behind one below the root. */
  linked: boolean;
  subfolders: string[];
  /** Set for a command file, which has no folder: its name. `path` and `realPath` are then those of the file. */
  command?: string;
}

interface Listing {
  skillFile?: { name: string; isLink: boolean };
  children: { name: string; isLink: boolean }[];
}

/** Walks skills folders as a client does. Each folder is read once, however many clients ask. */
export class ClientSearch {
  private readonly listings = new Map<string, Listing>();

  /** The folders of `assumed` are taken to hold a SKILL.md and nothing else, which saves reading them. */
  constructor(
    private readonly plan: SearchPlan,
    assumed: readonly SkillFile[] = [],
  ) {
    for (const { realPath, file } of assumed)
      this.listings.set(realPath, { skillFile: { name: basename(file), isLink: false }, children: [] });
  }

  /** In the order of `roots`. A folder that is reached twice appears once. */
  find(roots: SkillRoot[], rules: SkillFolders): Found[] {
    const found: Found[] = [];
    const visited = new Set<string>();
    for (const root of roots) {
      const realRoot = this.follow(root, root.path, root.path);
      const queue = realRoot ? [{ path: root.path, realPath: realRoot, depth: 0, linked: false }] : [];
      for (const { path, realPath, depth, linked } of queue) {
        if (visited.has(realPath)) continue;
        const { skillFile, children } = this.list(realPath);
        const isSkill = skillFile !== undefined && (depth > 0 || root.added === true);
        const enters = depth < rules.depth && (!isSkill || rules.entersSkills);
        if (isSkill || enters) visited.add(realPath);
        if (isSkill && (!skillFile.isLink || this.followInside(root, path, realPath, skillFile.name))) {
          const file = { fileName: skillFile.name, fileIsLink: skillFile.isLink };
          found.push({ root, path, realPath, linked, subfolders: children.map(({ name }) => name), ...file });
        }
        for (const { name, isLink } of enters ? children : []) {
          if (queue.length > (rules.maxFolders ?? MAX_FOLDERS_PER_ROOT)) break;
          if (name === ".git" || (name.startsWith(".") && !rules.entersDotFolders)) continue;
          const target = isLink ? this.followInside(root, path, realPath, name) : realPath + sep + name;
          if (target)
            queue.push({ path: path + sep + name, realPath: target, depth: depth + 1, linked: linked || isLink });
        }
      }
    }
    const { commands } = rules;
    const beside = commands ? roots.filter(({ plugin }) => !plugin) : [];
    return [
      ...found,
      ...beside.flatMap((root) => this.commandsIn({ ...root, path: join(dirname(root.path), commands!) })),
    ];
  }

  /** A file in a subfolder is named `subfolder:file`. */
  private commandsIn(root: SkillRoot): Found[] {
    const found: Found[] = [];
    const queue = this.follow(root, root.path, root.path) ? [{ folder: root.path, prefix: "" }] : [];
    for (const { folder, prefix } of queue) {
      for (const entry of entriesOf(folder)) {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) queue.push({ folder: path, prefix: `${prefix}${entry.name}:` });
        const realPath = entry.name.endsWith(".md") && !entry.isDirectory() && this.follow(root, path, path);
        if (!realPath) continue;
        const command = prefix + basename(entry.name, ".md");
        const file = { fileName: entry.name, fileIsLink: false };
        found.push({ root, path, realPath, linked: false, subfolders: [], command, ...file });
      }
    }
    return found;
  }

  private list(folder: string): Listing {
    const known = this.listings.get(folder);
    if (known) return known;
    const entries = entriesOf(folder).sort((left, right) => compareText(left.name, right.name));
    const files = entries.filter((entry) => /^skill\.md$/i.test(entry.name) && !entry.isDirectory());
    const file = files.find(({ name }) => name === "SKILL.md") ?? files[0];
    const listing = {
      skillFile: file && { name: file.name, isLink: file.isSymbolicLink() },
      children: entries
        .filter((entry) => entry !== file && (entry.isDirectory() || entry.isSymbolicLink()))
        .map((entry) => ({ name: entry.name, isLink: entry.isSymbolicLink() })),
    };
    this.listings.set(folder, listing);
    return listing;
  }

  private followInside(root: SkillRoot, path: string, realPath: string, name: string): string | undefined {
    return this.follow(root, path + sep + name, realPath + sep + name);
  }

  /** Undefined for a link that leads nowhere, or out of a project without the person's trust. */
  private follow(root: SkillRoot, path: string, entry: string): string | undefined {
    const target = quietly(() => realpathSync.native(entry));
    return target && (root.scope === "global" || mayFollow(this.plan, path, target)) ? target : undefined;
  }
}
