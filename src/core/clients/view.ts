import { existsSync } from "node:fs";
import { basename, join, sep } from "node:path";
import type { Client, ReadingRules } from "../known-clients/client";
import { textOrNothing } from "../skills/files";
import { qualify, withCopies } from "../skills/namesakes";
import type { Skill, SkillRoot, SkillSummary } from "../skills/skill";
import { realPath } from "../system/paths";
import { type Position, switchReader } from "./off-switch";
import { type Readable, readAs, type Reading, rulesOf } from "./reading";
import type { ClientSearch, Found } from "./search";
import type { ClientSetup } from "./setup";

/** A skill as one client has it. */
export interface Seen {
  found: Found;
  /** Undefined for what only the client finds, such as a command file or one of its own skills. */
  skill: Skill | undefined;
  /** Its header as Skilldeck reads it. */
  summary: SkillSummary;
  /** As the client knows it. */
  name: string;
  description: string;
  /** The real path of its SKILL.md. */
  file: string;
  reading: Reading;
  /** Where its switch stands, if anything has set it. */
  position: Position | undefined;
  /** What else turns it off. */
  offWith: "plugin" | "all skills" | undefined;
  /** What keeps it from the model although it loads. */
  hiddenBy: NonNullable<ReadingRules["hides"]>[number] | undefined;
  /** The skill of the same name that the client takes, or may take, in its place. */
  rival: { seen: Seen; isCertain: boolean } | undefined;
}

export interface ClientView {
  setup: ClientSetup;
  roots: SkillRoot[];
  /** By real folder, in the client's order of precedence. */
  skills: Map<string, Seen>;
  /** For a skill that Skilldeck serves, the skills that it shadows there and that this client finds. */
  shadowed: Map<Skill, Seen[]>;
}

export interface Opened extends Readable {
  summary: SkillSummary;
}

/** Gives the header of a skill that a client has found. `file` is the real path of its SKILL.md. */
export type Opener = (found: Found, file: string) => Opened;

/** Stands in for a header with what the index holds, which is enough to know a skill's name and its worst faults. */
export function openedFromIndex(folder: string, skill: Skill | undefined): Opened {
  const summary = skill ?? {
    name: basename(folder),
    description: "",
    onlyWhenNamed: false,
    refused: false,
    problems: [],
  };
  const values = { name: skill?.bareName ?? summary.name, description: summary.description };
  return { summary, header: { valuesFor: () => values }, recovered: values, problems: summary.problems };
}

/** Applies one client's rules to the skills in its folders. `known` has the library's skills by real folder. */
export function viewOf(setup: ClientSetup, search: ClientSearch, known: Map<string, Skill>, open: Opener): ClientView {
  const { client, host } = setup;
  const bundled = client.catalog?.bundled?.folder(host);
  const roots = [...setup.roots(), ...(bundled ? [{ path: bundled, scope: "global" as const }] : [])];
  const positionOf = switchReader(setup);
  const skills = new Map<string, Seen>();
  const shadowed = new Map<Skill, Seen[]>();
  for (const found of client.folders ? search.find(roots, client.folders) : []) {
    const seen = see(setup, found, known.get(found.realPath), positionOf, open);
    skills.set(found.realPath, seen);
    const served = seen.skill?.shadowedBy;
    if (served) shadowed.set(served, [...(shadowed.get(served) ?? []), seen]);
  }
  settleClashes(client, [...skills.values()]);
  return { setup, roots, skills, shadowed };
}

/**
 * The copies of a skill that a client finds, with the one that its model is most likely to get first. If it finds none,
 * then the other skills of that name, because to the client's user they are what the name means.
 */
export function seenCopies(view: ClientView, skill: Skill): Seen[] {
  const copies = withCopies(skill).flatMap(({ realPath }) => view.skills.get(realPath) ?? []);
  const rank = (seen: Seen): number =>
    isOffered(seen) ? 0 : seen.rival?.isCertain ? 3 : seen.reading.outcome === "skipped" ? 2 : 1;
  return (copies.length > 0 ? copies : (view.shadowed.get(skill) ?? [])).toSorted(
    (left, right) => rank(left) - rank(right),
  );
}

