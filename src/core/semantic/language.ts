import { isForeign, wordsIn } from "../routing/terms";

const SAMPLE_LENGTH = 600;
const SAMPLED_SKILLS = 25;

/** Japanese comes before Chinese, whose characters it shares. */
const SCRIPTS = {
  Japanese: /[\u3040-\u30ff]/g,
  Chinese: /[\u3400-\u9fff]/g,
  Korean: /[\uac00-\ud7af]/g,
  "another script": /[\u0370-\u1dff]/g,
};

/** As fine as scripts and the commonest words can tell. */
export type Language = keyof typeof SCRIPTS | "English" | "another Latin";

/** Undefined where the text gives nothing away, as a few keywords do. */
export function languageOf(text: string): Language | undefined {
  const sample = text.slice(0, SAMPLE_LENGTH);
  for (const [language, letters] of Object.entries(SCRIPTS)) {
    if ((sample.match(letters)?.length ?? 0) >= Math.max(2, sample.length / 10)) return language as Language;
  }
  const words = wordsIn(sample);
  const foreign = isForeign(words);
  const accented = words.filter(({ typed }) => /[\u00c0-\u024f]/.test(typed)).length;
  if (foreign ?? accented > 0) return "another Latin";
  if (foreign === undefined) return undefined;
  // Polish "to" and Portuguese "do" pass for English.
  return accented > 1 && accented >= words.filter(({ englishStop }) => englishStop).length
    ? "another Latin"
    : "English";
}

/** The language of most of the descriptions. */
export function libraryLanguage(skills: readonly { description: string }[]): Language | undefined {
  const counts = new Map<Language, number>();
  for (let at = 0; at < skills.length; at += Math.ceil(skills.length / SAMPLED_SKILLS)) {
    const language = languageOf(skills[at]!.description);
    if (language) counts.set(language, (counts.get(language) ?? 0) + 1);
  }
  return [...counts].sort((left, right) => right[1] - left[1])[0]?.[0];
}

/** What to say about a miss, if the request and the skills seem to be in different languages. */
export function languageGapNote(request: string, skills: readonly { description: string }[]): string | undefined {
  const asked = languageOf(request);
  const written = asked && libraryLanguage(skills);
  if (!written || written === asked) return undefined;
  const target = written.startsWith("another") ? "the language of their descriptions" : written;
  return `The request seems to be in another language than the skills. Restate it in ${target} and try again.`;
}
