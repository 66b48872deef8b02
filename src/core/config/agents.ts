import * as z from "zod";
import { named } from "./named";

const stepSchema = z.object({
  tool: z.string().describe("The tool's name."),
  args: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe('Its arguments. "{request}" stands for the request, and never splits into more arguments.'),
  jsonArgs: z.record(z.string(), z.unknown()).optional().describe("Its arguments, for a tool with an argsSchema."),
});

const profileSchema = z.object({
  desc: z.string().default("").describe("What the profile is for."),
  skills: z.array(z.string()).default([]).describe("Skills that it may select."),
  sets: z.array(z.string()).default([]).describe("Sets whose members it may select."),
  guardrails: z.array(z.string()).default([]).describe("Rules that the model is told to keep."),
  steps: z.array(stepSchema).default([]).describe("Tools to run in order, in place of asking a model."),
});

export const agentsSchema = named(profileSchema);

export type ProfileSettings = z.output<typeof profileSchema>;
export type ProfileStep = z.output<typeof stepSchema>;
