import * as z from "zod";
import { redact } from "../core/system/redact";
import { auditTool } from "./audit-model-tools";
import { listToolsTool, runToolTool } from "./gateway-model-tools";
import { gcTool, historyTool } from "./ledger-model-tools";
import { defineTool, type ModelTool } from "./model-tool";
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
    const reports = await Promise.all(projects.map((project) => runDoctor(project, {}, caller)));
    const checks = reports.flatMap((report, position) => {
      const project = projects[position]!;
      const clean = (text: string): string =>
        redact(text.replaceAll(project.folder, ".").replaceAll(project.host.home, "~"), project.privateValues());
      return report.checks.map((check) => ({
        ...check,
        detail: clean(check.detail),
        next: check.next && clean(check.next),
        items: check.items.map(clean),
        project: project.name,
      }));
    });
    const failed = checks.filter(({ ok }) => !ok).length;
    return JSON.stringify({ ok: failed === 0, failed, checks });
  },
});

// These lists are all that a model can do. None approves, trusts, switches, installs, deletes or edits a policy.

export const CHAT_TOOLS: ModelTool[] = [useSkillTool, composeTool, readSkillFileTool, runToolTool];

export const MCP_TOOLS: ModelTool[] = [...CHAT_TOOLS, doctorTool, listToolsTool, auditTool, historyTool, gcTool];
