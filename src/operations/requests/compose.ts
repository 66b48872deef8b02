import * as z from "zod";
import { compose, MAX_TOP } from "../../core/compose/compose";
import type { PrefixOf } from "../../core/project/folder-names";
import { explain } from "../../core/compose/route-report";
import { saveCopy } from "../../core/ledger/saved-copies";
import { slug } from "../../core/system/text";
import { callback, request } from "../fields";
import { defineOperation } from "../operation";

export const composeRequest = defineOperation({
  name: "composeRequest",
  description: "Get the instructions that a request needs",
  input: z.object({
    request,
    top: z.number().optional().describe("The most skills to select, from 1 to 12. The default is 6."),
    maxChars: z
      .number()
      .optional()
      .describe("The most characters in the answer. The default is 9,000. Under 2,000, it only names skills."),
    auto: z.boolean().optional().describe("Put the config's cadence skills before and after the selected ones."),
    format: z.enum(["markdown", "json", "plan"]).default("markdown"),
    enabledSets: z.array(z.string()).optional().describe("Choose only among the members of these sets."),
    excludeSkills: z.array(z.string()).optional().describe("Never choose these skills."),
    /** Compose exactly these skills, in this order, instead of those that the router would select. */
    skills: z.array(z.string()).max(MAX_TOP).optional(),
    /** Puts the folder in front of a name that several open folders use. */
    prefixOf: callback<PrefixOf>(),
    /** Keep a copy in the registry. */
    save: z.boolean().default(false),
  }),
  changes: false,
  async run(project, { request, save, ...options }, { progress }) {
    const library = await project.library({ progress });
    const isPlan = options.format === "plan";
    const { ranking, ...composed } = await compose(project, library, request, { ...options, saved: save && !isPlan });
    const { payload, text } = composed;
    if (save) {
      const [registry, json] = [project.registry(library.config), `${JSON.stringify(payload, null, 2)}\n`];
      const plan = `plan/${slug(payload.request)}`;
      const copies = isPlan
        ? { [`${plan}-plan.md`]: `${text}\n`, [`${plan}-payload.json`]: json }
        : { [payload.saved!]: json };
      // The answer matters more than its copy, so a read-only or full disk costs only the copy.
      await saveCopy(registry, copies).catch(() => (payload.saved &&= null));
    }
    return {
      ...composed,
      matches: ranking.matches.map(explain),
      nearest: ranking.nearest.map(explain),
      mode: ranking.mode,
      note: ranking.note,
    };
  },
});
