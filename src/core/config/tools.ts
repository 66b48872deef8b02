import * as z from "zod";

const lists = {
  allow: z.array(z.string()).optional().describe("Tool names or patterns. If the list has any, no other tool runs."),
  deny: z.array(z.string()).optional().describe("Tool names or patterns that never run. Deny wins."),
  env: z.array(z.string()).optional().describe("Environment variables that scripts receive."),
  timeoutMs: z.number().positive().optional().describe("How long a script may run."),
};

export const toolsSchema = z.object({ ...lists, cwd: z.enum(["project", "skill"]).optional() });
