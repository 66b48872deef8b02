import { sep } from "node:path";
import { isInside } from "../system/paths";
import { formatNumber } from "../system/text";
import { isNeverServed } from "./files";
import type { FolderContents, FolderReader } from "./folder-reader";
import { mayFollow, type SearchPlan } from "./roots";
import type { SkillFile, SkillRoot } from "./skill";

const MAX_DEPTH = 12;
const MAX_FOLDERS_PER_ROOT = 100_000;
const NOT_SKILLS = /^(?:\.|node_modules$|__MACOSX$|__pycache__$)/;
const EVAL_OUTPUT = /^(?:iteration-\d+|evals-\d{4}-\d\d-\d\d|skill-snapshot)$/;

/** Something in a skills folder that is not a skill and that the user should hear of. */
export interface Notice {
  code: "outside-link" | "dangling-link" | "unreadable-folder" | "loose-skill-file" | "search-limit";
  path: string;
  message: string;
  /** Where an outside link leads. */
  target?: string;
}

export interface Discovery {
  /** In order of precedence. A folder that is reached twice appears once. */
  files: SkillFile[];
  notices: Notice[];
}

interface Visit {
  path: string;
  realPath: string;
  depth: number;
}

/** Finds every skill under the plan's roots, and opens none. */
export function discover(plan: SearchPlan, reader: FolderReader): Discovery {
  const walk = new Walk(plan, reader);
  for (const root of plan.roots) walk.search(root);
  return { files: walk.files, notices: walk.notices };
}

class Walk {
  readonly files: SkillFile[] = [];
  readonly notices: Notice[] = [];
  private readonly visited = new Set<string>();

  constructor(
    private readonly plan: SearchPlan,
    private readonly reader: FolderReader,
  ) {}

  /** Breadth first, so that of two ways to one folder the shorter names it. */
  search(root: SkillRoot): void {
    const realRoot = this.reader.resolve(root.path);
    if (realRoot === undefined || !this.mayEnter(root, root.path, realRoot)) return;
    const queue: Visit[] = [{ path: root.path, realPath: realRoot, depth: 0 }];
    for (let next = 0; next < queue.length; next++) {
      if (next === MAX_FOLDERS_PER_ROOT) {
        this.notice("search-limit", root.path, `The search stopped after ${formatNumber(next)} folders.`);
        return;
      }
      this.visit(root, queue[next]!, queue);
    }
  }

  private visit(root: SkillRoot, visit: Visit, queue: Visit[]): void {
    const { path, realPath, depth } = visit;
    if (this.visited.has(realPath)) return;
    this.visited.add(realPath);
    const mustList = depth === 0 && !root.added;
    const { skillFile, children, error } = this.reader.read(realPath, mustList);
    if (error) this.notice("unreadable-folder", path, `The folder cannot be read: ${error}`);
    if (skillFile && !mustList) return this.record(root, visit, skillFile);
    if (skillFile) this.notice("loose-skill-file", path + sep + skillFile.name, "A skill needs a folder of its own.");
    if (path.endsWith("-workspace") && children.some(({ name }) => EVAL_OUTPUT.test(name))) return;
    if (depth === MAX_DEPTH) return this.notice("search-limit", path, `The search stops ${MAX_DEPTH} folders deep.`);

    for (const { name, isLink } of children) {
      if (NOT_SKILLS.test(name) || name === "skill-snapshot") continue;
      const child = path + sep + name;
      const entry = realPath === path ? child : realPath + sep + name;
      const target = isLink ? this.reader.resolve(entry) : entry;
      if (target === undefined) this.notice("dangling-link", child, "The link leads nowhere.");
      else if (!isLink || this.mayEnter(root, child, target))
        queue.push({ path: child, realPath: target, depth: depth + 1 });
    }
  }

  private record(root: SkillRoot, { path, realPath }: Visit, { name, file, stamp, target }: SkillFileEntry): void {
    const staysInside = target === undefined || isInside(realPath, target);
    if (!staysInside && !this.mayEnter(root, path + sep + name, target)) return;
    if (target !== undefined && isNeverServed(target)) {
      return this.notice("outside-link", path + sep + name, "The link leads to a file that is never served.");
    }
    this.files.push({ root, path, realPath, file, stamp });
  }

  private mayEnter(root: SkillRoot, link: string, target: string): boolean {
    if (root.scope === "global" || this.visited.has(target) || mayFollow(this.plan, link, target)) return true;
    const message = `It leads outside the project, to ${target}. It is read once you trust the project.`;
    this.notices.push({ code: "outside-link", path: link, message, target });
    return false;
  }

  private notice(code: Notice["code"], path: string, message: string): void {
    this.notices.push({ code, path, message });
  }
}

type SkillFileEntry = NonNullable<FolderContents["skillFile"]>;
