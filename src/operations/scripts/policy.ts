import { join } from "node:path";
import * as z from "zod";
import { describeConfigProblem, nearest, PROJECT_CONFIG_NAMES, userConfigFile } from "../../core/config/config";
import type { Project } from "../../core/project/project";
import { refuseOutsideLink } from "../../core/project/user-files";
import { UserError } from "../../core/system/errors";
import { isMap } from "../../core/system/json";
import { verdictOn } from "../../core/tools/policy";
import { editPolicyFile, type PolicyEdit } from "../../core/tools/policy-file";
import { currentPolicy } from "../../core/tools/standing";
import { findTool } from "../../core/tools/tool";
import { dryRun, everywhere, field, optionalPath, toggle } from "../fields";
import { defineOperation } from "../operation";

const patterns = z.array(z.string()).optional();

/** The `tools` block of the nearest config that has one. */
export const showPolicy = defineOperation({
  name: "showPolicy",
  description: "Show the policy that decides which scripts may run",
  input: z.object({ everywhere }),
  changes: false,
  run(project, input) {
    const { layers, problems } = project.config();
    if (problems[0]) throw new UserError("invalid-config", describeConfigProblem(problems[0]), 2);
    const searched = layers.filter(({ scope }) => scope === "user" || !input.everywhere);
    return nearest(searched, ({ tools }) => tools) ?? { unset: true };
  },
});

/** Each list that is given replaces the file's own. */
export const editPolicy = defineOperation({
  name: "editPolicy",
  description: "Show or change the policy that decides which scripts may run",
  input: z.object({
    allow: field(patterns, "Replace the allow list.", { flags: ["--allow", "--policy-allow"] }),
    deny: field(patterns, "Replace the deny list.", { flags: ["--deny", "--policy-deny"] }),
    env: field(patterns, "Replace the variables that scripts receive.", { flags: ["--env", "--policy-env"] }),
    timeoutMs: z.number().min(1000).optional(),
    cwd: z.enum(["project", "skill"]).optional().describe("The folder in which scripts start."),
    sandbox: z.enum(["auto", "required"]).optional().describe("Whether a model's run needs a sandbox."),
    scoped: z
      .object({
        key: z
          .string("Name the scope to edit.")
          .regex(/^(?:profile|sets):./, 'must be "profile:<name>" or "sets:<name>"'),
        allow: patterns,
        deny: patterns,
        env: patterns,
        clear: z.boolean().default(false),
      })
      .optional(),
    drop: toggle("Remove the whole policy.", "--drop-policy"),
    file: optionalPath("file", "Edit this file instead of the project's config.", "--policy-file"),
    everywhere,
    dryRun: toggle(dryRun.description!, "--dry-run", "--policy-dry-run"),
  }),
  changes: true,
  async run(project, { scoped, drop, file, everywhere, dryRun, ...values }) {
    const edits: PolicyEdit[] = [...(drop ? [[[], undefined] as PolicyEdit] : []), ...settingEach([], values)];
    if (scoped) {
      const { key, clear, ...scopedValues } = scoped;
      if (clear) edits.push([["scoped", key], undefined]);
      edits.push(...settingEach(["scoped", key], scopedValues));
    }
    const target = file ?? (everywhere ? userConfigFile(project.host) : projectConfigOf(project));
    return { ...(await editPolicyFile(project, target, () => edits, dryRun)), dry_run: dryRun };
  },
});

/**
 * Puts one tool on the user's own deny list, or takes it off. Another rule may still deny it. A tool is denied by its
 * folder, since another folder may have one of the same name. A plugin's tool is denied by name, so that the rule
 * outlasts a plugin's move to the folder of its next version.
 */
export const denyTool = defineOperation({
  name: "denyTool",
  description: "Put one tool on your own deny list, or take it off",
  input: z.object({ name: z.string(), denied: z.boolean().default(true) }),
  changes: true,
  async run(project, { name, denied }) {
    const { tool, skill } = findTool(await project.library(), name);
    const editsFor = (block: unknown): PolicyEdit[] => {
      const paths = { byName: ["deny"], byFolder: ["denyIn", tool.folder] };
      return (denied ? [skill.root.plugin ? paths.byName : paths.byFolder] : Object.values(paths)).map((path) => {
        const listed = path.reduce((value, key) => (isMap(value) ? value[key] : undefined), block);
        const patterns = [...[listed ?? []].flat().filter((pattern) => pattern !== name), ...(denied ? [name] : [])];
        return [path, patterns.length > 0 ? patterns : undefined];
      });
    };
    await editPolicyFile(project, userConfigFile(project.host), editsFor, false);
    const { allowed, reason } = verdictOn(currentPolicy(project, await project.library()), tool);
    return { name, allowed, reason };
  },
});

function settingEach(parent: string[], values: object): PolicyEdit[] {
  return Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[[...parent, key], value]]));
}

function projectConfigOf(project: Project): string {
  const found = project.config().layers.find(({ scope }) => scope === "project")?.file;
  const file = found ?? join(project.folder, PROJECT_CONFIG_NAMES[0]!);
  refuseOutsideLink(project, file);
  return file;
}
