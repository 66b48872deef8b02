import { closest, distance } from "fastest-levenshtein";
import { SPEC_KEYS } from "../skills/spec";
import type { Finding } from "./fix";
import { quoteValue, type SkillText } from "./header-fixes";

/** Beyond the spec, and read by at least one client or by Skilldeck. */
const CLIENT_KEYS =
  "disable-model-invocation user-invocable when_to_use argument-hint arguments disallowed-tools model effort context agent background hooks shell paths disabled enabled tools".split(
    " ",
  );

const KNOWN_KEYS = [...SPEC_KEYS, ...CLIENT_KEYS];

/** Header keys that a client rejects, or that none reads. */
export function keyFindings(skill: SkillText): Finding[] {
  const { header, keyLines } = skill.document;
  return [...keyLines].flatMap(([key, line]): Finding[] => {
    if (key === "argument-hint" && header[key] && typeof header[key] === "object") {
      const message = 'Copilot CLI skips a skill whose "argument-hint" is not text. Quote it.';
      return [{ code: "client-rejects", severity: "warning", line, message, fix: quoteValue(skill, line) }];
    }
    if (KNOWN_KEYS.includes(key.toLowerCase())) return [];
    const meant = closest(key, KNOWN_KEYS);
    const isTypo = key.length > 6 && distance(key, meant) <= 2;
    const advice = isTypo ? `Did you mean "${meant}"?` : 'Move it under "metadata".';
    const message = `No client reads "${key}", and claude.ai refuses an upload that has it. ${advice}`;
    return [{ code: "unknown-key", severity: isTypo ? "warning" : "info", line, message }];
  });
}
