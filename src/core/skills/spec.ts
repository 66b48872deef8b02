import { formatNumber } from "../system/text";
import { normalize } from "../system/unicode";
import type { Header } from "./header";
import type { Problem, Severity } from "./skill";

export const MAX_NAME_LENGTH = 64;
export const MAX_DESCRIPTION_LENGTH = 1024;
const MAX_COMPATIBILITY_LENGTH = 500;

export const SPEC_KEYS = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];

/** Why the Agent Skills spec rejects `name`, or undefined if it does not. */
export function nameFault(name: string): string | undefined {
  const normal = normalize(name, "NFKC");
  if ([...normal].length > MAX_NAME_LENGTH) return `A skill's name has at most ${MAX_NAME_LENGTH} characters.`;
  if (normal !== normal.toLowerCase() || !/^[\p{L}\p{N}]+(?:-[\p{L}\p{N}]+)*$/u.test(normal)) {
    return "A skill's name is lower-case letters and digits, with single hyphens between words.";
  }
  return undefined;
}

/** Windows keeps these names for devices, whatever follows a dot, so git cannot check out a folder that has one. */
export function isReservedName(name: string): boolean {
  return /^(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?:\.|$)/i.test(name);
}

/** Checks a header's values against the Agent Skills spec. */
export function checkSpec({ values, keyLines }: Header, folderName: string): Problem[] {
  const problems: Problem[] = [];
  const report = (key: string, code: string, message: string, severity: Severity = "error"): void => {
    problems.push({ code, severity, line: keyLines.get(key) ?? 1, message });
  };
  const limit = (key: string, text: string, maximum: number): void => {
    const length = text.length > maximum ? [...text].length : text.length;
    if (length <= maximum) return;
    const sizes = `${formatNumber(length)} characters; the limit is ${formatNumber(maximum)}`;
    report(key, `${key}-too-long`, `The ${key} has ${sizes}.`);
  };

  const name = textOf(values.name);
  const fault = nameFault(name);
  if (!name) report("name", "name-missing", `The header has no name. Add "name: ${folderName}".`);
  else if (fault) report("name", [...name].length > MAX_NAME_LENGTH ? "name-too-long" : "name-invalid", fault);
  if (name && normalize(name, "NFKC") !== normalize(folderName, "NFKC")) {
    report("name", "name-mismatch", `The name differs from the folder's, "${folderName}".`);
  }

  const description = textOf(values.description);
  if (description) limit("description", description, MAX_DESCRIPTION_LENGTH);
  else report("description", "description-missing", "The header has no description, so no agent can choose it.");

  const { compatibility, metadata } = values;
  if (typeof compatibility === "string") limit("compatibility", compatibility, MAX_COMPATIBILITY_LENGTH);
  else if (compatibility) report("compatibility", "not-text", '"compatibility" should be text.', "warning");
  if (metadata && (typeof metadata !== "object" || Array.isArray(metadata))) {
    report("metadata", "metadata-not-map", '"metadata" should be a map of keys to text.', "warning");
  }
  return problems;
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value.trim() : "";
}

/** A valid name as a header writes it. YAML would read one such as 2048 or null as something other than text. */
export function yamlName(name: string): string {
  return /^(?:[\d-]+|0[xo]\w+|\d+e\d+|true|false|null)$/.test(name) ? JSON.stringify(name) : name;
}
