import * as z from "zod";
import { switchIn } from "../../core/clients/switching";
import type { Seen } from "../../core/clients/view";
import { clientsNamed } from "../../core/known-clients/choose";
import { UserError } from "../../core/system/errors";
import { clientIds, dryRun, everywhere, field, spellings } from "../fields";
import { defineOperation } from "../operation";
import { chosenSkills, skillChoice } from "../skills/choice";

/** Writes each client's own switch, or links the skill's folder where the client looks. "all" is each installed one. */
export const switchInClients = defineOperation({
  name: "switchInClients",
  description: "Turn skills on or off with a client's own switch",
  input: z.object({
    ...skillChoice,
    clients: field(z.array(z.string()).min(1), 'The clients. "all" is every installed one.', spellings.get(clientIds)),
    enabled: z.boolean(),
    everywhere,
    dryRun,
  }),
  changes: true,
  async run(project, { names, all, clients: ids, enabled, everywhere, dryRun }, caller) {
    const isEveryClient = ids.includes("all");
    const clients = clientsNamed(ids, project.host, caller).filter(({ folders }) => folders || !isEveryClient);
    if (clients.length === 0) throw new UserError("no-client", "No client is installed here, so name one.");
    const scope = everywhere || project.isHome ? "global" : "workspace";
    const library = await project.library({ progress: caller.progress });
    const offered = new Set(library.offered);
    const skills = chosenSkills(library, { names, all }, scope).filter(
      (skill) => !all || !enabled || offered.has(skill),
    );
    const concerns = (copies: Seen[]): boolean => {
      if (!enabled) return copies.length > 0 || !(all || isEveryClient);
      // Putting every moved skill back would overfill the catalog again.
      return !all || !copies.some(({ position }) => position?.byFit);
    };
    const switching = await switchIn(project, clients, { skills, enabled, scope, dryRun, concerns }, caller);
    return { skills: skills.map(({ name }) => name), enabled, everywhere, dry_run: dryRun, ...switching };
  },
});
