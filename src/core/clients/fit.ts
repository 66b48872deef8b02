/** The record of fits. A fit makes room in a client's catalog by moving skills out of it, which Skilldeck then offers. */
import { join } from "node:path";
import * as z from "zod";
import { findClient } from "../known-clients/choose";
import type { Client } from "../known-clients/client";
import type { Project } from "../project/project";
import { type Difference, differenceSchema, revert } from "../settings/differences";
import { editSettings } from "../settings/file";
import { valueAt } from "../settings/values";
import { type Host, type Scope, stateFolder } from "../system/host";
import { StoredFile } from "../system/stored";
import { connectionsFile } from "./connections";

const fitSchema = z.object({
  client: z.string(),
  /** Null if it holds for every project. */
  project: z.string().nullable(),
  skills: z.array(z.string()),
  /** What it changes in each settings file. This is recorded first, so a file may never have been changed. */
  files: z.record(z.string(), z.array(differenceSchema)),
});
const schema = z.object({ fits: z.array(fitSchema).default(() => []) });

export type Fit = z.output<typeof fitSchema>;

/** Each fit that has not been undone, oldest first. */
export function fitsFile(host: Host): StoredFile<typeof schema> {
  return new StoredFile(join(stateFolder(host), "fits.json"), 1, schema);
}

/**
 * Tells whether a fit wrote a switch, as opposed to the user. `subjects` are the ways in which a switch can refer to
 * the skill: by the client's name for it, and by the path of its SKILL.md.
 */
export type FitReader = (settingsFile: string, subjects: string[], state: string) => boolean;

export function fitReader(host: Host, { id, offSwitch }: Client): FitReader {
  const nameOnly = offSwitch?.shape === "states" ? offSwitch.nameOnly : undefined;
  const written = new Set<string>();
  for (const fit of fitsFile(host).read().fits) {
    for (const [file, made] of fit.client === id ? Object.entries(fit.files) : []) {
      for (const { keys, now, appended } of made) {
        if (typeof now === "string")
          written.add([file, keys.at(-1), now === nameOnly ? "name-only" : "off"].join("\n"));
        for (const item of appended ?? []) written.add([file, subjectOf(item), "off"].join("\n"));
      }
    }
  }
  return (file, subjects, state) => subjects.some((subject) => written.has([file, subject, state].join("\n")));
}

/**
 * Takes skills out of a client's fits, because the user has now set their switches by hand. An undo then leaves them
 * as they are. `subjects` are as for a `FitReader`, with Skilldeck's names for the skills too.
 */
export async function releaseFromFits(
  project: Project,
  client: string,
  scope: Scope,
  subjects: string[],
): Promise<void> {
  const released = new Set<unknown>(subjects);
  const without = (difference: Difference): Difference[] => {
    const { keys, now, appended } = difference;
    if (appended) return [{ ...difference, appended: appended.filter((item) => !released.has(subjectOf(item))) }];
    return typeof now !== "object" && released.has(keys.at(-1)) ? [] : [difference];
  };
  await fitsFile(project.host).update(({ fits }) => {
    for (const fit of fits) {
      const isCovered = fit.project === null ? scope === "global" : fit.project === project.folder;
      if (fit.client !== client || !isCovered) continue;
      fit.skills = fit.skills.filter((name) => !released.has(name));
      for (const [file, made] of Object.entries(fit.files)) fit.files[file] = made.flatMap(without);
    }
  });
}

/** Takes back, newest first, the fits that `applies` picks. Returns them. */
export async function undoFits(project: Project, applies: (fit: Fit) => boolean, dryRun: boolean): Promise<Fit[]> {
  const undo = async (value: { fits: Fit[] }): Promise<Fit[]> => {
    const undone = value.fits.filter(applies).reverse();
    for (const fit of undone) {
      // A client that was connected after the fit relies on the MCP server that the fit registered, and takes it over.
      const connections = connectionsFile(project.host);
      const serverKey = connections.read().clients[fit.client] && findClient(fit.client).mcp?.key;
      const isServer = ({ keys }: Difference): boolean => keys[0] === serverKey;
      for (const [file, made] of Object.entries(fit.files)) {
        if (made.some(isServer) && !dryRun)
          await connections.update(({ clients }) => void (clients[fit.client]!.addedServer = true));
        const unneeded = made.filter((difference) => !isServer(difference));
        await editSettings(project, file, (settings) => revert(settings, unneeded), dryRun);
      }
    }
    value.fits = value.fits.filter((fit) => !applies(fit));
    return undone;
  };
  const store = fitsFile(project.host);
  const preview = store.read();
  return dryRun || !preview.fits.some(applies) ? undo(preview) : store.update(undo);
}

/** The skill that an item in a client's list of switches is about: its name, or the path of its SKILL.md. */
function subjectOf(item: unknown): unknown {
  return valueAt(item, ["path"]) ?? item;
}
