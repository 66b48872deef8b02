import { Agent } from "../../agents/headless/agent";
import { catalogOf } from "../../compose/catalog";
import { dialectOf } from "../../hooks/dialects/all";
import { MAX_CANDIDATES, nudge } from "../../hooks/offer/wording";
import type { ChatReply, ToolCall } from "../../model/chat-model";
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import type { Skill } from "../../skills/skill";
import { quietly } from "../../system/errors";
import { maskMachine } from "../../system/redact";
import { paragraphs, shorten } from "../../system/text";
import { unmeasured } from "../run/conclude";
import type { Query } from "../run/keys";
import type { TriggerResult } from "../run/results";
import { neighboursOf } from "../targets";
import { listedSkill, selfRunningParts } from "./agent-files";
import { LostCall, type Session } from "./session";
import { loopTool, SKILL_TOOLS } from "./tools";

/** About as many as fill a client's catalog. */
const CATALOG_SIZE = 25;
const RIVALS_PER_QUERY = 3;
const MODEL_TIMEOUT_MS = 30_000;
/** An agent has to start, and may look around first. */
const AGENT_TIMEOUT_MS = 120_000;

export interface TriggerSettings {
  runs: number;
  threshold: number;
  triggerTimeoutMs?: number;
}

interface Contest {
  skill: Skill;
  rivals: Skill[];
  queries: readonly OfferedQuery[];
}

/** `offer` is what Skilldeck's prompt hook says to the model about it, if anything. */
type OfferedQuery = Query & { offer?: string };

/** Gives the name of the skill that one run of a query loads, or null. `run` tells the repeats apart. */
type Chooser = (query: OfferedQuery, run: number) => Promise<string | null>;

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

/** An agent gets no rival that it would run something from, since the user approved only the skill under test. */
export function rivalsFor(project: Project, { model }: Session, rivals: Skill[]): { rivals: Skill[]; notes: string[] } {
  const isUnsafe = (rival: Skill): boolean => selfRunningParts(listedSkill(project, rival)).length > 0;
  const leftOut = model instanceof Agent ? rivals.filter(isUnsafe) : [];
  const names = leftOut.map(({ name }) => name).join(", ");
  const note =
    "The agent also gets your other skills, as rivals that compete for each request. A skill that runs commands or " +
    `allows tools when it is loaded is left out, because you approved only the skill under test. Left out: ${names}.`;
  return {
    rivals: rivals.filter((rival) => !leftOut.includes(rival)),
    notes: names ? [note] : [],
  };
}

/** Each query with the offer that Skilldeck's prompt hook makes for it, where the hook would make one. */
export async function withOffers(library: Library, { skill, rivals, queries }: Contest): Promise<OfferedQuery[]> {
  const among = [skill, ...rivals].filter(({ onlyWhenNamed }) => !onlyWhenNamed);
  const offered: OfferedQuery[] = [];
  for (const query of queries) {
    // The suite's own queries are among a skill's examples, and would give the answer away.
    const ranked = await library.rank(query.prompt, { among, limit: MAX_CANDIDATES, examples: false });
    const candidates = ranked.skills.map(({ name, description }) => ({ name, description, isUnlisted: false }));
    offered.push({ ...query, offer: ranked.worthOffering ? nudge(candidates).text : undefined });
  }
  return offered;
}

/** What a client tells its model about skills. No description is cut short, since descriptions are what is tested. */
export function catalogPrompt(project: Project, skills: readonly Skill[]): string {
  const catalog = catalogOf(skills, (text) => maskMachine(text, project.privateValues()), Infinity);
  return `If a skill fits the request, first load it with use_skill. If none fits, go on without one.\n\n${catalog}`;
}

/** Asks each query several times, and counts the runs that load the skill. */
export async function measureWithModel(
  project: Project,
  session: Session,
  contest: Contest,
  { runs, threshold, triggerTimeoutMs }: TriggerSettings,
): Promise<TriggerResult[]> {
  const { skill, queries } = contest;
  const { model } = session;
  const choose =
    model instanceof Agent
      ? agentChooser(project, session, model, contest, triggerTimeoutMs)
      : modelChooser(project, session, contest, triggerTimeoutMs);
  const attempts = queries.flatMap((query) => Array.from({ length: runs }, (_, run) => ({ query, run })));
  const picks = await session.each(`Triggers of ${skill.name}`, attempts, ({ query, run }) => choose(query, run));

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
      reason: `${model instanceof Agent ? model.name : "The model"} loaded ${ranked.map((name) => `${name ?? "no skill"} ${votes(name)}/${answers.length}`).join(", ")}.`,
    };
  });
}

/** A model's choice is its first tool call. */
function modelChooser(
  project: Project,
  session: Session,
  { skill, rivals }: Contest,
  timeoutMs = MODEL_TIMEOUT_MS,
): Chooser {
  const system = `You are a helpful assistant. ${catalogPrompt(project, [skill, ...rivals])}`;
  const tools = (["use_skill", "read_skill_file"] as const).map((name) => {
    const { call, ...declared } = loopTool(name, SKILL_TOOLS[name], () => "");
    return declared;
  });
  // An empty answer would pass every query that should not trigger.
  const isUsable = ({ text, toolCalls }: ChatReply): boolean => toolCalls.length > 0 || text.trim() !== "";
  return async ({ prompt, offer }, run) => {
    const messages = [
      { role: "system" as const, text: system },
      { role: "user" as const, text: paragraphs([prompt, offer]) },
    ];
    return skillLoadedBy((await session.ask(run, { messages, tools }, { timeoutMs, isUsable })).toolCalls[0]);
  };
}

/** An agent's choice is the first skill that it loads. */
function agentChooser(
  project: Project,
  session: Session,
  agent: Agent,
  { skill, rivals }: Contest,
  timeoutMs = AGENT_TIMEOUT_MS,
): Chooser {
  const listed = [skill, ...rivals];
  const skills = new Map(listed.map((one) => [one.name, listedSkill(project, one)]));
  const catalog = listed.map(({ name, description, stamp }) => [name, description, stamp]);
  return async ({ prompt, offer }, run) => {
    const asked =
      offer && agent.takesHook
        ? { prompt, hookAnswer: dialectOf(agent.form.id)!.offer!.answer(offer) }
        : { prompt: paragraphs([prompt, offer]) };
    const { loaded } = await session.pay([run, asked, catalog], async (signal) => {
      const { transcript } = await agent.run({ purpose: "trigger", ...asked, skills, timeoutMs, signal });
      return { loaded: transcript.firstLoaded, ...transcript.usage };
    });
    // One shell command can read several skills.
    return loaded.includes(skill.name) ? skill.name : loaded[0] ? shorten(loaded[0], 200) : null;
  };
}

function skillLoadedBy(call: ToolCall | undefined): string | null {
  if (call?.name !== "use_skill" && call?.name !== "read_skill_file") return null;
  const input = quietly(() => SKILL_TOOLS.use_skill.input.parse(JSON.parse(call.arguments)));
  return input ? shorten(input.name.trim(), 200) : null;
}
