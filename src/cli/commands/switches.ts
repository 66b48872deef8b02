import { dirname } from "node:path";
import type { SwitchOutcome } from "../../core/clients/switching";
import { count } from "../../core/system/text";
import { switchInClients } from "../../operations/clients/switches";
import { switchSkills } from "../../operations/skills/skills";
import { defineCommand } from "../command";
import { yes } from "../flags";
import type { Style } from "../style";

const NAMES_SHOWN = 12;
const PLACES_SHOWN = 3;
const OWN_SWITCH_HINT =
  "A client that finds a skill by itself has its own switch: add --client, or connect the client.";

export const commands = [true, false].flatMap((enabled) => {
  const [name, state] = enabled ? ["enable", "on"] : ["disable", "off"];
  const done = (skills: string[], isDryRun: boolean): string =>
    `${isDryRun ? "Would turn" : "Turned"} ${state} ${skills.length > 0 && skills.length <= NAMES_SHOWN ? skills.join(", ") : count(skills.length, "skill")}`;
  return [
    defineCommand({
      name,
      operation: switchSkills,
      fixed: { enabled },
      summary: `Turn skills ${state} in Skilldeck and in the connected clients`,
      flags: { yes },
      examples: [`${name} release-notes`, `${name} release-notes csv-summary --global`],
      print: ({ skills, everywhere, dry_run, notes, clients }, style) => [
        `${done(skills, dry_run)} ${everywhere ? "everywhere" : "in this project"}.`,
        ...notes,
        ...clients
          .filter(({ outcome }) => outcome !== "unchanged")
          .flatMap((outcome) =>
            describe(outcome, `${dry_run ? "Would also switch" : "Also switched"} ${state}`, style),
          ),
        ...(enabled || clients.length > 0 ? [] : [style.dim(OWN_SWITCH_HINT)]),
      ],
      exitCode: ({ clients }) => Number(clients.some(({ outcome }) => outcome === "failed")),
    }),
    defineCommand({
      name,
      mode: "--client",
      operation: switchInClients,
      fixed: { enabled },
      summary: `Turn skills ${state} with a client's own switch`,
      flags: { yes },
      examples: [`${name} release-notes --client codex`, `${name} --all --client claude-code`],
      print: ({ skills, dry_run, clients }, style) =>
        clients.flatMap((outcome) => describe(outcome, done(skills, dry_run), style)),
      // With `all`, a client that has no switch is no failure.
      exitCode: ({ clients }, { input }) =>
        Number(
          clients.some(
            ({ outcome }) => outcome === "failed" || (outcome === "unsupported" && !input.clients.includes("all")),
          ),
        ),
    }),
  ];
});

function describe({ label, outcome, changes, notes }: SwitchOutcome, done: string, style: Style): string[] {
  const places = describeChanges(changes, style);
  const headlines = {
    changed: `${done} in ${label} (${places}).`,
    unchanged: `${label}: nothing to change.`,
    unsupported: `${label}: ${style.yellow(places ? `only partly switched (${places}).` : "not switched.")}`,
    failed: `${label}: ${style.red(places ? `partly failed (${places}).` : "failed.")}`,
  };
  return [headlines[outcome], ...notes.map((note) => `  ${note}`)];
}

function describeChanges(changes: SwitchOutcome["changes"], style: Style): string {
  const wordings = {
    link: [(path: string) => `link ${path}`, (total: number) => `${count(total, "link")} in`],
    unlink: [(path: string) => `removed the link ${path}`, (total: number) => `removed ${count(total, "link")} from`],
    header: [(path: string) => path, (total: number) => `${count(total, "file")}, such as the one in`],
    settings: [(path: string) => path, (total: number) => `${count(total, "file")}, such as the one in`],
  } as const;
  const places = Object.entries(wordings).flatMap(([wanted, [one, many]]) => {
    const paths = changes.filter(({ kind }) => kind === wanted).map(({ path }) => path);
    return paths.length > PLACES_SHOWN
      ? `${many(paths.length)} ${style.path(dirname(paths[0]!))}`
      : paths.map(style.path).map(one);
  });
  const isReleased = changes.some(({ kind }) => kind === "release");
  return [...places, ...(isReleased ? ["no longer part of a fit"] : [])].join(", ");
}
