import { basename, dirname, relative, sep } from "node:path";
import { differingFiles } from "../skills/copies";
import { withCopies } from "../skills/namesakes";
import type { Skill } from "../skills/skill";
import { displayPath, isInside } from "../system/paths";
import { formatNumber } from "../system/text";
import type { Forecast } from "./catalog";
import type { Position } from "./off-switch";
import { type ClientView, type Seen, seenCopies } from "./view";

export type Status = "loads" | "cut" | "hidden" | "off" | "shadowed" | "skipped" | "not-found" | "unknown";

/** What puts it right: something that Skilldeck can do, or advice. */
export type Remedy =
  | { action: "enable"; everywhere: boolean }
  | { action: "fit" }
  | { action: "edit"; code: string | undefined; key: string | undefined }
  | { action?: undefined; advice: string };

export interface Explanation<Cure = Remedy> {
  status: Status;
  reason: string;
  remedy?: Cure;
  /** Who set the switch behind this status, if a switch is behind it. */
  setBy?: "user" | "fit";
  /** The copy of the skill that the answer is about. Undefined if the client finds none. */
  seen?: Seen;
}

const HIDING_CAUSES = {
  "disable-model-invocation": "its header sets disable-model-invocation",
  paths: 'the model has yet to touch a file that matches its "paths"',
  "no-description": "it has no description",
  "openai.yaml": "its agents/openai.yaml sets allow_implicit_invocation to false",
};

/** Whether one client loads a skill, and why. Of several copies, it answers for the one that this client reads. */
export function explain(view: ClientView, catalog: Forecast | undefined, skill: Skill): Explanation {
  const [seen] = seenCopies(view, skill);
  if (!seen) {
    const isInRoots = ({ path }: Skill): boolean => view.roots.some((root) => isInside(root.path, path));
    return explainAbsence(view, withCopies(skill).find(isInRoots) ?? skill);
  }
  return { ...explainSeen(view, catalog, skill, seen), seen };
}

function explainSeen(view: ClientView, catalog: Forecast | undefined, skill: Skill, seen: Seen): Explanation {
  const { label } = view.setup.client;
  const { reading, rival, position, hiddenBy, found } = seen;
  const show = shower(view);

  if (reading.outcome === "skipped") {
    const { message, code, key } = reading.fault;
    const remedy: Remedy =
      code === "linked-file"
        ? { advice: "Link the whole folder in place of the file." }
        : { action: "edit", code, key };
    return { status: "skipped", reason: `${label} skips it. ${message}`, remedy };
  }
  const off = explainOff(view, seen);
  if (off) return off;
  if (rival && (rival.isCertain || !areAlike(seen, rival.seen))) {
    const other = `${show(rival.seen.found.path)}, which is also called "${seen.name}"`;
    const remedy = { advice: "Rename or remove one of the two." };
    return rival.isCertain
      ? { status: "shadowed", reason: `${label} takes ${other}.`, remedy }
      : { status: "unknown", reason: `There is no telling whether ${label} takes this or ${other}.`, remedy };
  }
  if (reading.outcome === "unknown") {
    const { message, code, key } = reading.fault;
    const remedy: Remedy | undefined = code?.startsWith("linked-") ? undefined : { action: "edit", code, key };
    return { status: "unknown", reason: `${message} What ${label} makes of that is unconfirmed.`, remedy };
  }
  if (position?.state === "hidden") {
    const reason = `${show(position.file)} lets only you start it, and keeps it from the model.`;
    return { status: "hidden", reason, ...switchBack(position) };
  }
  if (hiddenBy) {
    const reason = `${label} loads it, but does not offer it to the model: ${HIDING_CAUSES[hiddenBy]}.`;
    return {
      status: "hidden",
      reason,
      remedy: hiddenBy === "no-description" ? { advice: "Add a description." } : undefined,
    };
  }
  if (position?.state === "name-only" && position.byFit) {
    const reason = `${label} lists only its name, because a fit made room in the catalog.`;
    return { status: "cut", reason, ...switchBack(position) };
  }
  const loss = catalog?.losses.get(seen);
  if (catalog && loss) {
    const sizes = `${formatNumber(catalog.needed)} ${view.setup.client.catalog!.unit} and has ${formatNumber(catalog.limit!)}`;
    const reason = `${label} loads it, but its catalog needs ${sizes}, so this skill loses ${loss}.`;
    return { status: "cut", reason, remedy: { action: "fit" } };
  }
  if (found.command) return { status: "loads", reason: `${label} counts the command ${show(found.path)} as a skill.` };
  const alias = seen.name === skill.name ? "" : `, as "${seen.name}"`;
  const listing = position?.state === "name-only" ? ` It lists only the name, as ${show(position.file)} says.` : "";
  return { status: "loads", reason: `${label} loads it from ${show(found.root.path)}${alias}.${listing}` };
}

