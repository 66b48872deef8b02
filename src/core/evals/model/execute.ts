import { mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { paragraphs } from "../../compose/render";
import type { ChatMessage, ChatModel } from "../../model/chat-model";
import { type LoopResult, runToolLoop } from "../../model/tool-loop";
import type { Project } from "../../project";
import { isNeverServed } from "../../skills/files";
import type { Skill } from "../../skills/skill";
import { readBytes } from "../../system/disk";
import { filesIn, MAX_FOLDER_BYTES } from "../files";
import { FINAL_ANSWER, storedName } from "../grading/workspace";
import { writeResult } from "../records/history";
import { queryOf } from "../run/keys";
import type { EvalCase } from "../suite/suite";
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

/** The input files of a case, by their path in the scratch folder. */
export function inputsOf({ files }: EvalCase): Map<string, Buffer> {
  const found = files.flatMap(({ path, source = "" }) =>
    statSync(source).isDirectory()
      ? filesIn(source).map((file) => ({ path: posix.join(path, file.path), real: file.real }))
      : [{ path, real: realpathSync(source) }],
  );
  const served = found.filter(({ real }) => !isNeverServed(real));
  return new Map(served.map(({ path, real }) => [path, readBytes(real, MAX_FOLDER_BYTES)]));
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
    const listing = inputs.size > 0 && `Files in the working folder:\n${[...inputs.keys()].slice(0, 200).join("\n")}`;
    const messages: ChatMessage[] = [
      { role: "system", text: paragraphs([ROLE, guidance]) },
      { role: "user", text: paragraphs([test.prompt, listing]) },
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

    const created = storeOutputs(scratch, inputs, join(folder, "outputs"));
    const transcript = transcriptOf(test, loop);
    // Loading a rival is not a use of this skill, which is what `[DET tool_not_used] Skill` asks about.
    const names = loop.calls.map(({ name, input }) =>
      name === "use_skill" && input.name !== access?.shown.name ? "use_other_skill" : name,
    );
    if (preloaded) names.unshift("use_skill");
    writeResult(join(folder, "outputs", FINAL_ANSWER), loop.text);
    writeResult(join(folder, "transcript.md"), transcript);
    writeResult(join(folder, "outputs", "metrics.json"), {
      tool_calls: Object.fromEntries(names.map((name) => [name, names.filter((other) => other === name).length])),
      total_tool_calls: names.length,
      total_steps: loop.messages.filter(({ role }) => role === "assistant").length,
      files_created: created.map(({ path }) => path),
      errors_encountered: loop.calls.filter(({ ok }) => !ok).length + Number(loop.exhausted),
      output_chars: created.reduce((sum, { size }) => sum + size, loop.text.length),
      transcript_chars: transcript.length,
    });
    const durationMs = Math.max(1, Math.round(elapsedMs));
    writeResult(join(folder, "timing.json"), {
      total_tokens: loop.totalTokens,
      duration_ms: durationMs,
      total_duration_seconds: durationMs / 1000,
      executor_start: start.toISOString(),
      executor_end: project.host.now().toISOString(),
      executor_duration_seconds: durationMs / 1000,
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** An input that was not changed is no output. */
function storeOutputs(scratch: string, inputs: Map<string, Buffer>, outputs: string): { path: string; size: number }[] {
  rmSync(outputs, { recursive: true, force: true });
  return filesIn(scratch).flatMap(({ path: made, real }) => {
    const bytes = readFileSync(real);
    if (inputs.get(made)?.equals(bytes)) return [];
    const path = made.replace(/^outputs\//, "");
    writeResult(join(outputs, storedName(path)), bytes);
    return [{ path, size: bytes.length }];
  });
}

function transcriptOf({ prompt }: EvalCase, { messages, exhausted }: LoopResult): string {
  const steps = messages.flatMap((message) => {
    if (message.role === "tool") return [`## Tool result\n\n${message.text}`];
    if (message.role !== "assistant") return [];
    const calls = message.toolCalls.map((call) => `Calls ${call.name} ${call.arguments}`);
    return [paragraphs(["## Assistant", message.text, ...calls])];
  });
  const stopped = exhausted && `Stopped after ${MAX_ROUNDS} rounds of tool calls.`;
  return `${paragraphs([`## Eval Prompt\n\n${prompt}`, ...steps, stopped])}\n`;
}
