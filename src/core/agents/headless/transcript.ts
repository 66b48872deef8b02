import { quietly } from "../../system/errors";
import { type HeadlessForm, MAX_CALLS_BEFORE_LOAD, type Step } from "./form";

/** A longer line holds a tool's output, which is not read anyway. */
const MAX_LINE_LENGTH = 16 * 1024 * 1024;
const SKILL_FILE = /([^\s\\/"']+)[\\/]+SKILL\.md/gi;

/** What an agent has done so far, built from its output as that arrives. */
export class Transcript {
  readonly steps: Step[] = [];
  private pending = "";

  /** `skills` maps the folder of each skill in the project to its name. */
  constructor(
    private readonly form: HeadlessForm,
    private readonly skills: ReadonlyMap<string, string>,
  ) {}

  write(chunk: string): void {
    const lines = chunk.split("\n");
    lines[0] = this.pending + lines[0];
    this.pending = lines.pop()!.slice(0, MAX_LINE_LENGTH);
    for (const line of lines) this.add(this.form.read(parseJson(line)));
  }

  end(): void {
    this.write("\n");
  }

  add(steps: readonly Step[]): void {
    for (const step of steps) {
      const last = this.steps.at(-1);
      if (step.kind === "text" && step.partial && last?.kind === "text") last.text += step.text;
      else if (step.kind !== "text" || step.text) this.steps.push(step);
    }
  }

  all<Kind extends Step["kind"]>(kind: Kind): Extract<Step, { kind: Kind }>[] {
    return this.steps.filter((step): step is Extract<Step, { kind: Kind }> => step.kind === kind);
  }

  /** The skills that a call loads, with the client's tool for that or by reading their SKILL.md. */
  loadedBy({ tool, subject }: Extract<Step, { kind: "call" }>): string[] {
    if (tool === "Skill") return [this.skills.get(subject) ?? subject];
    if (tool !== "Read" && tool !== "Bash") return [];
    return [...subject.matchAll(SKILL_FILE)].flatMap(([, folder]) => this.skills.get(folder!) ?? []);
  }

  /** The skills of the first call that loaded any. */
  get firstLoaded(): string[] {
    const loads = this.all("call").map((call) => this.loadedBy(call));
    return loads.find((names) => names.length > 0) ?? [];
  }

  /** Whether a trigger run has its answer. */
  get hasChosen(): boolean {
    return this.firstLoaded.length > 0 || this.all("call").length >= MAX_CALLS_BEFORE_LOAD;
  }

  get answer(): string {
    return this.all("text").at(-1)?.text ?? "";
  }

  /** Each is absent where the client reported none, as most do when they are stopped early. */
  get usage(): { totalTokens?: number; costUsd?: number } {
    const reports = this.all("usage");
    const tokens = reports.reduce((sum, report) => sum + report.tokens, 0);
    const cost = reports.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0);
    return { totalTokens: tokens || undefined, costUsd: cost || undefined };
  }
}

/** Clients also print lines that are not JSON. */
export function parseJson(text: string): unknown {
  return quietly((): unknown => JSON.parse(text));
}
