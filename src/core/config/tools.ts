import * as z from "zod";
import { named } from "./named";

const rules = {
  allow: z.array(z.string()).optional().describe("Tool names or patterns. If the list has any, no other tool runs."),
  deny: z.array(z.string()).optional().describe("Tool names or patterns that never run. Deny wins."),
  env: z.array(z.string()).optional().describe("Environment variables that scripts receive."),
  timeoutMs: z.number().positive().optional().describe("How long a script may run, from 1,000 to 300,000 ms."),
};

export const toolsSchema = z.object({
  ...rules,
  denyIn: named(z.array(z.string()))
    .optional()
    .describe("Like `deny`, for one copy of a skill. Each key is the absolute path of a skill's folder."),
  interpreters: z
    .object({ python: z.string(), node: z.string(), bash: z.string(), pwsh: z.string(), typescript: z.string() })
    .partial()
    .optional()
    .describe("The program that runs each kind of script: a name on PATH, or a path from this file's folder."),
  cwd: z.enum(["project", "skill"]).optional().describe("The folder in which scripts start."),
  sandbox: z
    .enum(["auto", "required"])
    .optional()
    .describe('With "required", a script that a model picked is refused where no sandbox works.'),
  scoped: named(z.object(rules))
    .optional()
    .describe('More rules for `agents run`, under "profile:<name>" or "sets:<name>".'),
});

export type ToolSettings = z.output<typeof toolsSchema>;
