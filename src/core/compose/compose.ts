import type { Library, Narrowing, Routed } from "../library";
import type { Project } from "../project";
import { languageOf } from "../skills/files";
import type { Skill } from "../skills/skill";
import { VERSION } from "../system/host";
import { redact } from "../system/redact";
import { shorten, slug } from "../system/text";
import { type Chosen, type Detail, fit, NAMES_ONLY } from "./fit";
import { gather, type Material } from "./material";
import { autoStart, cadenceOf, rounded, scoreSets } from "./order";
import type { Excerpt, Payload, PayloadSkill } from "./payload";
import { type Format, FORMATS } from "./render";
import { modesOf, setsForModes, tagsOf } from "./themes";

export const DEFAULT_TOP = 6;
export const DEFAULT_MAX_CHARS = 9000;
export const MIN_BOUND = 2000;
const MAX_TOP = 12;
const MAX_BOUND = 200_000;
const MAX_ASSETS = 6;

const GUIDANCE = {
  match:
    "Follow these instructions if they fit the request. For the rest of a skill call use_skill (or run `skilldeck show <name>`), and for a file read_skill_file.",
  none: "No installed skill matches this request. Say so, and ask the user how to go on.",
};

export interface ComposeOptions extends Narrowing {
  /** The most skills to select. */
  top?: number;
  maxChars?: number;
  auto?: boolean;
  format?: Format;
  /** Choose among these, instead of all that are offered. */
  among?: Skill[];
  /** Add the `saved` key, within the bound. */
  saved?: boolean;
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
  const top = clamp(options.top ?? DEFAULT_TOP, 1, MAX_TOP);
  const maxChars = clamp(options.maxChars ?? DEFAULT_MAX_CHARS, 0, MAX_BOUND);
  const among = library.narrow(options.among ?? library.offered, options);
  const ranking = await library.route(request, { top, among });
  const privateValues = project.privateValues();
  const clean = (text: string): string => redact(text, privateValues);
  const words = ranking.restated ?? request;
  const materials = await Promise.all(
    ranking.selected.slice(0, top).map((match) => gather(project, library, match, words, clean)),
  );

  const build = payloadBuilder(library, among, ranking, clean(request), { ...options, maxChars });
  const render = FORMATS[options.format ?? "markdown"];
  const payload =
    maxChars < MIN_BOUND
      ? build(new Map(materials.map((material) => [material, []])), NAMES_ONLY)
      : await fit(materials, { request: words, maxChars, build, measure: (candidate) => render(candidate).length + 1 });
  const wholeChars = materials.reduce((sum, { body }) => sum + body.text.length, 0);
  return { payload, text: render(payload), ranking, maxChars, wholeChars };
}

function payloadBuilder(
  library: Library,
  among: Skill[],
  ranking: Routed,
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
    const skills = [...chosen].map(([material, excerpts]) => describe(material, excerpts, detail, tags, isPublic));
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
  { match, description, body, files, tools }: Material,
  excerpts: Excerpt[],
  { descriptionLength, listLength }: Detail,
  requestTags: string[],
  isPublic: (word: string) => boolean,
): PayloadSkill {
  const capabilities = tagsOf(`${match.skill.name} ${shorten(description, 1024)}`).slice(0, listLength);
  return {
    name: match.skill.name,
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
    tools: tools.slice(0, listLength).map((tool) => ({
      ...tool,
      description: tool.description && shorten(tool.description, descriptionLength / 4),
    })),
    complete: !body.text || excerpts.includes(body),
    excerpts,
  };
}

function clamp(value: number, lowest: number, highest: number): number {
  return Math.min(highest, Math.max(lowest, Math.floor(value)));
}
