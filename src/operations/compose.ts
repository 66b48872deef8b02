import { join } from "node:path";
import * as z from "zod";
import { compose } from "../core/compose/compose";
import { writeAtomically } from "../core/system/disk";
import { slug } from "../core/system/text";
import { defineOperation } from "./operation";
import { explain, requestText } from "./route";

/** The payload for a request, with the ranking behind it. */
export const composeRequest = defineOperation(
  z.object({
    request: requestText,
    top: z.number().optional(),
    maxChars: z.number().optional(),
    auto: z.boolean().optional(),
    format: z.enum(["markdown", "json", "plan"]).default("markdown"),
    enabledSets: z.array(z.string()).optional(),
    excludeSkills: z.array(z.string()).optional(),
    /** Keep a copy in the registry. */
    save: z.boolean().default(false),
  }),
  async (project, { request, save, ...options }, { progress }) => {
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
      await Promise.all(
        Object.entries(copies).map(([path, content]) =>
          writeAtomically(join(registry, path), content, { fsync: false }),
        ),
      ).catch(() => (payload.saved &&= null));
    }
    return {
      ...composed,
      matches: ranking.matches.map(explain),
      nearest: ranking.nearest.map(explain),
      mode: ranking.mode,
      note: ranking.note,
    };
  },
);
