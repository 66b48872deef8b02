import { isDeepStrictEqual } from "node:util";
import type { Library } from "../../core/project/library";
import type { Project } from "../../core/project/project";
import type { Workspace } from "../../core/project/workspace";
import { isCopy, qualifiedName } from "../../core/skills/namesakes";
import type { Skill } from "../../core/skills/skill";
import { MAX_DESCRIPTION_LENGTH } from "../../core/skills/spec";
import { oneLine, shorten } from "../../core/system/text";
import type { ToPage } from "../../protocol/messages";
import type { Remark, SkillGroup, SkillRow } from "../../protocol/skills";
import { Refresh } from "../refresh";
import { idOf, Ids, type Places } from "./ids";

/** The extension host passes a message on in one turn of its event loop, so each must be small. */
const ROWS_PER_MESSAGE = 250;
const GLOBAL: SkillGroup = { id: "global", title: "Global" };

export interface ListedSkill {
  project: Project;
  skill: Skill;
}

/** A global skill is one row, however many of the window's projects see it. */
export function skillId(project: Project, { scope, realPath }: Skill): string {
  return idOf(scope === "global" ? "" : project.folder, realPath);
}

/** Keeps the page's list equal to the disk, by sending only the rows that differ from those it has. */
export class SkillList {
  skills = new Ids<ListedSkill>();
  private sent = new Map<string, SkillRow>();
  private isPageEmpty = false;
  private readonly refresh = new Refresh(
    (message) => this.post({ kind: "libraryFailed", message }),
    0,
    () => this.send(),
  );

  constructor(
    private readonly workspace: Workspace,
    private readonly places: Places,
    private readonly post: (message: ToPage) => Promise<void>,
  ) {}

  /** Resolves once the page has been sent the skills as they are now. Never rejects. */
  update(): Promise<void> {
    return this.refresh.now();
  }

  /** For a page that has just loaded, and so has no rows. */
  resend(): Promise<void> {
    this.isPageEmpty = true;
    return this.update();
  }

  private async send(): Promise<void> {
    if (this.isPageEmpty) this.sent.clear();
    this.isPageEmpty = false;
    const { projects } = this.workspace;
    const libraries = await Promise.all(projects.map((project) => project.library()));
    const groups = projects.map(({ folder, name }) => ({
      id: idOf(folder),
      title: projects.length > 1 ? name : "Workspace",
    }));
    const [skills, rows] = [new Ids<ListedSkill>(), new Map<string, SkillRow>()];
    const changed: SkillRow[] = [];
    for (const [position, project] of projects.entries()) {
      for (const skill of libraries[position]!.skills) {
        const id = skillId(project, skill);
        if (rows.has(id) || isCopy(skill)) continue;
        const row = rowOf(id, skill.scope === "global" ? GLOBAL : groups[position]!, skill);
        skills.set(id, { project, skill });
        rows.set(id, row);
        if (!isDeepStrictEqual(row, this.sent.get(id))) changed.push(row);
      }
    }
    const removed = [...this.sent.keys()].filter((id) => !rows.has(id));
    [this.skills, this.sent] = [skills, rows];
    while (changed.length + removed.length > 0) {
      await this.post({ kind: "rows", changed: changed.splice(0, ROWS_PER_MESSAGE), removed: removed.splice(0) });
    }
    const remarks = new Map(libraries.flatMap((library) => this.remarksOn(library)).map((one) => [one.place, one]));
    await this.post({ kind: "library", outline: { groups: [...groups, GLOBAL], remarks: [...remarks.values()] } });
  }

  private remarksOn({ config, notices }: Library): Remark[] {
    return [
      ...config.problems.map(({ file, line, message }) =>
        this.places.remark({ severity: "error", message }, file, line),
      ),
      ...notices.map(({ path, message }) => this.places.remark({ severity: "warning", message }, path)),
    ];
  }
}

function rowOf(id: string, group: SkillGroup, skill: Skill): SkillRow {
  const countOf = (wanted: string): number => skill.problems.filter(({ severity }) => severity === wanted).length;
  return {
    id,
    group: group.id,
    name: qualifiedName(skill),
    description: oneLine(shorten(skill.description, MAX_DESCRIPTION_LENGTH)),
    enabled: skill.enabled,
    errors: countOf("error"),
    warnings: countOf("warning"),
    shadowedBy: skill.shadowedBy?.scope,
    plugin: skill.root.plugin,
  };
}
