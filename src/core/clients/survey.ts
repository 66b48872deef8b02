import { basename, join, sep } from "node:path";
import type { Library } from "../library";
import type { Project } from "../project";
import { MAX_SKILL_BYTES, openSkill } from "../skills/read";
import type { Skill, SkillRoot, SkillSummary } from "../skills/skill";
import { readTextIfPresent } from "../system/disk";
import { realPath } from "../system/paths";
import { Pace } from "../system/progress";
import type { Client, ReadingRules } from "./client";
import { ClientHeader } from "./header";
import { type Position, switchReader } from "./off-switch";
import { type Readable, readAs, type Reading, rulesOf } from "./reading";
import { ClientSearch, type Found } from "./search";
import { ClientSetup } from "./setup";

/** A skill as one client has it. */
export interface Seen {
  found: Found;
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
}

interface Opened extends Readable {
  summary: SkillSummary;
}

/** Opening 10,000 files takes a second, so a project that stays open hands those that are unchanged to its next survey. */
const openedByProject = new WeakMap<Project, Map<string, Opened>>();

/** What the clients make of a project's skills at one moment. */
export class Survey {
  private readonly search: ClientSearch;
  private readonly known: Map<string, Skill>;
  private readonly opened = new Map<string, Opened>();
  private readonly openedBefore: Map<string, Opened> | undefined;
  private readonly pace = new Pace();

  constructor(
    readonly project: Project,
    readonly library: Library,
  ) {
    this.search = new ClientSearch(library.plan);
    this.known = new Map(library.skills.map((skill) => [skill.realPath, skill]));
    this.openedBefore = openedByProject.get(project);
  }

  async view(client: Client): Promise<ClientView> {
    const setup = new ClientSetup(client, this.project);
    const bundled = client.catalog?.bundled?.folder(setup.host);
    const roots = [...setup.roots(), ...(bundled ? [{ path: bundled, scope: "global" as const }] : [])];
    const positionOf = switchReader(setup);
    const skills = new Map<string, Seen>();
    for (const found of client.folders ? await this.search.find(roots, client.folders) : []) {
      if (this.pace.due()) await this.pace.rest();
      skills.set(found.realPath, this.see(setup, found, positionOf));
    }
    if (this.opened.size > 0) openedByProject.set(this.project, this.opened);
    await this.pace.rest();
    settleClashes(client, [...skills.values()]);
    await this.pace.rest();
    return { setup, roots, skills };
  }

  private see(setup: ClientSetup, found: Found, positionOf: ReturnType<typeof switchReader>): Seen {
    const { client, setting, host } = setup;
    const rules = rulesOf(client);
    const file = found.fileIsLink
      ? realPath(join(found.realPath, found.fileName))
      : found.realPath + sep + found.fileName;
    const { summary, ...readable } = this.open(found, file);
    const problems = [...linkProblems(found), ...readable.problems];
    const miscased = problems.find(({ code }) => code === "file-name-case");
    const reading: Reading = miscased
      ? { outcome: host.platform === "linux" ? "skipped" : "unknown", fault: miscased, values: readable.recovered }
      : readAs(rules, { ...readable, problems });

    const { values } = reading;
    const { plugin } = found.root;
    const declared = typeof values.name === "string" ? values.name.trim() : values.name ? summary.name : "";
    const plain = rules.knownBy === "name" && declared ? declared : basename(found.path);
    const name = `${plugin ? `${plugin.split("@")[0]}:` : ""}${rules.hyphenates ? plain.replace(rules.hyphenates, "-") : plain}`;
    const offInHeader = client.offSwitch?.shape === "header" && (values.disabled === true || values.enabled === false);
    const position = plugin && !client.plugins?.switchable ? undefined : positionOf({ name, file });
    const allOff = client.masterSwitch && setting(...client.masterSwitch) === false;
    return {
      found,
      name,
      description: typeof values.description === "string" ? values.description.trim() : summary.description,
      file,
      reading,
      position: offInHeader ? { state: "off", file, scope: found.root.scope } : position,
      offWith: allOff ? "all skills" : plugin && !client.plugins?.isOn(plugin, setting) ? "plugin" : undefined,
      hiddenBy: rules.hides?.find((cause) => {
        if (cause === "openai.yaml") return found.subfolders.includes("agents") && forbidsImplicitUse(found.realPath);
        if (cause === "paths") return Boolean(values.paths);
        return cause === "no-description" ? values.description === undefined : summary.onlyWhenNamed;
      }),
      rival: undefined,
    };
  }

  private open(found: Found, file: string): Opened {
    const skill = this.known.get(found.realPath);
    const key = `${found.realPath}\n${skill?.stamp}`;
    const opened = this.opened.get(key) ?? (skill && this.openedBefore?.get(key)) ?? openForClients(found, file, skill);
    this.opened.set(key, opened);
    return opened;
  }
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

function openForClients({ realPath, fileName }: Found, file: string, skill: Skill | undefined): Opened {
  const place = { file: join(realPath, fileName), realPath };
  const summary = skill ?? openSkill(place);
  const header = new ClientHeader(summary.refused ? "" : textOrNothing(file));
  const isPlain = summary.problems.every(({ severity }) => severity !== "error");
  const recovered = (isPlain ? header.values : undefined) ?? openSkill(place).header;
  return { summary, header, recovered, problems: summary.problems };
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

function forbidsImplicitUse(skillFolder: string): boolean {
  return /^[^#\n]*\ballow_implicit_invocation: *false\b/m.test(
    textOrNothing(join(skillFolder, "agents", "openai.yaml")),
  );
}

function textOrNothing(file: string): string {
  try {
    return readTextIfPresent(file, MAX_SKILL_BYTES) ?? "";
  } catch {
    return "";
  }
}
