import * as z from "zod";

export const hooksSchema = z
  .object({
    offers: z.boolean().describe("Offer skills on each prompt of a connected client. The default is true."),
    scripts: z
      .enum(["ask", "record"])
      .describe(
        '"record" lets an agent\'s shell run unapproved scripts unasked. Denials still hold. User config only.',
      ),
    learn: z
      .boolean()
      .describe("Keep a prompt after which a skill was loaded as an example request of that skill. User config only."),
  })
  .partial();
