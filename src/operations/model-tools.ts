import * as z from "zod";
import { auditTool } from "./audit-model-tools";
import { listToolsTool, runToolTool } from "./gateway-model-tools";
import { gcTool, historyTool } from "./ledger-model-tools";
import { defineTool, type ModelTool, publicJson } from "./model-tool";
import { composeTool, readSkillFileTool, useSkillTool } from "./skill-model-tools";

const doctorTool = defineTool({
  name: "doctor",
  title: "Check Skills",
  description:
    "Check the user's skills and Skilldeck's setup, and get the next step for each failure. Changes nothing.",
  input: z.object({}),
  readOnly: true,
  async run({ projects }, _input, caller) {
    const { runDoctor } = await import("./doctor");
    const checks: { ok: boolean }[] = [];
    for (const project of projects) {
      const report = await runDoctor(project, {}, caller);
      checks.push(
        ...(JSON.parse(
          publicJson(
            project,
            report.checks.map((check) => ({ ...check, project: project.name })),
          ),
        ) as typeof checks),
      );
    }
    const failed = checks.filter(({ ok }) => !ok).length;
    return JSON.stringify({ ok: failed === 0, failed, checks });
  },
});

// With older-model-tools.ts, these are all that a model can do.
// None approves, trusts, switches, installs, deletes or edits a policy.

export const CHAT_TOOLS: ModelTool[] = [useSkillTool, composeTool, readSkillFileTool, runToolTool];

export const MCP_TOOLS: ModelTool[] = [...CHAT_TOOLS, doctorTool, listToolsTool, auditTool, historyTool, gcTool];
