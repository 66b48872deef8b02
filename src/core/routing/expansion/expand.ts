import { stemOf, type Word, wordsIn } from "../terms";
import { ERROR_TEXTS, EXTENSIONS } from "./signals";
import { SYNONYMS } from "./synonyms";

/** Words that the request does not have but probably means, about one subject. */
export interface Expansion {
  /** Each phrase, file extension or error text in the request that suggested them. */
  phrases: string[];
  words: Word[];
  /** Error text has one meaning, while an everyday word may have several. */
  isFromError: boolean;
}

const LONGEST_PHRASE = 3;
/** These bound the time that a long request takes. */
const CHARACTERS_FROM_EACH_END = 1500;
const MAX_EXPANSIONS = 12;

type Table = Map<string, string[]>;
let tables: { synonyms: Table; extensions: Table } | undefined;

/** Query expansion: what general knowledge of developers' language adds to a request. */
export function expand(request: string): Expansion[] {
  tables ??= { synonyms: parseTable(SYNONYMS), extensions: parseTable(EXTENSIONS) };
  const text =
    request.length > 2 * CHARACTERS_FROM_EACH_END
      ? `${request.slice(0, CHARACTERS_FROM_EACH_END)}\n${request.slice(-CHARACTERS_FROM_EACH_END)}`
      : request;
  // Keyed by the related words, so that a subject counts once however many phrases suggest it.
  const found = new Map<string, Set<string>>();
  function suggest(related: string, typed: string): void {
    found.set(related, (found.get(related) ?? new Set<string>()).add(typed));
  }
  for (const [pattern, related] of ERROR_TEXTS) {
    const typed = pattern.exec(text)?.[0];
    if (typed) suggest(related, typed.trim());
  }
  const fromErrors = found.size;
  const lower = text.toLowerCase();
  for (const { 0: typed, 1: extension } of lower.matchAll(/\.([a-z][a-z\d]*)\b(?!\()/g)) {
    for (const related of tables.extensions.get(extension!) ?? []) suggest(related, typed);
  }
  for (const { typed, forms } of phrasesIn(lower)) {
    for (const related of forms.flatMap((form) => tables!.synonyms.get(form) ?? [])) suggest(related, typed);
  }
  return [...found].slice(0, MAX_EXPANSIONS).map(([related, phrases], at) => ({
    phrases: [...phrases],
    words: wordsIn(related),
    isFromError: at < fromErrors,
  }));
}

/** Every run of up to three words in the Latin alphabet, with the base forms that it may have in a table. */
function* phrasesIn(lower: string): Generator<{ typed: string; forms: string[] }> {
  const words = lower.replace(/['’]/g, "").match(/[a-z\d+\u00df-\u024f]{1,40}/g) ?? [];
  const baseForms = words.map((word) => {
    if (!/(?:s|ed|ing)$/.test(word)) return [word];
    const stem = stemOf(word);
    return [...new Set([word, word.replace(/s$/, ""), stem, `${stem}e`])];
  });
  for (let start = 0; start < words.length; start++) {
    let forms = baseForms[start]!;
    for (let end = start + 1; ; end++) {
      yield { typed: words.slice(start, end).join(" "), forms };
      if (end === words.length || end - start === LONGEST_PHRASE) break;
      forms = forms.flatMap((form) => baseForms[end]!.map((next) => `${form} ${next}`));
    }
  }
}

function parseTable(text: string): Table {
  const table: Table = new Map();
  for (const line of text.trim().split("\n")) {
    const [phrases, related] = line.split(": ") as [string, string];
    for (const phrase of phrases.split(", ")) if (!table.get(phrase)?.push(related)) table.set(phrase, [related]);
  }
  return table;
}
