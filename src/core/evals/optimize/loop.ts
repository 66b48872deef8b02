import type { ChatMessage } from "../../model/chat-model";
import { MAX_DESCRIPTION_LENGTH } from "../../skills/spec";
import { sha256 } from "../../system/disk";
import { compareText, oneLine, paragraphs, shorten } from "../../system/text";
import { descriptionFault } from "../checks/validation";
import type { Session } from "../model/session";
import type { Query } from "../run/keys";
import type { TriggerResult } from "../run/results";

/** With fewer, a split leaves too little to train on. */
export const MIN_QUERIES_TO_SPLIT = 5;
const SEED = 42;
const MAX_BODY_LENGTH = 20_000;

const INSTRUCTIONS = `You improve the description of an Agent Skill. An agent sees only the names and descriptions of its skills, and decides from them which to load.
Write one that gets the skill loaded for the requests that belong to it, and for no others. Generalise from the failures to the kinds of intent behind them; do not list the requests. Say what the skill does, when to use it, and when not to.
Use 100 to 200 words, at most ${MAX_DESCRIPTION_LENGTH} characters, and no angle brackets. Differ from the earlier attempts.
Answer with the description between <new_description> and </new_description>.`;

export interface Score {
  passed: number;
  failed: number;
  total: number;
  results: TriggerResult[];
}

export interface Attempt {
  iteration: number;
  description: string;
  train: Score;
  /** Null without a split. */
  test: Score | null;
}

export interface Loop {
  session: Session;
  skill: { name: string; description: string; body: string };
  train: Query[];
  test: Query[];
  maxIterations: number;
  measure(description: string, queries: Query[]): Promise<TriggerResult[]>;
}

/** Splits each class by itself, the same way every time. */
export function splitQueries(queries: readonly Query[], holdout: number): { train: Query[]; test: Query[] } {
  if (holdout === 0) return { train: [...queries], test: [] };
  const lot = ({ prompt }: Query): string => sha256(`${SEED} ${prompt}`);
  const test = [true, false].flatMap((wanted) => {
    const members = queries.filter(({ shouldTrigger }) => shouldTrigger === wanted);
    const shuffled = members.sort((left, right) => compareText(lot(left), lot(right)));
    return shuffled.slice(0, Math.max(1, Math.floor(members.length * holdout)));
  });
  return { train: queries.filter((query) => !test.includes(query)), test };
}

/** Measures and rewrites until every train query passes. The first attempt is the original. */
export async function optimize(loop: Loop): Promise<{ attempts: Attempt[]; rejected: string[]; exitReason: string }> {
  const { train, test, maxIterations } = loop;
  const attempts: Attempt[] = [];
  const rejected: string[] = [];
  for (let iteration = 1; iteration <= maxIterations; iteration++) {
    const description = iteration === 1 ? loop.skill.description : await propose(loop, attempts, iteration);
    const fault = iteration > 1 && descriptionFault({ description });
    if (fault) {
      rejected.push(`Proposal ${iteration} was dropped. ${description ? fault : "It had no <new_description>."}`);
      continue;
    }
    const results = await loop.measure(description, [...train, ...test]);
    const trained = scoreOf(results.slice(0, train.length));
    const tested = test.length > 0 ? scoreOf(results.slice(train.length)) : null;
    attempts.push({ iteration, description, train: trained, test: tested });
    if (trained.failed === 0) return { attempts, rejected, exitReason: `all_passed (iteration ${iteration})` };
  }
  return { attempts, rejected, exitReason: `max_iterations (${maxIterations})` };
}

/** The most test passes, and the earliest among equals, so the original stays unless it is beaten. */
export function bestOf(attempts: readonly Attempt[]): Attempt {
  const passes = ({ train, test }: Attempt): number => (test ?? train).passed;
  return attempts.reduce((best, attempt) => (passes(attempt) > passes(best) ? attempt : best));
}

/** The model sees nothing of the test set, not even a score. */
async function propose({ session, skill }: Loop, attempts: readonly Attempt[], iteration: number): Promise<string> {
  const history = attempts.map(({ description, train }) => {
    const failures = train.results
      .filter(({ pass }) => !pass)
      .map(
        ({ query, should_trigger: wanted, reason }) =>
          `- ${wanted ? "Missed" : "Wrongly loaded for"} ${JSON.stringify(query)}. ${reason}`,
      );
    return [`An attempt that passed ${train.passed} of ${train.total}:`, description, ...failures].join("\n");
  });
  const messages: ChatMessage[] = [
    { role: "system", text: INSTRUCTIONS },
    {
      role: "user",
      text: paragraphs([`The skill "${skill.name}":`, shorten(skill.body, MAX_BODY_LENGTH), ...history]),
    },
  ];
  const { text } = await session.ask(iteration, { messages });
  const { length } = [...descriptionIn(text)];
  if (length <= MAX_DESCRIPTION_LENGTH) return descriptionIn(text);
  const again = `That has ${length} characters. Shorten it to under ${MAX_DESCRIPTION_LENGTH}, in the same tags.`;
  const retry: ChatMessage[] = [...messages, { role: "assistant", text, toolCalls: [] }, { role: "user", text: again }];
  return descriptionIn((await session.ask(iteration, { messages: retry })).text);
}

function descriptionIn(reply: string): string {
  const [start, end] = [reply.lastIndexOf("<new_description>"), reply.lastIndexOf("</new_description>")];
  if (start === -1 || end < start) return "";
  return oneLine(reply.slice(start + "<new_description>".length, end)).replace(/^"([^"]*)"$/, "$1");
}

function scoreOf(results: TriggerResult[]): Score {
  const passed = results.filter(({ pass }) => pass).length;
  return { passed, failed: results.length - passed, total: results.length, results };
}
