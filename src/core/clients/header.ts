import matter from "gray-matter";
import { CLIENTS } from "../known-clients/all";
import type { ReadingRules } from "../known-clients/client";
import { isTable, type Table } from "../settings/values";
import { splitEntries } from "../skills/header-entries";
import { type Fault, rejections } from "./reading";

/**
 * A SKILL.md's header as clients parse it. Skilldeck's own reader recovers what the author meant, which hides exactly
 * what they trip on: so this one uses js-yaml, as most of them do, and lets it retype dates and numbers.
 */
export class ClientHeader {
  private readonly text: string;
  /** Undefined if it is not valid YAML. */
  readonly values: Table | undefined;

  constructor(fileText: string) {
    this.text = /^---[ \t]*(\n[^]*?)(?:\n---|$)/.exec(fileText)?.[1] ?? "";
    this.values = parseYaml(this.text, false);
  }

  /** The values after the client's own repairs, or undefined if it gives up. */
  valuesFor({ yaml, accepts = {} }: ReadingRules): Table | undefined {
    if (this.values || yaml === "forgiving") return this.values;
    const keys = splitEntries(this.text).map(({ key }) => key);
    const repeatsReadKey = Object.keys(accepts).some((key) => keys.indexOf(key) !== keys.lastIndexOf(key));
    const mayRepeat = yaml.repeatedKeys === true && !repeatsReadKey;
    const quote = (_line: string, key: string, value: string): string => key + JSON.stringify(value);
    return (
      parseYaml(this.text, mayRepeat) ?? (yaml.quotes && parseYaml(this.text.replace(yaml.quotes, quote), mayRepeat))
    );
  }
}

/** The keys of a SKILL.md that are valid YAML and for which some client skips the skill all the same. */
export function rejectionsOf(fileText: string): (Fault & { client: string })[] {
  const { values } = new ClientHeader(fileText);
  return CLIENTS.flatMap(({ label, reading }) =>
    values && reading ? rejections(reading, values).map((fault) => ({ ...fault, client: label })) : [],
  );
}

function parseYaml(header: string, mayRepeatKeys: boolean): Table | undefined {
  try {
    // The bare delimiter keeps gray-matter to YAML, and it hands `json` on to js-yaml, where it allows repeated keys.
    const options: object = { json: mayRepeatKeys };
    // gray-matter's time grows with the square of a run of blank lines, and only the ends of a run mean anything.
    const compact = header.replace(/\s{200,}/g, (run) => run.slice(0, 100) + run.slice(-100));
    const { data } = matter(`---${compact}\n---\n`, options);
    return isTable(data) ? data : undefined;
  } catch {
    return undefined;
  }
}
