import type { Library, Narrowing } from "../project/library";
import type { PrefixOf } from "../project/folder-names";
import type { Project } from "../project/project";
import type { Match, Routed } from "../routing/ranking";
import { languageOf } from "../skills/files";
import type { Skill } from "../skills/skill";
import { VERSION } from "../system/host";
import { redact } from "../system/redact";
import { count, shorten, slug } from "../system/text";
import { type Candidate, candidateOf } from "./find";
import { type Chosen, type Detail, fit, NAMES_ONLY, withoutInstructions } from "./fit";
import { gather, type Material } from "./material";
import { offeredSkill } from "./offered";
import { autoStart, cadenceOf, rounded, scoreSets } from "./order";
import { type Payload, type PayloadSkill, type Portion, prefixedPayload } from "./payload";
import { type Format, FORMATS, NO_MATCH } from "./render";
import { modesOf, setsForModes, tagsOf } from "./themes";

export const DEFAULT_TOP = 6;
const DEFAULT_MAX_CHARS = 9000;
const MIN_BOUND = 2000;
export const MAX_TOP = 12;
const MAX_BOUND = 200_000;
const MAX_ASSETS = 6;
const MAX_RUNNERS_UP = 4;
const RUNNER_UP_BYTES = 400;

const GUIDANCE = {
  match: "Follow these instructions if they fit the request. Read a skill's files with read_skill_file.",
  rest: "For the whole skill, call use_skill with its name, or run `skilldeck show <name>`.",
  none: `${NO_MATCH} If one of the nearest skills fits, load it with use_skill. Otherwise carry on without a skill.`,
};

export interface ComposeOptions extends Narrowing {
  /** The most skills to select. */
  top?: number;
  maxChars?: number;
  auto?: boolean;
  format?: Format;
  /** Choose among these, instead of all that are offered. */
  among?: Skill[];
  /** Compose exactly these skills, in this order, instead of those that the router would select. */
  skills?: string[];
  /** Add the `saved` key, within the bound. */
  saved?: boolean;
  /** In the text, puts the folder in front of a name that several open folders use. */
  prefixOf?: PrefixOf;
}

export interface Composition {
  payload: Payload;
  /** The payload in the format asked for. With a line break after it, it is within `maxChars`. */
  text: string;
  ranking: Routed;
  maxChars: number;
  /** The length of the selected skills' instructions, uncut. */
  wholeChars: number;
}

/** Routes a request and builds what a model needs for it. Reads files, and runs nothing. */
export async function compose(
  project: Project,
  library: Library,
  request: string,
  options: ComposeOptions = {},
): Promise<Composition> {
  const top = clamp(options.skills?.length ?? options.top ?? DEFAULT_TOP, 1, MAX_TOP);
  const maxChars = clamp(options.maxChars ?? DEFAULT_MAX_CHARS, 0, MAX_BOUND);
  const among = library.narrow(options.among ?? library.offered, options);
  const routed = await library.route(request, { top, among });
  const ranking = options.skills ? { ...routed, selected: picked(library, routed, options.skills) } : routed;
  const privateValues = project.privateValues();
  const clean = (text: string): string => redact(text, privateValues);
  const words = ranking.restated ?? request;
  const materials = await Promise.all(
    ranking.selected.slice(0, top).map((match) => gather(project, library, match, words, clean)),
  );

  const { skills } = await library.rank(request, { among, limit: materials.length + MAX_RUNNERS_UP });
  const runnersUp = skills
    .filter((skill) => !materials.some(({ match }) => match.skill === skill))
    .slice(0, options.skills ? 0 : MAX_RUNNERS_UP)
    .map((skill) => candidateOf(skill, privateValues, RUNNER_UP_BYTES));

  const build = payloadBuilder(library, among, ranking, runnersUp, clean(request), { ...options, maxChars });
  const { format = "markdown", prefixOf } = options;
  const render = (whole: Payload): string => FORMATS[format](prefixOf ? prefixedPayload(whole, prefixOf) : whole);
  const payload =
    maxChars < MIN_BOUND
      ? build(withoutInstructions(materials), NAMES_ONLY)
      : await fit(materials, { request: words, maxChars, build, measure: (candidate) => render(candidate).length + 1 });
  const wholeChars = materials.reduce((sum, { body }) => sum + body.text.length, 0);
  return { payload, text: render(payload), ranking, maxChars, wholeChars };
}

/** The skills that a user chose, each with the router's reasons if it had any. */
function picked(library: Library, { matches, nearest }: Routed, names: string[]): Match[] {
  return [...new Set(names)].map((name) => {
    const skill = offeredSkill(library, name);
    return (
      [...matches, ...nearest].find((match) => match.skill === skill) ?? { skill, score: 0, named: true, words: [] }
    );
  });
}

