import * as z from "zod";
import { agentsSchema } from "./agents";
import { evalsSchema } from "./evals";
import { gcSchema } from "./gc";
import { hooksSchema } from "./hooks";
import { named } from "./named";
import { setSchema } from "./set-schema";
import { toolsSchema } from "./tools";

const names = z.array(z.string());
const listOrCommas = z.union(
  [
    names,
    z.string().transform((text) =>
      text
        .split(",")
        .map((item) => item.trim())
        .filter(Boolean),
    ),
  ],
  { error: "must be a list of names" },
);

/** One schema for the user's config.json and a project's skilldeck.json. Unknown keys are ignored. */
export const settingsSchema = z
  .object({
    dirs: listOrCommas.describe("More folders to search for skills, relative to this file."),
    registry: z.string().describe("Where the ledger, caches and reports go, relative to this file."),
    force: z.boolean().describe("Rebuild the index on every command."),
    precedence: z.enum(["global", "workspace"]).describe("Which skill wins a name clash. User config only."),
    semantic: z
      .boolean()
      .describe(
        "Route by meaning too. Skilldeck sets this when you turn routing by meaning on. A project can only set it to false.",
      ),
    excludeSkills: names.describe("Skills that are never offered to a model."),
    enabledSets: names.describe("If it has any, only the members of these sets are offered to a model."),
    defaultSet: z.string().describe("The set that `route` keeps to when it is given none."),
    route: z
      .object({
        top: z.int().positive().describe("How many skills `route` lists."),
        minScore: z.number().nonnegative().describe("The lowest score that `route` lists."),
      })
      .partial()
      .describe("Defaults for the `route` command."),
    sets: named(setSchema).describe("Named groups of skills."),
    cadence: z
      .object({
        start: names.describe("Skills to use before the work."),
        between: names.describe("Skills to use between its steps."),
        after: names.describe("Skills to use when it is done."),
      })
      .partial()
      .describe("Skills that every payload recommends around the work."),
    clients: listOrCommas.describe("The clients that `mcp add` registers with when it is given none."),
    sources: names.describe(
      "Collections of skills that this project suggests. None is fetched until the user adds it.",
    ),
    tools: toolsSchema.describe("Which scripts may run, and with what."),
    hooks: hooksSchema.describe("What the hooks do in a connected client."),
    gc: gcSchema.describe("How long reports and ledger records are kept."),
    agents: agentsSchema.describe("Profiles for `agents run`."),
    evals: evalsSchema.describe("How skills are tested."),
  })
  .partial();

export type Settings = z.output<typeof settingsSchema>;
