import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ChatMessage, ChatModel } from "../../model/chat-model";
import { type LoopResult, runToolLoop } from "../../model/tool-loop";
import type { Project } from "../../project/project";
import type { Skill } from "../../skills/skill";
import { paragraphs } from "../../system/text";
import { writeResult } from "../records/history";
import { queryOf } from "../run/keys";
import type { EvalCase } from "../suite/suite";
import { inputsOf, listingOf, storeAttempt, storeOutputs } from "./run-folder";
import type { Session } from "./session";
import type { SkillAccess } from "./skill-access";
import { fileTools, loopTool, SKILL_TOOLS } from "./tools";
import { catalogPrompt } from "./triggers";

export const MAX_ROUNDS = 12;

const ROLE =
  "You are a capable assistant. Do what the user asks; nobody will answer a question. You have a working folder, " +
  "and file tools for it. Save there any file that is asked for, and end with your answer.";

export interface Execution {
  test: EvalCase;
  /** Absent for the run without the skill. */
  access: SkillAccess | undefined;
  rivals: Skill[];
  /** The run's folder in the workspace. */
  folder: string;
}

/** Lets the model do one case in a scratch folder, and stores what it did in skill-creator's layout. */
export async function execute(project: Project, session: Session, execution: Execution): Promise<void> {
  const { test, access, rivals, folder } = execution;
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "skilldeck-eval-")));
  try {
    const inputs = inputsOf(test);
    for (const [path, bytes] of inputs) writeResult(join(scratch, path), bytes);
    const instructions = await access?.instructions();
    const tools = [...fileTools(scratch), ...(access?.tools(scratch) ?? [])];
    // A case about triggering must let the model choose. Any other starts with the skill loaded.
    const mayChoose = queryOf(test) !== undefined;
    const preloaded = access !== undefined && !mayChoose;
    let guidance = preloaded && `Follow this skill.\n\n${instructions}`;
    if (mayChoose) {
      guidance = catalogPrompt(project, access ? [access.shown, ...rivals] : rivals);
      const load = ({ name }: { name: string }): string =>
        name === access?.shown.name ? instructions! : `Say that ${name} is the skill for this, and stop.`;
      tools.push(loopTool("use_skill", SKILL_TOOLS.use_skill, load));
    }
    const messages: ChatMessage[] = [
      { role: "system", text: paragraphs([ROLE, guidance]) },
      { role: "user", text: paragraphs([test.prompt, listingOf(inputs)]) },
    ];

    const start = project.host.now();
    let elapsedMs = -performance.now();
    const model: ChatModel = {
      name: session.model.name,
      async reply({ messages: sent, tools: offered }) {
        const reply = await session.ask(folder, { messages: sent, tools: offered });
        elapsedMs += reply.savedMs;
        return reply;
      },
    };
    const loop = await runToolLoop(model, { messages, tools, maxRounds: MAX_ROUNDS, signal: session.caller.signal });
    elapsedMs += performance.now();

    // Loading a rival is not a use of this skill, which is what `[DET tool_not_used] Skill` asks about.
    const names = loop.calls.map(({ name, input }) =>
      name === "use_skill" && input.name !== access?.shown.name ? "use_other_skill" : name,
    );
    if (preloaded) names.unshift("use_skill");
    const attempt = {
      answer: loop.text,
      steps: stepsOf(loop),
      toolNames: names,
      turns: loop.messages.filter(({ role }) => role === "assistant").length,
      errors: loop.calls.filter(({ ok }) => !ok).length + Number(loop.exhausted),
      created: storeOutputs(scratch, inputs, folder),
      totalTokens: loop.totalTokens,
      elapsedMs,
    };
    storeAttempt(folder, test, attempt, start, project.host.now());
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function stepsOf({ messages, exhausted }: LoopResult): string[] {
  const steps = messages.flatMap((message) => {
    if (message.role === "tool") return [`## Tool result\n\n${message.text}`];
    if (message.role !== "assistant") return [];
    const calls = message.toolCalls.map((call) => `Calls ${call.name} ${call.arguments}`);
    return [paragraphs(["## Assistant", message.text, ...calls])];
  });
  return exhausted ? [...steps, `Stopped after ${MAX_ROUNDS} rounds of tool calls.`] : steps;
}
