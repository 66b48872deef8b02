import { join } from "node:path";
import * as z from "zod";
import { refuseOutsideLink } from "../core/clients/settings/file";
import { describeConfigProblem, nearest, PROJECT_CONFIG_NAMES, userConfigFile } from "../core/config/config";
import type { Project } from "../core/project";
import { UserError } from "../core/system/errors";
import { isMap } from "../core/tools/declarations";
import { editPolicyFile, type PolicyEdit } from "../core/tools/policy-file";
import { verdictOn } from "../core/tools/policy";
import { currentPolicy } from "../core/tools/standing";
import { findTool } from "../core/tools/tool";
import { defineOperation } from "./operation";

const lists = z.object({ allow: z.array(z.string()), deny: z.array(z.string()), env: z.array(z.string()) }).partial();

/** The `tools` block of the nearest config that has one. */
export const showPolicy = defineOperation(z.object({ everywhere: z.boolean().default(false) }), (project, input) => {
  const { layers, problems } = project.config();
  if (problems[0]) throw new UserError("invalid-config", describeConfigProblem(problems[0]), 2);
  const searched = layers.filter(({ scope }) => scope === "user" || !input.everywhere);
  return nearest(searched, ({ tools }) => tools) ?? { unset: true };
});

/** Each list that is given replaces the file's own. */
export const editPolicy = defineOperation(
  lists.extend({
    timeoutMs: z.number("must be a number").min(1000, "must be at least 1000").optional(),
    cwd: z.enum(["project", "skill"]).optional(),
    sandbox: z.enum(["auto", "required"]).optional(),
    scoped: lists
      .extend({
        key: z
          .string("name the scope with --scoped")
          .regex(/^(?:profile|sets):./, 'write "profile:<name>" or "sets:<name>"'),
        clear: z.boolean().default(false),
      })
      .optional(),
    drop: z.boolean().default(false),
    /** An absolute path. Without it, the project's config; with `everywhere`, the user's. */
    file: z.string().optional(),
    everywhere: z.boolean().default(false),
    dryRun: z.boolean().default(false),
  }),
  async (project, { scoped, drop, file, everywhere, dryRun, ...values }) => {
    const edits: PolicyEdit[] = [...(drop ? [[[], undefined] as PolicyEdit] : []), ...settingEach([], values)];
    if (scoped) {
      const { key, clear, ...scopedValues } = scoped;
      if (clear) edits.push([["scoped", key], undefined]);
      edits.push(...settingEach(["scoped", key], scopedValues));
    }
    const target = file ?? (everywhere ? userConfigFile(project.host) : projectConfigOf(project));
    return { ...(await editPolicyFile(project, target, () => edits, dryRun)), dry_run: dryRun };
  },
);

/** Puts one tool on the user's own deny list, or takes it off. Another rule may still deny it. */
export const denyTool = defineOperation(
  z.object({ name: z.string(), denied: z.boolean().default(true) }),
  async (project, { name, denied }) => {
    const { tool } = findTool(await project.library(), name);
    const editsFor = (block: unknown): PolicyEdit[] => {
      const others = [isMap(block) ? (block.deny ?? []) : []].flat().filter((pattern) => pattern !== name);
      return [[["deny"], denied ? [...others, name] : others]];
    };
    await editPolicyFile(project, userConfigFile(project.host), editsFor, false);
    const { allowed, reason } = verdictOn(currentPolicy(project, await project.library()), tool);
    return { name, allowed, reason };
  },
);

function settingEach(parent: string[], values: object): PolicyEdit[] {
  return Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[[...parent, key], value]]));
}

function projectConfigOf(project: Project): string {
  const found = project.config().layers.find(({ scope }) => scope === "project")?.file;
  const file = found ?? join(project.folder, PROJECT_CONFIG_NAMES[0]!);
  refuseOutsideLink(project, file);
  return file;
}
