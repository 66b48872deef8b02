import * as z from "zod";
import { setUp } from "../../core/gateway/dependencies/setup";
import { UserError } from "../../core/system/errors";
import { toolsNamed } from "../../core/tools/choose";
import { dryRun, field, nameList, toggle } from "../fields";
import { defineOperation } from "../operation";

export const setUpTools = defineOperation({
  name: "setUpTools",
  description: "Install the packages that a skill's scripts need, outside the skill and the project",
  input: z.object({
    name: field(z.string(), "A skill, or one of its tools.", { argument: "<tool or skill>" }),
    packages: nameList("Install this package too.", { flags: ["--package"], placeholder: "name", repeats: true }),
    installScripts: toggle("Let packages run their own install and build scripts."),
    dryRun,
  }),
  changes: true,
  async run(project, { name, ...options }, caller) {
    const library = await project.library();
    const { skill, tools, whole } = toolsNamed(library, name);
    if (tools.length === 0) throw new UserError("no-tools", `"${skill.name}" has no scripts to set up.`);
    const wanted = tools.filter(({ isTest }) => !whole || !isTest);
    return { ...(await setUp(project, library, { skill, tools: wanted }, options, caller)), dry_run: options.dryRun };
  },
});
