import type { Agent, Files } from "../../agents/headless/agent";
import type { Step } from "../../agents/headless/form";
import type { Project } from "../../project/project";
import { paragraphs } from "../../system/text";
import { queryOf } from "../run/keys";
import { listedSkill, wholeSkill } from "./agent-files";
import type { Execution } from "./execute";
import { type Attempt, inputsOf, listingOf, storeAttempt, storeOutputs } from "./run-folder";
import type { Session } from "./session";

/** Has a real agent do one case in a temporary project, and stores what it did in skill-creator's layout. */
export async function executeWithAgent(
  project: Project,
  session: Session,
  agent: Agent,
  { test, access, rivals, folder }: Execution,
): Promise<void> {
  const skill = access?.shown;
  // A case about triggering must let the agent choose. Any other tells it to use the skill.
  const mayChoose = queryOf(test) !== undefined;
  const skills = new Map<string, Files>(
    mayChoose ? rivals.map((rival) => [rival.name, listedSkill(project, rival)]) : [],
  );
  if (skill) skills.set(skill.name, wholeSkill(project, skill));
  const inputs = inputsOf(test);
  const prompt = paragraphs([skill && !mayChoose && `Use the ${skill.name} skill.`, test.prompt, listingOf(inputs)]);

  const start = project.host.now();
  const attempt = await session.pay(folder, async (signal) => {
    const started = performance.now();
    const collect = (made: string, given: Files): Attempt["created"] => storeOutputs(made, given, folder);
    const { transcript, collected } = await agent.run({ purpose: "case", prompt, skills, inputs, signal, collect });
    // Loading a rival is not a use of this skill, which is what `[DET tool_not_used] Skill` asks about.
    const toolNames = transcript.all("call").map((call) => {
      const loaded = transcript.loadedBy(call);
      return loaded.length === 0 ? call.tool : skill && loaded.includes(skill.name) ? "Skill" : "use_other_skill";
    });
    return {
      answer: transcript.answer,
      steps: transcript.steps.flatMap(describeStep),
      toolNames,
      turns: transcript.all("text").length + toolNames.length,
      errors: transcript.all("error").length,
      created: collected!,
      ...transcript.usage,
      elapsedMs: performance.now() - started,
    };
  });
  storeAttempt(folder, test, attempt, start, project.host.now());
}

function describeStep(step: Step): string[] {
  if (step.kind === "text") return [`## Assistant\n\n${step.text}`];
  return step.kind === "call" ? [`Calls ${step.tool} ${step.subject}`] : [];
}
