import type { Skill } from "../skills/skill";
import type { Host } from "../system/host";
import { Project, type ProjectOptions } from "./project";

/** The projects of one window or one MCP server: one for each folder, or the home folder's if there is none. */
export class Workspace {
  private open: Project[] = [];
  private readonly listeners = new Set<() => void>();

  constructor(
    readonly host: Host,
    folders: readonly string[],
    private readonly options: ProjectOptions = {},
  ) {
    this.setFolders(folders);
  }

  get projects(): readonly Project[] {
    return this.open;
  }

  get first(): Project {
    return this.open[0]!;
  }

  setFolders(folders: readonly string[]): void {
    const wanted = new Map<string, Project>();
    for (const start of folders.length > 0 ? folders : [this.host.home]) {
      const project = new Project(this.host, start, this.options);
      wanted.set(project.folder, this.open.find(({ folder }) => folder === project.folder) ?? project);
    }
    const projects = [...wanted.values()];
    for (const project of this.open) if (!projects.includes(project)) project.dispose();
    for (const project of projects) if (!this.open.includes(project)) project.onChange(() => this.notify());
    this.open = projects;
    this.notify();
  }

  /** Every skill that a model may have. Where folders disagree on a name, the first folder's. */
  async offered(): Promise<Skill[]> {
    const libraries = await Promise.all(this.open.map((project) => project.library()));
    if (libraries.length === 1) return libraries[0]!.offered;
    return [
      ...new Map(libraries.toReversed().flatMap(({ offered }) => offered.map((skill) => [skill.name, skill]))).values(),
    ];
  }

  /** The first project that offers the skill; failing that, the first that has it; failing that, the first. */
  async projectWith(skillName: string): Promise<Project> {
    const libraries = await Promise.all(this.open.map((project) => project.library()));
    const offering = libraries.findIndex((library) => library.offers(skillName));
    return (
      this.open[offering === -1 ? libraries.findIndex((library) => library.get(skillName)) : offering] ?? this.first
    );
  }

  /** The project whose skills fit the request best. */
  async projectFor(request: string): Promise<Project> {
    if (this.open.length === 1) return this.first;
    const fits = await Promise.all(
      this.open.map(async (project) => {
        const { matches, confidence } = await (await project.library()).route(request, { top: 1 });
        return matches[0]?.named ? Infinity : matches.length > 0 ? confidence : -1;
      }),
    );
    return this.open[fits.indexOf(Math.max(...fits))]!;
  }

  /** Calls `listener` after any project, or the list of them, has changed. Returns a function that ends that. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  dispose(): void {
    this.listeners.clear();
    for (const project of this.open) project.dispose();
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}
