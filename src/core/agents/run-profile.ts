import { compose, type Composition } from "../compose/compose";
import type { ProfileStep } from "../config/agents";
import type { Profile } from "../config/profiles";
import { splitArguments, type ToolArguments } from "../gateway/arguments";
import type { ChatModel } from "../model/chat-model";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import type { Caller } from "../system/caller";
import { UserError } from "../system/errors";
import { nextStep } from "../system/next-step";
import type { Policy } from "../tools/policy";
import { currentPolicy } from "../tools/standing";
import { skillNamedBy } from "../tools/tool";
import { type AttemptOptions, Attempts } from "./attempts";
import { type Conversation, converse } from "./conversation";
import { listedProfile } from "./listed-profile";
import { asFunctions, candidatesOf } from "./script-tools";

interface ProfileOptions
  extends
    Omit<AttemptOptions, "scope">,
    Pick<Conversation, "request" | "maxOutputTokens" | "maxResponseChars" | "onText" | "onCall"> {
  model?: ChatModel;
  /** `use_skill` and `read_skill_file`. */
  readingTools: Conversation["tools"];
  top?: number;
  maxChars?: number;
}

export interface ProfileRun {
  profile: Profile;
  /** What chose the tools: the profile's steps, a model, or nothing. */
  mode: "steps" | "model" | "plan";
  /** False if the skills were chosen from the whole library. */
  scoped: boolean;
  composition: Composition;
  attempts: Attempts;
  /** The tools among which a model chose, or would. */
  offered: string[];
  /** Undefined if no model was asked. */
  response?: string;
  /** Whether the model's answer is whole. Absent where no model was asked. */
  complete?: boolean;
  notes: string[];
}

/** Runs the profile's steps; without any, lets the model choose; without a model, only composes. */
export async function runProfile(
  project: Project,
  profile: Profile,
  options: ProfileOptions,
  caller: Caller,
): Promise<ProfileRun> {
  const { model, dryRun, maxTools, earlier, timeoutMs, onOutput } = options;
  const library = await project.library({ progress: caller.progress });
  const scope = {
    keys: [`profile:${profile.name}`, ...profile.sets.map((set) => `sets:${set}`)],
    trusted: profile.trusted,
  };
  const policy = currentPolicy(project, library, scope);
  if (policy.blocked) throw new UserError(policy.blocked.code, policy.blocked.reason, 2);
  const mode = profile.steps.length > 0 ? "steps" : model ? "model" : "plan";
  const { composition, scoped } = await composeWithin(project, library, profile, options, mode === "model");
  const attempts = new Attempts(project, caller, { scope, dryRun, maxTools, earlier, timeoutMs, onOutput });
  const run: ProfileRun = { profile, mode, scoped, composition, attempts, offered: [], notes: [] };
  if (mode === "steps") {
    await takeSteps(project, library, policy, run, options, caller);
    return run;
  }

  const selected = composition.payload.selectedSkills.map(({ name }) => name);
  const candidates = await candidatesOf(project, library, selected, policy);
  for (const { tool, verdict } of candidates) {
    if (!verdict.allowed) attempts.block(tool.name, `${tool.name} may not run. ${verdict.reason}`);
    else if (model) run.offered.push(tool.name);
  }
  if (selected.length === 0) run.notes.push("No skill matches the request.");
  else if (!model) run.notes.push("The profile has no steps, and no model is set.");
  else if (dryRun)
    run.notes.push("The model was not asked. It would choose among the offered tools, and each needs its approval.");
  else {
    const scripts = asFunctions(project, candidates, ({ name, skill }, given) => {
      const { risk } = candidates.find(({ tool }) => tool.name === name)!;
      return attempts.attempt({ name, skill, risk, given });
    });
    const tools = [...options.readingTools, ...(maxTools > 0 ? scripts : [])];
    // Two rounds beyond the limit leave room to read before running.
    const conversation = { ...options, composition, tools, guardrails: profile.guardrails, maxRounds: maxTools + 2 };
    const { response, notes, complete } = await converse(project, model, conversation, caller);
    return { ...run, response, notes, complete };
  }
  return run;
}

/** A built-in profile names skills that few people have, so it falls back on the whole library. A user's does not. */
async function composeWithin(
  project: Project,
  library: Library,
  profile: Profile,
  { request, top, maxChars }: ProfileOptions,
  forModel: boolean,
): Promise<{ composition: Composition; scoped: boolean }> {
  const options = { top, maxChars, format: forModel ? "markdown" : "plan" } as const;
  if (profile.skills.length + profile.sets.length > 0) {
    const members = new Set(listedProfile(library, profile).skills);
    const among = library.offered.filter(({ name }) => members.has(name));
    const composition = await compose(project, library, request, { ...options, among });
    if (profile.source !== "built-in" || composition.payload.selectedSkills.length > 0)
      return { composition, scoped: true };
  }
  return { composition: await compose(project, library, request, options), scoped: false };
}

/** A step may rest on the one before it, so the first that does not succeed ends a real run. */
async function takeSteps(
  project: Project,
  library: Library,
  policy: Policy,
  { profile, attempts }: ProfileRun,
  { request, dryRun, earlier }: ProfileOptions,
  { signal }: Caller,
): Promise<void> {
  let failed = false;
  // All are read first, so that a slip in the last step does not come to light after the first has run.
  const steps = profile.steps.map((step) => ({
    name: step.tool,
    given: argumentsOf(step, request, project.host),
  }));
  for (const { name, given } of steps) {
    if (!profile.trusted) {
      const reason = `The steps of "${profile.name}" come from the project's config. They run once you trust the project.`;
      attempts.block(name, reason, [nextStep("trustProject")]);
    } else if ((failed && !dryRun) || signal?.aborted) {
      attempts.skip(name, "An earlier step did not succeed.");
    } else {
      const skill = skillNamedBy(library, name)?.name ?? "";
      const candidates = await candidatesOf(project, library, [skill], policy);
      const risk = candidates.find(({ tool }) => tool.name === name)?.risk ?? null;
      failed = await attempts.attempt({ name, skill, risk, given }).then(
        (result) => "ok" in result && !result.ok,
        (error: unknown) => {
          if (!(error instanceof UserError)) throw error;
          return !earlier.get(name);
        },
      );
    }
  }
}

/** The line is split first, so that nothing in a request can become another argument. */
function argumentsOf({ args = [], jsonArgs }: ProfileStep, request: string, host: Project["host"]): ToolArguments {
  const fill = (text: string): string => text.replaceAll("{request}", () => request);
  return {
    args: splitArguments(args, host).map(fill),
    jsonArgs:
      jsonArgs && JSON.stringify(jsonArgs, (_key, value: unknown) => (typeof value === "string" ? fill(value) : value)),
  };
}
