import { catalogOf } from "../../compose/catalog";
import type { Library } from "../../library";
import type { ToolCall } from "../../model/chat-model";
import type { Project } from "../../project";
import type { Skill } from "../../skills/skill";
import { maskMachine } from "../../system/redact";
import { shorten } from "../../system/text";
import type { Query } from "../run/keys";
import type { TriggerResult } from "../run/results";
import { unmeasured } from "../run/conclude";
import { neighboursOf } from "../targets";
import { LostCall, type Session } from "./session";
import { loopTool, SKILL_TOOLS } from "./tools";

/** About as many as fill a client's catalog. */
const CATALOG_SIZE = 25;
const RIVALS_PER_QUERY = 3;

export interface TriggerSettings {
  runs: number;
  threshold: number;
  triggerTimeoutMs: number;
}

/** The skills to list beside `skill`: those that the router would give its queries to, then any others. */
export async function rivalsOf(library: Library, skill: Skill, queries: readonly Query[]): Promise<Skill[]> {
  const lists: Skill[][] = [];
  for (const request of [...queries.map(({ prompt }) => prompt), skill.description]) {
    lists.push(await neighboursOf(library, skill, request, RIVALS_PER_QUERY));
  }
  const byRank = Array.from({ length: RIVALS_PER_QUERY }, (_, rank) => lists.flatMap((list) => list[rank] ?? []));
  const others = [...new Set([...byRank.flat(), ...library.offered])];
  return others.filter(({ name, onlyWhenNamed }) => name !== skill.name && !onlyWhenNamed).slice(0, CATALOG_SIZE - 1);
}

/** What a client tells its model about skills. No description is cut short, since descriptions are what is tested. */
export function catalogPrompt(project: Project, skills: readonly Skill[]): string {
  const catalog = catalogOf(skills, (text) => maskMachine(text, project.privateValues()), Infinity);
  return `If a skill fits the request, first load it with use_skill. If none fits, go on without one.\n\n${catalog}`;
}

/** A run triggers when the model's first tool call loads or reads the skill. */
export async function measureWithModel(
  project: Project,
  session: Session,
  { skill, rivals, queries }: { skill: Skill; rivals: Skill[]; queries: readonly Query[] },
  { runs, threshold, triggerTimeoutMs }: TriggerSettings,
): Promise<TriggerResult[]> {
  const system = `You are a helpful assistant. ${catalogPrompt(project, [skill, ...rivals])}`;
  const tools = (["use_skill", "read_skill_file"] as const).map((name) => {
    const { call, ...offer } = loopTool(name, SKILL_TOOLS[name], () => "");
    return offer;
  });
  const attempts = queries.flatMap((query) => Array.from({ length: runs }, (_, run) => ({ query, run })));
  const picks = await session.each(`Triggers of ${skill.name}`, attempts, async ({ query, run }) => {
    const messages = [
      { role: "system" as const, text: system },
      { role: "user" as const, text: query.prompt },
    ];
    return skillLoadedBy((await session.ask(run, { messages, tools }, { timeoutMs: triggerTimeoutMs })).toolCalls[0]);
  });

  return queries.map((query, index) => {
    const own = picks.slice(index * runs, (index + 1) * runs);
    const lost = own.filter((pick) => pick instanceof LostCall);
    const answers = own.filter((pick): pick is string | null => !(pick instanceof LostCall));
    if (answers.length === 0) return unmeasured(query, lost[0]!.message, lost.length);
    const votes = (name: string | null): number => answers.filter((answer) => answer === name).length;
    const ranked = [...new Set(answers)].sort((left, right) => votes(right) - votes(left));
    const rate = votes(skill.name) / answers.length;
    return {
      query: query.prompt,
      should_trigger: query.shouldTrigger,
      trigger_rate: rate,
      triggers: votes(skill.name),
      runs: answers.length,
      pass: rate >= threshold === query.shouldTrigger,
      errors: lost.length,
      winner: ranked[0] ?? null,
      words: [],
      reason: `The model loaded ${ranked.map((name) => `${name ?? "no skill"} ${votes(name)}/${answers.length}`).join(", ")}.`,
    };
  });
}

function skillLoadedBy(call: ToolCall | undefined): string | null {
  if (call?.name !== "use_skill" && call?.name !== "read_skill_file") return null;
  try {
    return shorten(SKILL_TOOLS.use_skill.input.parse(JSON.parse(call.arguments)).name.trim(), 200);
  } catch {
    return null;
  }
}
