import * as z from "zod";

const limits = { ageDays: z.number().nonnegative().optional(), keep: z.int().nonnegative().optional() };

export const gcSchema = z.object({ ...limits, ledger: z.object(limits).optional() });
