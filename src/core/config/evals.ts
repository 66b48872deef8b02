import * as z from "zod";

export const evalsSchema = z.object({});
