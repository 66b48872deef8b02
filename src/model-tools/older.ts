import * as z from "zod";
import type { Project } from "../core/project/project";
import { toDot, toMermaid } from "../core/reports/graph";
import { inventoryFor } from "../core/reports/inventory";
import { refsPages } from "../core/reports/refs";
import { wikiPages } from "../core/reports/wiki";
import type { Caller } from "../core/system/caller";
import { listOwnSkill } from "../operations/clients/own-skill";
import type { Operation } from "../operations/operation";
import { exportInventory } from "../operations/reports/export";
import { buildGraph, describeAllTools } from "../operations/reports/reports";
import { composeRequest } from "../operations/requests/compose";
import { routeRequest } from "../operations/requests/route";
import { listSets, showSet } from "../operations/skills/sets";
import { scanSkills } from "../operations/skills/skills";
import { validateSkills } from "../operations/skills/validate";
import { ledgerTool } from "./ledger";
import { llmTool } from "./llm";
import { composeInput } from "./skills";
import { defineTool, type ModelTool, publicJson } from "./tool";

const nothing = z.object({});

/** The rest of parasite-skill's tools, for `mcp --all-tools`. Those that wrote pages there return them here. */
export const OLDER_TOOLS: ModelTool[] = [
  toolFor(scanSkills, "scan"),
  toolFor(validateSkills, "validate"),
  report(
    "route",
    "Rank the skills for a task.",
    routeRequest.input.pick({ top: true, set: true }).extend({ idea: z.string().describe("The task.") }),
    (project, { idea, ...options }, caller) => routeRequest.run(project, { request: idea, ...options }, caller),
  ),
  report(
    "plan",
    "Get a task's skills as a Markdown plan.",
    composeInput,
    async (project, { idea, request = idea ?? "", ...options }, caller) =>
      (await composeRequest.run(project, { request, ...options, format: "plan" }, caller)).text,
  ),
  report(
    "sets",
    "List the named groups of skills.",
    z.object({ apply: z.string().optional().describe("Give just this set, in load order.") }),
    (project, { apply }, caller) =>
      apply ? showSet.run(project, { name: apply }, caller) : listSets.run(project, {}, caller),
  ),
  report("refs", "Get the index of skills and their tools.", nothing, async (project, _input, caller) =>
    refsPages(await inventoryFor(project, true, caller)).get("index.md"),
  ),
  report("wikis", "Get the front page of the library's wiki.", nothing, async (project, _input, caller) =>
    wikiPages(await inventoryFor(project, true, caller)).get("Home.md"),
  ),
  report(
    "graph",
    "Get the graph of how skills, sets, profiles and tools relate.",
    z.object({ format: z.enum(["json", "dot", "mmd"]).default("json").describe("json, dot or mmd.") }),
    async (project, { format }, caller) => {
      const graph = await buildGraph.run(project, { ecosystem: true }, caller);
      return format === "json" ? graph : (format === "dot" ? toDot : toMermaid)(graph);
    },
  ),
  report(
    "export",
    "Get the public inventory of skills, sets, profiles and tools.",
    nothing,
    (project, _input, caller) => exportInventory.run(project, {}, caller).then(({ ecosystem }) => ecosystem),
  ),
  toolFor(listOwnSkill, "list_installs"),
  report(
    "skill_tools_docs",
    `${describeAllTools.description}.`,
    describeAllTools.input.pick({ allow: true, deny: true }),
    async (project, input, caller) => (await describeAllTools.run(project, input, caller)).text,
  ),
  ledgerTool,
  llmTool,
];

/** A tool that runs an operation which changes nothing, with its default input. */
function toolFor(operation: Operation, name: string): ModelTool {
  return report(name, `${operation.description}.`, nothing, (project, input, caller) =>
    operation.run(project, input, caller),
  );
}

/** A tool that reads the first project, and answers with a page as it is or with data as JSON. */
function report<Input extends z.ZodObject>(
  name: string,
  description: string,
  input: Input,
  read: (project: Project, input: z.output<Input>, caller: Caller) => Promise<unknown>,
): ModelTool {
  return defineTool({
    name,
    title: name,
    description,
    input,
    readOnly: true,
    async run({ first }, checked, caller) {
      const result = await read(first, checked, caller);
      return typeof result === "string" ? result : publicJson(first, result);
    },
  });
}