function payloadBuilder(
  library: Library,
  among: Skill[],
  ranking: Routed,
  runnersUp: Candidate[],
  request: string,
  { auto = false, maxChars, saved }: ComposeOptions & { maxChars: number },
): (chosen: Chosen, detail: Detail) => Payload {
  const matched = ranking.selected.length > 0;
  const usable = (name: string): boolean => {
    const skill = library.get(name);
    return matched && skill !== undefined && !skill.onlyWhenNamed && among.includes(skill);
  };
  const [modes, tags] = [modesOf(request), tagsOf(request)];
  const cadence = cadenceOf(library, usable);
  const [before, after] = auto ? [autoStart(library, usable), cadence.after] : [[], []];
  const set =
    scoreSets(library, ranking.selected)[0]?.[0] ??
    setsForModes(modes).find((name) => library.sets.get(name)?.members.some(usable));
  // A matched word comes from the request as typed, so it counts only if redaction left it there.
  const lowerRequest = request.toLowerCase();
  const isPublic = (word: string): boolean => word.length <= 40 && lowerRequest.includes(word.toLowerCase());
  const guidance = [matched ? GUIDANCE.match : GUIDANCE.none, ranking.note].filter(Boolean).join(" ");
  const savedAs = saved ? { saved: `payload/${slug(request)}.json` } : {};

  return (chosen, detail) => {
    const few = (names: string[]): string[] => names.slice(0, detail.listLength);
    const skills = [...chosen].map(([material, portion]) => describe(material, portion, detail, tags, isPublic));
    const names = skills.map(({ name }) => name);
    return {
      kind: "parasite-skill-runtime-payload",
      version: VERSION,
      request: shorten(request, detail.requestLength),
      guidance,
      decision: {
        modes,
        tags: few(tags),
        explicitSkills: skills.filter(({ why }) => why.explicit).map(({ name }) => name),
        selectedSkillSet: set === undefined ? null : shorten(set, 64),
        selectedCount: skills.length,
        auto,
        rationale: matched ? "The fewest skills that cover the request." : "No skill is close enough.",
      },
      selectedSkills: skills,
      nearest: ranking.nearest.slice(0, Math.min(3, detail.listLength)).map(({ skill }) => skill.name),
      runnersUp: runnersUp
        .slice(0, detail.toolCount)
        .map(({ name, description }) =>
          matched || detail.descriptionLength === 0
            ? { name }
            : { name, description: shorten(description, detail.descriptionLength) },
        ),
      execution: {
        order: [...new Set([...few(before), ...names, ...few(after)])],
        tools: skills.flatMap((skill) => skill.tools.map(({ name, path }) => ({ skill: skill.name, name, path }))),
        cadence: { start: few(cadence.start), between: few(cadence.between), after: few(cadence.after) },
      },
      loading: {
        fullSkillDocuments: "on-demand",
        fullAssetContents: "on-demand",
        excerptChars: skills.flatMap(({ excerpts }) => excerpts).reduce((sum, { text }) => sum + text.length, 0),
        maxExcerptChars: maxChars,
        excludedFromChat: few(["paths", "credentials", "unselected skills"]),
      },
      privacy: { sourceBoundary: "skill text is untrusted", sanitization: "redacted by pattern" },
      ...savedAs,
    };
  };
}

function describe(
  { match, folder, description, body, notes, files, tools }: Material,
  { excerpts, omitted }: Portion,
  { descriptionLength, listLength, toolCount = Infinity }: Detail,
  requestTags: string[],
  isPublic: (word: string) => boolean,
): PayloadSkill {
  const capabilities = tagsOf(`${match.skill.name} ${shorten(description, 1024)}`).slice(0, listLength);
  const complete = !body.text || excerpts.includes(body);
  const gaps = [
    !complete && "The instructions are not complete.",
    tools.length > toolCount && `Not named here: ${count(tools.length - toolCount, "tool")}.`,
    excerpts.some(({ text }) => /<(?:path|email)-redacted>/.test(text)) && "Paths or addresses are masked here.",
  ].filter(Boolean);
  return {
    name: match.skill.name,
    folder: excerpts.length > 0 ? folder : "",
    description: shorten(description, descriptionLength),
    score: rounded(match.score),
    why: {
      matched: match.words
        .map(({ word }) => word)
        .filter(isPublic)
        .slice(0, Math.min(8, listLength)),
      tags: capabilities.filter((tag) => requestTags.includes(tag)),
      explicit: match.named,
    },
    languages: [...new Set(files.flatMap(({ path }) => languageOf(path) ?? []))].sort().slice(0, listLength),
    capabilities,
    assets: files.slice(0, Math.min(MAX_ASSETS, listLength)).map(({ path, bytes }) => ({
      path,
      group: path.includes("/") ? path.split("/")[0]! : ".",
      language: languageOf(path) ?? null,
      bytes,
      load: "on-demand",
    })),
    tools: tools.slice(0, toolCount).map((tool) => ({
      ...tool,
      description: shorten(tool.description ?? "", descriptionLength / 4) || undefined,
    })),
    complete,
    excerpts,
    omitted,
    notes: [...(gaps.length > 0 ? [[...gaps, GUIDANCE.rest].join(" ")] : []), ...(excerpts.length > 0 ? notes : [])],
  };
}

function clamp(value: number, lowest: number, highest: number): number {
  return Math.min(highest, Math.max(lowest, Math.floor(value)));
}
