import type { SwitchOutcome } from "../../operations/client-switches";
import { switchSkills } from "../../operations/skills";
import { defineCommand } from "../command";
import { dryRun, list, toggle, yes } from "../flags";
import type { Style } from "../style";

const CHANGES = { settings: "", header: "", link: "link ", unlink: "no more link " };

export const commands = [true, false].map((enabled) => {
  const [name, state] = enabled ? ["enable", "on"] : ["disable", "off"];
  return defineCommand({
    name,
    arguments: "<skill...>",
    summary: `Turn skills ${state} in Skilldeck, or in a client`,
    flags: {
      global: toggle("in every project", "-g"),
      client: list("id", "use this client's own switch instead; all is every installed one", "--clients"),
      dryRun,
      yes,
    },
    examples: [
      `${name} release-notes`,
      `${name} release-notes csv-summary --global`,
      `${name} release-notes --client codex`,
    ],
    async run({ project, words, flags, caller }) {
      const input = { names: words, enabled, everywhere: flags.global, dryRun: flags.dryRun };
      if (!flags.client) return { ...(await switchSkills(project, input, caller)), clients: undefined };
      const { switchInClients } = await import("../../operations/client-switches");
      return switchInClients(project, { ...input, clients: flags.client }, caller);
    },
    print({ skills, everywhere, dry_run, clients }, style) {
      const done = `${dry_run ? "Would turn" : "Turned"} ${state} ${skills.join(", ")}`;
      if (clients) return clients.flatMap((outcome) => describe(outcome, done, style));
      const caveat = "A client that finds a skill by itself has its own switch: add --client.";
      return [`${done} ${everywhere ? "everywhere" : "in this project"}.`, ...(enabled ? [] : [style.dim(caveat)])];
    },
    // With `all`, a client that has no switch is no failure.
    exitCode: ({ clients = [] }, { flags }) =>
      Number(
        clients.some(
          ({ outcome }) => outcome === "failed" || (outcome === "unsupported" && !flags.client?.includes("all")),
        ),
      ),
  });
});

function describe({ label, outcome, changes, notes }: SwitchOutcome, done: string, style: Style): string[] {
  const places = changes.map(({ kind, path }) => CHANGES[kind] + style.path(path)).join(", ");
  const headlines = {
    changed: `${done} in ${label} (${places}).`,
    unchanged: `${label}: nothing to change.`,
    unsupported: `${label}: ${style.yellow(places ? `only partly switched (${places}).` : "not switched.")}`,
    failed: `${label}: ${style.red("failed.")}`,
  };
  return [headlines[outcome], ...notes.map((note) => `  ${note}`)];
}