/** Whether the two are copies of one skill with the same files, so that it does not matter which a client takes. */
function areAlike({ skill }: Seen, { skill: other }: Seen): boolean {
  if (!skill || !other) return false;
  const copies = withCopies(skill.shadowedBy ?? skill);
  return copies.includes(skill) && copies.includes(other) && differingFiles(skill, other).length === 0;
}

function switchBack({ scope, byFit }: Position): Pick<Explanation, "remedy" | "setBy"> {
  return { remedy: { action: "enable", everywhere: scope === "global" }, setBy: byFit ? "fit" : "user" };
}

function explainOff(view: ClientView, { offWith, position, found }: Seen): Explanation | undefined {
  const { label, masterSwitch, plugins, settings } = view.setup.client;
  if (offWith === "all skills") {
    const advice = `Set ${masterSwitch!.join(".")} to true in ${label}'s settings.`;
    return { status: "off", reason: `${label}'s settings turn all skills off.`, remedy: { advice }, setBy: "user" };
  }
  if (offWith === "plugin") {
    const { plugin = "" } = found.root;
    return {
      status: "off",
      reason: `Its plugin, ${plugin}, is off.`,
      remedy: { advice: plugins!.howToEnable(plugin) },
      setBy: "user",
    };
  }
  if (position?.state !== "off") return undefined;
  const file = shower(view)(position.file);
  const reason = position.byFit
    ? `A fit switched it off in ${file} to make room in the catalog.`
    : `It is switched off in ${file}.`;
  const caveat = position.scope === "workspace" && settings?.projectCaveat;
  return { status: "off", reason: caveat ? `${reason} ${caveat}` : reason, ...switchBack(position) };
}

function explainAbsence(view: ClientView, skill: Skill): Explanation {
  const { setup, roots } = view;
  const { label, folders, reading } = setup.client;
  if (!folders) return { status: "unknown", reason: `Where ${label} looks for skills is unconfirmed.` };
  const link: Remedy = { action: "enable", everywhere: skill.scope === "global" };
  const absent = (reason: string, remedy: Remedy = link): Explanation => ({ status: "not-found", reason, remedy });

  if (isDistrusted(view, skill) && setup.projectRoots().some((path) => isInside(path, skill.path))) {
    const advice = `Start ${label} in this folder, and trust it when it asks.`;
    return absent(`${label} reads a project's skills only once it trusts the folder.`, { advice });
  }
  const root = roots.find(({ path }) => isInside(path, skill.path));
  if (!root) {
    const place = shower(view)(skill.root.path);
    if (folders.perhaps?.includes(basename(dirname(skill.root.path))))
      return { status: "unknown", reason: `Whether ${label} reads ${place} depends on its settings.`, remedy: link };
    return absent(`${label} does not look in ${place}.`);
  }
  const depth = relative(root.path, skill.path).split(sep).length;
  if (depth <= folders.depth) {
    const advice = "Move the skills that you use least to a folder of their own, and name that in Skilldeck's dirs.";
    const limit = folders.maxFolders ? `after ${formatNumber(folders.maxFolders)} folders` : "before it gets there";
    return absent(`${label} stops searching ${shower(view)(root.path)} ${limit}.`, { advice });
  }
  if (!reading) {
    return { status: "unknown", reason: `Whether ${label} looks into category folders is unconfirmed.`, remedy: link };
  }
  const reach = folders.depth === 1 ? "into category folders" : `more than ${folders.depth} folders deep`;
  return absent(`${label} does not look ${reach}.`);
}

/** Whether the client ignores this skill because it does not trust the project. */
function isDistrusted({ setup }: ClientView, { scope }: Skill): boolean {
  return scope === "workspace" && !setup.trusted && setup.client.trust?.guards === "skills and settings";
}

function shower({ setup: { project, host } }: ClientView): (path: string) => string {
  return (path) => displayPath(path, project.isHome ? undefined : project.folder, host.home);
}
