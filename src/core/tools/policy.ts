import { type Config, type ConfigLayer, describeConfigProblem, nearest } from "../config/config";
import type { ToolSettings } from "../config/tools";
import { realPath } from "../system/paths";
import { matchesPattern } from "../system/patterns";
import { plainToolName } from "./names";
import type { Tool } from "./tool";

export const DEFAULT_TIMEOUT_MS = 30_000;
const [MIN_TIMEOUT_MS, MAX_TIMEOUT_MS] = [1000, 300_000];

/** The keys of `tools.scoped` that apply to a profile's run. */
export interface PolicyScope {
  keys: string[];
  /** An untrusted profile cannot pick up what its scopes would grant. */
  trusted: boolean;
}

export interface PatternList {
  patterns: string[];
  /** The config file that it comes from, or who else gave it. */
  source: string;
  /** It applies only to the skill in this folder. */
  folder?: string;
}

/** Every config layer, folded into what holds for one run. */
export interface Policy {
  /** Why nothing at all may run. */
  blocked?: { code: "restricted" | "invalid-config"; reason: string };
  deny: PatternList[];
  /** A tool has to match each of these lists. */
  allow: PatternList[];
  env: string[];
  timeoutMs?: number;
  /** From a config that is not trusted, which can shorten a time limit and never extend one. */
  maxTimeoutMs?: number;
  cwd: "project" | "skill";
  sandboxRequired: boolean;
}

export type Verdict =
  | { allowed: true; reason: string }
  | { allowed: false; code: "restricted" | "invalid-config" | "denied"; reason: string };

export function policyOf(
  { layers, problems }: Pick<Config, "layers" | "problems">,
  { restricted = false, scope }: { restricted?: boolean; scope?: PolicyScope } = {},
): Policy {
  const trusted = layers.filter((layer) => layer.trusted);
  const scopedIn = ({ settings }: ConfigLayer): ToolSettings[] =>
    (scope?.keys ?? []).flatMap((key) => settings.tools?.scoped?.[key] ?? []);
  const rulesIn = (layer: ConfigLayer): ToolSettings[] => [layer.settings.tools ?? {}, ...scopedIn(layer)];
  const granted = scope?.trusted ? trusted.flatMap(scopedIn) : [];
  const timeoutIn = (layer: ConfigLayer): number[] =>
    rulesIn(layer)
      .flatMap(({ timeoutMs }) => timeoutMs ?? [])
      .slice(-1);
  const caps = layers.filter((layer) => !layer.trusted).flatMap(timeoutIn);
  const deniedIn = (layer: ConfigLayer): PatternList[] => [
    { source: layer.file, patterns: rulesIn(layer).flatMap(({ deny }) => deny ?? []) },
    ...Object.entries(layer.settings.tools?.denyIn ?? {}).map(([folder, patterns]) => ({
      source: layer.file,
      patterns,
      folder: realPath(folder),
    })),
  ];
  return {
    blocked: restricted
      ? { code: "restricted", reason: "Nothing runs in Restricted Mode. Trust the workspace in VS Code first." }
      : problems[0] && {
          code: "invalid-config",
          reason: `Nothing runs until this is fixed: ${describeConfigProblem(problems[0])}`,
        },
    deny: layers.flatMap(deniedIn),
    allow: allowLists(layers, scopedIn, scope?.trusted ?? false),
    env: [...trusted.map(({ settings }) => settings.tools ?? {}), ...granted].flatMap(({ env }) => env ?? []),
    timeoutMs: trusted.flatMap(timeoutIn)[0],
    maxTimeoutMs: caps.length > 0 ? Math.min(...caps) : undefined,
    cwd: nearest(trusted, ({ tools }) => tools?.cwd) ?? "project",
    sandboxRequired: layers.some(({ settings }) => settings.tools?.sandbox === "required"),
  };
}

/** Adds a caller's own lists, which can only take tools away. */
export function narrowPolicy(policy: Policy, { allow = [], deny = [] }: { allow?: string[]; deny?: string[] }): Policy {
  const source = "this request";
  return {
    ...policy,
    deny: [...policy.deny, { source, patterns: deny }],
    allow: allow.length > 0 ? [...policy.allow, { source, patterns: allow }] : policy.allow,
  };
}

export function verdictOn(policy: Policy, tool: Pick<Tool, "name" | "skill" | "path" | "folder">): Verdict {
  if (policy.blocked) return { allowed: false, ...policy.blocked };
  // A script that had to take a longer name is still denied under the short one.
  const names = [tool.name, plainToolName(tool.skill, tool.path)];
  for (const { source, patterns, folder } of policy.deny) {
    if (folder !== undefined && folder !== tool.folder) continue;
    const pattern = patterns.find((candidate) => names.some((name) => matchesPattern(candidate, name)));
    if (pattern !== undefined)
      return { allowed: false, code: "denied", reason: `It is denied by "${pattern}" in ${source}.` };
  }
  const unmet = policy.allow.find(({ patterns }) => !patterns.some((pattern) => matchesPattern(pattern, tool.name)));
  if (unmet) return { allowed: false, code: "denied", reason: `It is not on the allow list in ${unmet.source}.` };
  const sources = policy.allow.map(({ source }) => source).join(" and ");
  return { allowed: true, reason: sources ? `It is on the allow list in ${sources}.` : "No rule denies it." };
}

/** `asked` is the person's own `--timeout-ms`. */
export function timeoutFor(policy: Policy, tool: Tool, asked?: number): number {
  const usual = policy.timeoutMs ?? tool.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const wanted = asked ?? Math.min(usual, policy.maxTimeoutMs ?? usual);
  return Math.round(Math.min(Math.max(wanted, MIN_TIMEOUT_MS), MAX_TIMEOUT_MS));
}

/** The nearest trusted list, with what trusted scopes add to it; then each untrusted list, as a further condition. */
function allowLists(
  layers: readonly ConfigLayer[],
  scopedIn: (layer: ConfigLayer) => ToolSettings[],
  scopesMayWiden: boolean,
): PatternList[] {
  const own = ({ settings }: ConfigLayer): string[] => settings.tools?.allow ?? [];
  const scoped = (layer: ConfigLayer): string[] => scopedIn(layer).flatMap(({ allow }) => allow ?? []);
  const trusted = layers.filter((layer) => layer.trusted);
  const base = trusted.find((layer) => own(layer).length > 0);
  const adding = scopesMayWiden || !base ? trusted.filter((layer) => scoped(layer).length > 0) : [];
  const lists = [
    { source: (base ?? adding[0])?.file ?? "", patterns: [...(base ? own(base) : []), ...adding.flatMap(scoped)] },
    ...layers
      .filter((layer) => !layer.trusted)
      .map((layer) => ({ source: layer.file, patterns: own(layer).length > 0 ? own(layer) : scoped(layer) })),
  ];
  return lists.filter(({ patterns }) => patterns.length > 0);
}
