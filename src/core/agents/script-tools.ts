import { auditTools } from "../audit/audit";
import type { Risk } from "../audit/risk";
import type { ToolArguments } from "../gateway/arguments";
import type { RunPreview, RunResult } from "../gateway/run";
import type { LoopTool } from "../model/tool-loop";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import { sha256 } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { isMap } from "../system/json";
import { maskMachine, redact } from "../system/redact";
import { shorten } from "../system/text";
import { type Policy, type Verdict, verdictOn } from "../tools/policy";
import type { Tool } from "../tools/tool";

const MAX_OFFERED = 60;
const MAX_FUNCTION_NAME_LENGTH = 64;
const MAX_RESULT_LENGTH = 20_000;
const PLAIN_PARAMETERS = {
  type: "object",
  properties: {
    args: { type: "string", description: "The script's arguments. Quotes group words; there is no shell." },
  },
};

export interface Candidate {
  tool: Tool;
  risk: Risk;
  verdict: Verdict;
}

/** Takes a model's pick to the gateway. */
export type Execute = (tool: Tool, given: ToolArguments) => Promise<RunResult | RunPreview>;

/** The tools of the selected skills, in the order in which the skills were selected. */
export async function candidatesOf(
  project: Project,
  library: Library,
  skills: string[],
  policy: Policy,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const skill of skills.flatMap((name) => library.get(name) ?? [])) {
    for (const { tool, risk } of await auditTools(project, library, skill)) {
      if (!tool.isTest) candidates.push({ tool, risk, verdict: verdictOn(policy, tool) });
    }
  }
  return candidates;
}

/** Each script as a function of its own. */
export function asFunctions(project: Project, candidates: readonly Candidate[], execute: Execute): LoopTool[] {
  const offered = new Set(candidates.filter(({ verdict }) => verdict.allowed).slice(0, MAX_OFFERED));
  const privateValues = project.privateValues();
  const clean = (text: string): string => maskMachine(relativeToProject(project, text), privateValues);
  const cleanStrings = (_key: string, value: unknown): unknown => (typeof value === "string" ? clean(value) : value);
  return candidates.map((candidate) => {
    const { tool, risk } = candidate;
    const isNamed = takesNamedArguments(tool);
    const parameters = isNamed ? { type: "object", properties: {}, ...tool.argsSchema } : PLAIN_PARAMETERS;
    return {
      name: functionName(tool.name),
      description: `${redact(tool.description, privateValues)} [risk: ${risk}]`,
      parameters: JSON.parse(JSON.stringify(parameters, cleanStrings)) as LoopTool["parameters"],
      hidden: !offered.has(candidate),
      async call(input) {
        const result = await execute(tool, isNamed ? { jsonArgs: input } : plainArguments(input)).catch(
          (error: unknown) => {
            throw new UserError("refused", clean(messageOf(error)), error instanceof UserError ? error.exitCode : 1);
          },
        );
        if ("argv" in result) {
          const { name, command, argv, would_execute, reason } = result;
          const preview = { dry_run: true, name, command, argv: [tool.path, ...argv.slice(1)], would_execute, reason };
          return { text: JSON.stringify(preview, cleanStrings) };
        }
        const { ok, name, status, duration_ms, notes } = result;
        const [stdout, stderr] = [result.stdout, result.stderr].map((text) => shorten(clean(text), MAX_RESULT_LENGTH));
        return {
          text: JSON.stringify({ ok, name, status, duration_ms, stdout, stderr, notes: notes.map(clean) }),
          status,
        };
      },
    };
  });
}

/** Scripts start in the project's folder, so a path in it stays usable where an absolute one would be masked. */
export function relativeToProject({ folder, isHome }: Project, text: string): string {
  return isHome || folder.length < 4 ? text : text.replaceAll(`${folder}/`, "./").replaceAll(`${folder}\\`, ".\\");
}

/** Endpoints refuse a whole request over one long name. */
export function functionName(name: string): string {
  return name.length <= MAX_FUNCTION_NAME_LENGTH
    ? name
    : `${name.slice(0, 24)}-${sha256(name).slice(0, 6)}-${name.slice(-32)}`;
}

function takesNamedArguments({ argsSchema }: Tool): boolean {
  const { properties, required } = argsSchema ?? {};
  const hasFields = isMap(properties) && Object.keys(properties).some((key) => key !== "args");
  return hasFields || (Array.isArray(required) && required.length > 0);
}

/** Anything but `args` goes on as JSON, which the gateway refuses. Dropping it would run the script without it. */
function plainArguments(input: Record<string, unknown>): ToolArguments {
  const { args, ...others } = input;
  const words = [args ?? []].flat();
  if (Object.keys(others).length > 0 || words.some((word) => typeof word === "object")) return { jsonArgs: input };
  return { args: typeof args === "string" ? args : words.map(String) };
}
