import * as z from "zod";
import { changeEach, copiesIn, placeIn, readersByRoot, rootFor } from "../../core/clients/own-skill-places";
import { MAIN_CLIENTS } from "../../core/known-clients/all";
import { installedClients } from "../../core/known-clients/choose";
import { requireConsent } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { clientIds, dryRun, field, fileScope, nameList, optionalPath, spellings, toggle } from "../fields";
import { defineOperation } from "../operation";

const selection = z.object({
  clients: nameList('Only these clients. "universal" is .agents/skills.', spellings.get(clientIds)),
  scope: fileScope,
  folder: optionalPath("dir", "Use this skills folder.", "--dest"),
});

const changing = selection.extend({
  overwrite: toggle("Also replace a copy that somebody has edited.", "--force"),
  dryRun,
});

const placing = changing.extend({
  mode: field(z.enum(["copy", "link"]).optional(), "How to place it.", {
    choices: {
      copy: { flags: ["--copy"], help: "Place a copy." },
      link: { flags: ["--link"], help: "Place a link, which follows updates." },
    },
  }),
});

export const listOwnSkill = defineOperation({
  name: "listOwnSkill",
  description: "List the copies of Skilldeck's own skill",
  input: selection,
  changes: false,
  run: (project, input) => ({ copies: copiesIn(project, input) }),
});

/** With no clients: for those installed, in as few folders as they allow. It asks first if that is more than one. */
export const installOwnSkill = defineOperation({
  name: "installOwnSkill",
  description: "Put Skilldeck's own skill into the installed clients",
  input: placing.extend({ every: toggle("Every main client, installed or not.", "--all") }),
  changes: true,
  async run(project, { clients, scope = "global", folder, every, mode = "copy", ...options }, caller) {
    const isNamed = clients.length > 0 && !clients.includes("all");
    const chosen = every ? MAIN_CLIENTS : installedClients(project.host, caller);
    const ids = isNamed ? clients : chosen.filter(({ folders }) => folders).map(({ id }) => id);
    const roots = folder ? [folder] : ids.map((id) => rootFor(project, id, scope, isNamed));
    if (roots.length === 0)
      throw new UserError("no-client", "No client is installed here, so name one.").suggest(
        "installOwnSkill",
        { every: true },
        "Install for All",
      );
    const readers = readersByRoot(project);
    const places = [...new Set(roots)].map((root) => placeIn(root, scope, readers));
    if (places.length > 1 && !isNamed && !every && !options.dryRun) {
      const detail = places.map(({ path }) => path).join("\n");
      await requireConsent(caller, { title: "Put Skilldeck's skill into these folders?", detail, action: "Install" });
    }
    return changeEach(project, places, options, (copy) =>
      copy?.state === "current" && copy.mode === mode ? undefined : mode,
    );
  },
});

/** Each copy stays a copy, and each link a link, unless `mode` says otherwise. */
export const refreshOwnSkill = defineOperation({
  name: "refreshOwnSkill",
  description: "Renew each copy of Skilldeck's own skill",
  input: placing,
  changes: true,
  run: (project, { mode, ...input }) =>
    changeEach(project, copiesIn(project, { ...input, scope: input.scope ?? "global" }), input, (copy) =>
      copy!.state === "current" && copy!.mode === (mode ?? copy!.mode) ? undefined : (mode ?? copy!.mode),
    ),
});

export const uninstallOwnSkill = defineOperation({
  name: "uninstallOwnSkill",
  description: "Remove the copies of Skilldeck's own skill",
  input: changing.extend({ overwrite: toggle("Also delete a copy that somebody has edited.", "--force") }),
  changes: true,
  run: (project, input) =>
    changeEach(project, copiesIn(project, { ...input, scope: input.scope ?? "global" }), input, () => "remove"),
});
