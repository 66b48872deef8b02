import * as z from "zod";
import { auditTool } from "./audit";
import { gcTool, historyTool } from "./ledger";
import { readScriptOutputTool } from "./script-output";
import { listToolsTool, runToolTool } from "./scripts";
import { composeTool, findSkillsTool, readSkillFileTool, useSkillTool } from "./skills";
import { defineTool, type ModelTool, publicJson, stepsAsSentences } from "./tool";

const doctorTool = defineTool({
  name: "doctor",
  title: "Check Skills",
  description:
    "Check the user's skills and Skilldeck's setup, and get the next step for each failure. Changes nothing.",
  input: z.object({}),
  readOnly: true,
  async run({ projects }, _input, caller) {
    const { runDoctor } = await import("../operations/doctor/doctor");
    const checks: { ok: boolean }[] = [];
    for (const project of projects) {
      for (const { next_steps = [], ...check } of (await runDoctor.run(project, {}, caller)).checks) {
        const next = check.next && [check.next, ...(await stepsAsSentences(next_steps, caller))].join(" ");
        // `items` says the same as `findings`, in fewer tokens.
        const shown = { ...check, findings: undefined, next, project: project.name };
        checks.push(JSON.parse(publicJson(project, shown)) as typeof check);
      }
    }
    const failed = checks.filter(({ ok }) => !ok).length;
    return JSON.stringify({ ok: failed === 0, failed, checks });
  },
});

// With older.ts, these are all that a model can do.
// None approves, trusts, switches, installs, deletes or edits a policy.

export const CHAT_TOOLS: ModelTool[] = [
  findSkillsTool,
  useSkillTool,
  composeTool,
  readSkillFileTool,
  runToolTool,
  readScriptOutputTool,
];

export const MCP_TOOLS: ModelTool[] = [...CHAT_TOOLS, doctorTool, listToolsTool, auditTool, historyTool, gcTool];
