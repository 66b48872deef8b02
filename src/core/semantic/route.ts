import type { Routed } from "../routing/ranking";
import { isCommonWord } from "../routing/rarity";
import type { Search } from "../routing/search";
import type { SearchOptions, SkillIndex } from "../routing/skill-index";
import { wordsIn } from "../routing/terms";
import type { Skill } from "../skills/skill";
import { count, oneLine, shorten } from "../system/text";
import { buildInBackground } from "./background";
import { blend } from "./blend";
import { languageOf, libraryLanguage } from "./language";
import { inspectModel } from "./model";
import { contentWords, replaceContentWords } from "./words";
import { meaningFiles, sharedWorker } from "./worker-client";

/** A request waits while this many new or edited skills are embedded. More than that go to the background. */
const MAX_AWAITED_SKILLS = 10;
/** These bound the time of one request. */
const MAX_COMPARED_LENGTH = 400;
const MAX_TRANSLATED_WORDS = 24;
const MAX_SUMMARY_LENGTH = 1100;

/** The text that stands for a skill. Its body adds nothing here, since word routing has read it. */
export function summaryText({ name, description }: Skill): string {
  return shorten(`${name.replaceAll("-", " ")}: ${description}`, MAX_SUMMARY_LENGTH);
}

/** Never fails: where the model cannot answer, the words do, and the note says why. */
export async function routeByMeaning(
  index: SkillIndex,
  request: string,
  among: Skill[],
  top: number,
  options?: SearchOptions,
): Promise<Routed> {
  const typed = index.search(request, among, options);
  const byWords = (note?: string): Routed => ({ ...typed.conclude(top), mode: "words", note });
  if (among.length === 0 || !/\p{L}/u.test(request) || typed.best(1)[0]?.named) return byWords();
  try {
    const { model, condition } = await inspectModel(index.host);
    if (condition !== "sound") {
      return byWords(
        `Routed by words only: the model is ${condition}. Turn routing by meaning on again to restore it.`,
      );
    }
    const files = meaningFiles(index, model);
    const worker = sharedWorker(index.host, files);
    const summaries = among.map(summaryText);
    const unlearned = await worker.call("unlearned", summaries);
    if (unlearned.length > MAX_AWAITED_SKILLS) {
      await buildInBackground(index.host, { files, summaries: unlearned });
      const skills = count(unlearned.length, "skill");
      return byWords(`Routed by words only: the vectors of ${skills} are not ready, and are built in the background.`);
    }
    for (const summary of unlearned) await worker.call("learn", summary);

    const start = shorten(request.trim(), MAX_COMPARED_LENGTH);
    const comparison = await worker.call("compare", start, wordsToTranslate(start, typed, among), summaries);
    const restated = restate(request, comparison.translations);
    const similarities = new Map(among.map((skill, position) => [skill, comparison.similarities[position]!]));
    const evidence = { typed, restated: restated ? index.search(restated, among, options) : undefined, similarities };
    return { ...blend(evidence, top), mode: "meaning", restated };
  } catch {
    return byWords(
      "Routed by words only: the model could not run. Turn routing by meaning on again to repair it or to learn why.",
    );
  }
}

/** The words that none of the nearest skills knows, unless both sides speak English. */
function wordsToTranslate(request: string, typed: Search, among: Skill[]): string[] {
  const soundsEnglish = (): boolean =>
    wordsIn(request).every(({ stem, englishStop }) => englishStop || isCommonWord(stem));
  const language = languageOf(request);
  if (libraryLanguage(among) === "English" && (language ? language === "English" : soundsEnglish())) return [];
  const known = new Set(typed.best(10).flatMap(({ words }) => words.map(({ word }) => word.toLowerCase())));
  return contentWords(request)
    .filter((word) => !known.has(word))
    .slice(0, MAX_TRANSLATED_WORDS);
}

function restate(request: string, translations: Map<string, string>): string | undefined {
  if (translations.size === 0) return undefined;
  return oneLine(replaceContentWords(request, (word) => translations.get(word.toLowerCase()) ?? word));
}
