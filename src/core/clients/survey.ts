import { join } from "node:path";
import type { Client } from "../known-clients/client";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import { textOrNothing } from "../skills/files";
import { openSkill } from "../skills/read";
import type { Skill } from "../skills/skill";
import { ClientHeader } from "./header";
import { ClientSearch, type Found } from "./search";
import { ClientSetup } from "./setup";
import { type ClientView, type Opened, openedFromIndex, viewOf } from "./view";

/** Opening 10,000 files takes a second, so a project that stays open hands those that are unchanged to its next survey. */
const openedByProject = new WeakMap<Project, Map<string, Opened>>();

/** What the clients make of a project's skills at one moment. */
export class Survey {
  private readonly search: ClientSearch;
  private readonly known: Map<string, Skill>;
  private readonly opened = new Map<string, Opened>();
  private readonly openedBefore: Map<string, Opened> | undefined;

  private readonly unopened: Set<Skill>;

  /**
   * With a `focus`, it opens only those skills and the others of their names, and takes the rest from the index. That is
   * enough to switch them, but not to forecast a catalog.
   */
  constructor(
    readonly project: Project,
    readonly library: Library,
    focus?: Skill[],
  ) {
    const names = new Set(focus?.map(({ name }) => name));
    this.unopened = new Set(focus && library.skills.filter(({ name }) => !names.has(name)));
    this.search = new ClientSearch(library.plan, [...this.unopened]);
    this.known = new Map(library.skills.map((skill) => [skill.realPath, skill]));
    this.openedBefore = openedByProject.get(project);
  }

  view(client: Client): ClientView {
    const view = viewOf(new ClientSetup(client, this.project), this.search, this.known, (found, file) =>
      this.open(found, file),
    );
    if (this.opened.size > 0 && this.unopened.size === 0) openedByProject.set(this.project, this.opened);
    return view;
  }

  private open(found: Found, file: string): Opened {
    const skill = this.known.get(found.realPath);
    if (skill && this.unopened.has(skill)) return openedFromIndex(found.realPath, skill);
    const key = `${found.realPath}\n${skill?.stamp}`;
    const opened = this.opened.get(key) ?? (skill && this.openedBefore?.get(key)) ?? openForClients(found, file, skill);
    this.opened.set(key, opened);
    return opened;
  }
}

function openForClients({ realPath, fileName, command }: Found, file: string, skill: Skill | undefined): Opened {
  const place = { file: command ? file : join(realPath, fileName), realPath };
  const summary = skill ?? openSkill(place);
  const header = new ClientHeader(summary.refused ? "" : textOrNothing(file));
  const isPlain = summary.problems.every(({ severity }) => severity !== "error");
  const recovered = (isPlain ? header.values : undefined) ?? openSkill(place).header;
  return { summary, header, recovered, problems: summary.problems };
}
