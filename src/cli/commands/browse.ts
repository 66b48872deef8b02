import type { Fetched } from "../../core/browse/fetching";
import { count, formatNumber, oneLine, shorten } from "../../core/system/text";
import {
  addSources,
  type Found,
  listSources,
  previewSkill,
  refreshSources,
  removeSources,
  searchSources,
  type SourceRow,
} from "../../operations/browse/browse";
import type { ResultOf } from "../../operations/operation";
import { defineCommand } from "../command";
import { yes } from "../flags";
import type { Style } from "../style";

const DESCRIPTION_LENGTH = 200;
const LICENSE_LENGTH = 60;

export const commands = [
  defineCommand({
    name: "search",
    operation: searchSources,
    flags: { yes },
    examples: ['search "fill in a PDF form"', "search", "search --source anthropics/skills --top 50"],
    print: (result, style, { input }) => printResults(result, !result.query && !input.source, style),
    exitCode: ({ searched }) => (searched > 0 ? 0 : 1),
  }),
  defineCommand({
    name: "sources list",
    isDefault: true,
    operation: listSources,
    examples: ["sources"],
    print: ({ sources }, style) => [
      ...sources.flatMap((source) => printSource(source, style)),
      ...(sources.length > 0 && sources.every(({ agreed }) => agreed)
        ? []
        : ["To fetch one: skilldeck sources add <source>"]),
    ],
  }),
  defineCommand({
    name: "sources add",
    operation: addSources,
    examples: ["sources add acme/team-skills", "sources add git@example.com:team/skills.git#stable"],
    print: printFetched,
    exitCode: exitCodeFor,
  }),
  defineCommand({
    name: "sources remove",
    operation: removeSources,
    examples: ["sources remove google/skills"],
    print: ({ removed }) => removed.map((address) => `Removed ${address}.`),
  }),
  defineCommand({
    name: "sources refresh",
    operation: refreshSources,
    flags: { yes },
    examples: ["sources refresh"],
    print: printFetched,
    exitCode: exitCodeFor,
  }),
  defineCommand({
    name: "sources show",
    operation: previewSkill,
    examples: ["sources show anthropics/skills pdf"],
    print: (skill, style) => [
      headline(skill, style),
      skill.description,
      style.dim(`About ${formatNumber(skill.tokens.instructions)} tokens to load. Files: ${skill.files.join(", ")}`),
      "",
      skill.instructions.trim(),
    ],
  }),
];

function printResults(result: ResultOf<typeof searchSources>, isSuggesting: boolean, style: Style): string[] {
  const { results, total, fits, searched, sources } = result;
  const among = `${count(searched, "skill")} in ${count(sources.filter(({ fetched_at }) => fetched_at).length, "source")}`;
  const nothing = isSuggesting
    ? `None of ${among} is written for what this project's manifests list. Say what you need, in a few words.`
    : `None of ${among} matches.`;
  const unfetched = sources.filter(({ agreed }) => !agreed);
  return [
    ...(results.length === 0 ? [nothing] : fits ? [] : ["Nothing fits well. These are the nearest:"]),
    ...results.flatMap((found) => [
      headline(found, style),
      `  ${shorten(oneLine(found.description), DESCRIPTION_LENGTH)}`,
      ...(found.because ? [style.dim(`  For ${found.because.name}, in ${found.because.manifest}`)] : []),
    ]),
    ...(results.length > 0 ? [style.dim(`${results.length} of ${count(total, "result")}, from ${among}.`)] : []),
    ...sources.filter(({ problem }) => problem).flatMap((source) => printSource(source, style)),
    ...(unfetched.length > 0
      ? [style.dim(`Not searched: ${count(unfetched.length, "proposed source")}, which "skilldeck sources" lists.`)]
      : []),
  ];
}

function headline({ id, source, license, installed }: Found, style: Style): string {
  const terms = license ? shorten(oneLine(license), LICENSE_LENGTH) : "no licence stated";
  return `${style.bold(id)}  ${style.dim(`${source} · ${terms}`)}${installed ? `  ${style.green("installed")}` : ""}`;
}

function printSource(
  { address, origin, about, skills, fetched_at, problem, notes }: SourceRow,
  style: Style,
): string[] {
  const why = origin === "project" ? "suggested by this project" : about;
  const state = fetched_at
    ? `${count(skills, "skill")}, fetched ${fetched_at.slice(0, 10)}`
    : style.dim(`not fetched${why ? `: ${why}` : ""}`);
  return [
    `${style.bold(address)}  ${state}`,
    ...(problem ? [style.yellow(`  The last fetch failed. ${oneLine(problem)}`)] : []),
    ...notes.map((note) => style.dim(`  ${oneLine(note)}`)),
  ];
}

function printFetched({ fetched }: { fetched: Fetched[] }, style: Style): string[] {
  return fetched.map(({ address, skills, new_skills, problem }) => {
    const kept = skills > 0 ? " Its last copy is still searched." : "";
    if (problem) return style.yellow(`${address} was not fetched.${kept} ${oneLine(problem)}`);
    return `${style.bold(address)}: ${count(skills, "skill")}.${new_skills.length > 0 ? ` New: ${new_skills.join(", ")}.` : ""}`;
  });
}

function exitCodeFor({ fetched }: { fetched: Fetched[] }): number {
  return fetched.some(({ problem }) => problem) ? 1 : 0;
}
