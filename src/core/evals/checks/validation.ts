import { basename } from "node:path";
import type { Problem, SkillDocument } from "../../skills/skill";
import { MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH, SPEC_KEYS, textOf } from "../../skills/spec";

const NO_HEADER = /^(?:header-missing|header-unclosed|link-as-text)$/;
const BAD_HEADER = /yaml|^(?:header-not-first|duplicate-key|tab-indent|unindented-value|unquoted-colon|not-text)$/;

/** skill-creator's gate: its first failure, or undefined for a valid skill. */
export function validationFault(file: string, document: SkillDocument): string | undefined {
  const extra = extraKeys(document);
  return (
    missingHeader(document)?.message ??
    formFault(file, document)?.message ??
    (extra.length > 0 ? `The header may only have ${SPEC_KEYS.join(", ")}. It has ${extra.join(", ")}.` : undefined) ??
    nameFault(document) ??
    descriptionFault(document)
  );
}

export function missingHeader({ problems }: SkillDocument): Problem | undefined {
  return problems.find(({ code }) => NO_HEADER.test(code));
}

/** What validation refuses and no other check covers. */
export function formFault(file: string, { problems }: SkillDocument): Pick<Problem, "line" | "message"> | undefined {
  if (basename(file) !== "SKILL.md") return { line: 1, message: "The file must be named SKILL.md." };
  return problems.find(({ code }) => BAD_HEADER.test(code) || code === "compatibility-too-long");
}

export function extraKeys({ header }: SkillDocument): string[] {
  return Object.keys(header).filter((key) => !SPEC_KEYS.includes(key));
}

/** Stricter than the Agent Skills spec, which allows letters beyond ASCII. */
export function nameFault({ header }: SkillDocument): string | undefined {
  const name = textOf(header.name);
  if (!name) return "The header has no name.";
  if (name.length > MAX_NAME_LENGTH) return `The name has ${name.length} characters; the limit is ${MAX_NAME_LENGTH}.`;
  if (/^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name)) return undefined;
  return `The name "${name}" must be lower-case letters and digits, joined by single hyphens.`;
}

export function descriptionFault({ description }: Pick<SkillDocument, "description">): string | undefined {
  const { length } = [...description];
  if (length === 0) return "The header has no description.";
  if (length > MAX_DESCRIPTION_LENGTH) {
    return `The description has ${length} characters; the limit is ${MAX_DESCRIPTION_LENGTH}.`;
  }
  return /[<>]/.test(description) ? "The description must not hold < or >." : undefined;
}
