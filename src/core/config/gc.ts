import * as z from "zod";

function limitsFor(things: string): { ageDays: z.ZodOptional<z.ZodNumber>; keep: z.ZodOptional<z.ZodInt> } {
  return {
    ageDays: z.number().nonnegative().optional().describe(`Remove ${things} older than this many days.`),
    keep: z.int().nonnegative().optional().describe(`Keep only this many of the newest ${things}.`),
  };
}

export const gcSchema = z.object({
  ...limitsFor("reports and ledger records"),
  ledger: z.object(limitsFor("ledger records")).optional().describe("Limits for the ledger alone."),
  auto: z.boolean().optional().describe("Apply the limits during `scan`, `export` and `doctor`."),
  intervalDays: z.number().nonnegative().optional().describe("Apply them by `auto` at most once in this many days."),
});

export type GcSettings = z.output<typeof gcSchema>;
