import * as z from "zod";
import type { Project } from "../core/project";
import { toDot, toMermaid } from "../core/reports/graph";
import { refsPages } from "../core/reports/refs";
import { wikiPages } from "../core/reports/wiki";
import type { Caller } from "../core/system/caller";
import { composeRequest } from "./compose";
import { exportInventory } from "./export";
import { ledgerTool } from "./ledger-model-tools";
import { llmTool } from "./llm-model-tools";
import { defineTool, type ModelTool, publicJson } from "./model-tool";
import { listOwnSkill } from "./own-skill";
import { buildGraph, describeAllTools, inventoryFor } from "./reports";
import { routeRequest } from "./route";
import { listSets, showSet } from "./sets";
import { composeInput } from "./skill-model-tools";
import { scanSkills } from "./skills";
import { validateSkills } from "./validate";

const nothing = z.object({});

/** The rest of parasite-skill's tools, for `mcp --all-tools`. Those that wrote pages there return them here. */
export const OLDER_TOOLS: ModelTool[] = [
  report("scan", "Rebuild the index, and count the skills.", nothing, scanSkills),
  report("validate", "List the skills' problems.", nothing, validateSkills),
  report(
    "route",
    "Rank the skills for a task.",
    z.object({
      idea: z.string().describe("The task."),
      top: z.int().positive().optional().describe("How many skills to list."),
      set: z.string().optional().describe("Keep to this set's members."),
    }),
    (project, { idea, ...options }, caller) => routeRequest(project, { request: idea, ...options }, caller),
  ),
  report(
    "plan",
    "Get a task's skills as a Markdown plan.",
    composeInput,
    async (project, { idea, request = idea ?? "", ...options }, caller) =>
      (await composeRequest(project, { request, ...options, format: "plan" }, caller)).text,
  ),
  report(
    "sets",
    "List the named groups of skills.",
    z.object({ apply: z.string().optional().describe("Give just this set, in load order.") }),
    (project, { apply }, caller) => (apply ? showSet(project, { name: apply }, caller) : listSets(project, {}, caller)),
  ),
  report("refs", "Get the index of skills and their tools.", nothing, async (project, _input, caller) =>
    refsPages(await inventoryFor(project, true, caller)).get("index.md"),
  ),
  report("wikis", "Get the front page of the library's wiki.", nothing, async (project, _input, caller) =>
    (await wikiPages(await inventoryFor(project, true, caller))).get("Home.md"),
  ),
  report(
    "graph",
    "Get the graph of how skills, sets, profiles and tools relate.",
    z.object({ format: z.enum(["json", "dot", "mmd"]).default("json").describe("json, dot or mmd.") }),
    async (project, { format }, caller) => {
      const graph = await buildGraph(project, { ecosystem: true }, caller);
      return format === "json" ? graph : (format === "dot" ? toDot : toMermaid)(graph);
    },
  ),
  report(
    "export",
    "Get the public inventory of skills, sets, profiles and tools.",
    nothing,
    async (project, _input, caller) => {
      return (await exportInventory(project, {}, caller)).ecosystem;
    },
  ),
  report("list_installs", "List the clients that have Skilldeck's own skill.", nothing, listOwnSkill),
  report(
    "skill_tools_docs",
    "Get a Markdown page on every tool that may run.",
    z.object({
      allow: z.array(z.string()).optional().describe("Only tools that match these patterns."),
      deny: z.array(z.string()).optional().describe("No tool that matches these patterns."),
    }),
    async (project, narrowing, caller) => (await describeAllTools(project, narrowing, caller)).text,
  ),
  ledgerTool,
  llmTool,
];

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
