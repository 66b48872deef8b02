import * as z from "zod";

export const agentsSchema = z.record(z.string(), z.unknown());