/** What a client calls a skill, given the name in its header, if any, and the name of its folder. */
export function nameIn(client: Client, declared: string, folderName: string, root: SkillRoot): string {
  const { knownBy, hyphenates } = rulesOf(client);
  const plain = knownBy === "name" && declared ? declared : folderName;
  return qualify(hyphenates ? plain.replace(hyphenates, "-") : plain, root);
}

export function isOff({ position, offWith }: Seen): boolean {
  return position?.state === "off" || offWith !== undefined;
}

/** Whether the model hears of it, room permitting. */
export function isOffered(seen: Seen): boolean {
  const { reading, position, hiddenBy, rival } = seen;
  return (
    reading.outcome !== "skipped" && !isOff(seen) && !rival?.isCertain && !hiddenBy && position?.state !== "hidden"
  );
}

function see(
  setup: ClientSetup,
  found: Found,
  skill: Skill | undefined,
  positionOf: ReturnType<typeof switchReader>,
  open: Opener,
): Seen {
  const { client, setting, host } = setup;
  const rules = rulesOf(client);
  const file = fileOf(found);
  const { summary, ...readable } = open(found, file);
  const problems = [...linkProblems(found), ...readable.problems];
  const miscased = found.command ? undefined : problems.find(({ code }) => code === "file-name-case");
  const reading: Reading = miscased
    ? { outcome: host.platform === "linux" ? "skipped" : "unknown", fault: miscased, values: readable.recovered }
    : readAs(rules, { ...readable, problems });

  const { values } = reading;
  const { plugin } = found.root;
  const declared = typeof values.name === "string" ? values.name.trim() : values.name ? summary.name : "";
  const name = found.command ?? nameIn(client, declared, basename(found.path), found.root);
  const offInHeader = client.offSwitch?.shape === "header" && (values.disabled === true || values.enabled === false);
  const position = plugin && !client.plugins?.switchable ? undefined : positionOf({ name, file });
  const allOff = client.masterSwitch && setting(...client.masterSwitch) === false;
  return {
    found,
    skill,
    summary,
    name,
    description: typeof values.description === "string" ? values.description.trim() : summary.description,
    file,
    reading,
    position: offInHeader ? { state: "off", file, scope: found.root.scope, byFit: false } : position,
    offWith: allOff ? "all skills" : plugin && !client.plugins?.isOn(plugin, setting) ? "plugin" : undefined,
    hiddenBy: rules.hides?.find((cause) => {
      if (cause === "openai.yaml") return found.subfolders.includes("agents") && forbidsImplicitUse(found.realPath);
      if (cause === "paths") return Boolean(values.paths);
      return cause === "no-description" ? values.description === undefined : summary.onlyWhenNamed;
    }),
    rival: undefined,
  };
}

function fileOf({ command, realPath: real, fileName, fileIsLink }: Found): string {
  if (command) return real;
  return fileIsLink ? realPath(join(real, fileName)) : real + sep + fileName;
}

function settleClashes({ folders }: Client, skills: Seen[]): void {
  if (folders?.clash === "both") return;
  const winners = new Map<string, Seen>();
  for (const seen of skills.filter(({ reading }) => reading.outcome !== "skipped")) {
    const winner = winners.get(seen.name);
    if (!winner) winners.set(seen.name, seen);
    else {
      const isCertain = folders?.clash !== "unknown" && winner.found.root !== seen.found.root;
      seen.rival = { seen: winner, isCertain };
      if (!isCertain) winner.rival = { seen, isCertain };
    }
  }
}

function linkProblems({ fileIsLink, linked }: Found): Readable["problems"] {
  const severity = "warning" as const;
  return [
    ...(fileIsLink ? [{ code: "linked-file", severity, message: "Its SKILL.md is a link." }] : []),
    ...(linked ? [{ code: "linked-folder", severity, message: "Its folder is a link." }] : []),
  ];
}

export function forbidsImplicitUse(skillFolder: string): boolean {
  const file = join(skillFolder, "agents", "openai.yaml");
  return existsSync(file) && /^[^#\n]*\ballow_implicit_invocation: *false\b/m.test(textOrNothing(file));
}
