import { closest, distance } from "fastest-levenshtein";
import { rejectionsOf } from "../clients/header";
import type { SkillDocument } from "../skills/skill";
import { SPEC_KEYS } from "../skills/spec";
import type { Finding } from "./fix";
import { quoteValue, type SkillText } from "./header-fixes";

/** Beyond the spec, and read by at least one client or by Skilldeck. */
const CLIENT_KEYS =
  "disable-model-invocation user-invocable when_to_use argument-hint arguments disallowed-tools model effort context agent background hooks shell paths disabled enabled tools".split(
    " ",
  );

const KNOWN_KEYS = [...SPEC_KEYS, ...CLIENT_KEYS];

/** Valid YAML for which some client skips the skill all the same, where the reader has not already said so. */
export function rejectedKeys(skill: SkillText): Finding[] {
  const { keyLines, problems } = skill.document;
  const findings = new Map<number, Finding>();
  for (const { key, client, message } of rejectionsOf(skill.lines.join("\n"))) {
    const line = keyLines.get(key ?? "");
    if (!line || findings.has(line) || problems.some((problem) => problem.line === line)) continue;
    const fix = key === "argument-hint" ? quoteValue(skill, line) : undefined;
    findings.set(line, {
      code: "client-rejects",
      severity: "warning",
      line,
      message: `${client} skips this skill. ${message}`,
      fix,
    });
  }
  return [...findings.values()];
}

export function unknownKeys({ keyLines }: SkillDocument): Finding[] {
  return [...keyLines].flatMap(([key, line]): Finding[] => {
    if (KNOWN_KEYS.includes(key.toLowerCase())) return [];
    const meant = closest(key, KNOWN_KEYS);
    const isTypo = key.length > 6 && distance(key, meant) <= 2;
    const advice = isTypo ? `Did you mean "${meant}"?` : 'Move it under "metadata".';
    const message = `No client reads "${key}", and claude.ai refuses an upload that has it. ${advice}`;
    return [{ code: "unknown-key", severity: isTypo ? "warning" : "info", line, message }];
  });
}
