import * as z from "zod";

export const setSchema = z.object({
  desc: z.string().default("").describe("What the set is for."),
  members: z.array(z.string()).describe("Skill names, in the order in which they load."),
});
