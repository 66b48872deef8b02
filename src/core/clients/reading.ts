import type { Client, ReadingRules, ValueKind } from "../known-clients/client";
import type { Table } from "../settings/values";
import type { Problem } from "../skills/skill";
import { formatNumber } from "../system/text";

/** For a client of which nothing is known, any fault leaves the outcome open. */
const UNKNOWN_RULES: ReadingRules = { skips: [], tolerates: [], yaml: "forgiving", knownBy: "name" };

const KIND_NAMES: Record<ValueKind, string> = {
  absent: "missing",
  empty: "empty",
  text: "text",
  number: "a number",
  boolean: "true or false",
  date: "a date",
  list: "a list",
  map: "a map",
};

/** Why a client skips a file. `code` is that of the skill's problem behind it, and `key` the header key at fault. */
export interface Fault {
  message: string;
  code?: string;
  key?: string;
}

export interface Readable {
  /** `valuesFor` parses the header as a client does, and gives undefined where that client gives up. */
  header: { valuesFor(rules: ReadingRules): Table | undefined };
  /** The header as Skilldeck's own, forgiving reader has it. */
  recovered: Table;
  problems: Pick<Problem, "code" | "message" | "severity">[];
}

export type Reading =
  { outcome: "read"; values: Table } | { outcome: "skipped" | "unknown"; fault: Fault; values: Table };

export function rulesOf(client: Client): ReadingRules {
  return client.reading ?? UNKNOWN_RULES;
}

/** What a client makes of a SKILL.md that it has found. */
export function readAs(rules: ReadingRules, { header, recovered, problems }: Readable): Reading {
  const failed = (outcome: "skipped" | "unknown", fault: Fault): Reading => ({ outcome, fault, values: recovered });
  if (problems.some(({ code }) => rules.dropsHeader?.includes(code))) return { outcome: "read", values: {} };
  const fatal = problems.find(({ code }) => rules.skips.includes(code) || code === "unreadable");
  if (fatal) return failed("skipped", fatal);

  const values = rules.yaml === "forgiving" ? recovered : header.valuesFor(rules);
  if (!values) {
    const cause = problems.find(({ code, severity }) => severity === "error" && !code.startsWith("name-"));
    return failed("skipped", cause ?? { message: "Its header is not valid YAML." });
  }
  const [rejection] = rejections(rules, values);
  if (rejection) return failed("skipped", rejection);
  const { tolerates } = rules;
  const doubt = tolerates && problems.find(({ code, severity }) => severity !== "info" && !tolerates.includes(code));
  return doubt ? failed("unknown", doubt) : { outcome: "read", values };
}

export function rejections(
  { accepts = {}, name, maxDescriptionLength = Infinity }: ReadingRules,
  values: Table,
): Fault[] {
  const faults: Fault[] = Object.entries(accepts).flatMap(([key, kinds]) => {
    const kind = kindOf(values[key]);
    if (kinds.includes(kind)) return [];
    if (kind === "absent") return [{ key, message: `The header has no "${key}".` }];
    return [{ key, message: `YAML reads "${key}" as ${KIND_NAMES[kind]}, and it must be ${KIND_NAMES[kinds[0]!]}.` }];
  });
  if (name && typeof values.name === "string" && values.name && !name.pattern.test(values.name.trim())) {
    faults.push({ key: "name", message: `A name may hold only ${name.rule}` });
  }
  if (typeof values.description === "string" && values.description.trim().length > maxDescriptionLength) {
    const limit = formatNumber(maxDescriptionLength);
    faults.push({
      key: "description",
      message: `The description is over ${limit} characters, an emoji counting as two.`,
    });
  }
  return faults;
}

function kindOf(value: unknown): ValueKind {
  if (value === undefined) return "absent";
  if (value === null) return "empty";
  if (typeof value === "object") return Array.isArray(value) ? "list" : value instanceof Date ? "date" : "map";
  return typeof value === "string" ? "text" : typeof value === "boolean" ? "boolean" : "number";
}
