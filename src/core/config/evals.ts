import * as z from "zod";

/** Each static check with its default level. The warnings are house rules, which most public skills do not follow. */
export const CHECK_LEVELS = {
  "FM-MISSING": "error",
  "FM-KEYS": "warning",
  "FM-NAME": "error",
  "DESC-LEN": "error",
  "DESC-EXCL": "warning",
  "BODY-LEN": "error",
  "PATH-SESSION": "error",
  "PATH-WIN": "error",
  IP: "error",
  "MODEL-VER": "warning",
  "REF-SKILL": "error",
  CHANGELOG: "warning",
  VALIDATION: "error",
  SUITE: "error",
} as const;

export type CheckCode = keyof typeof CHECK_LEVELS;

export const checkLevelsSchema = z.partialRecord(
  z.enum(Object.keys(CHECK_LEVELS) as CheckCode[]),
  z.enum(["error", "warning", "off"]),
);

export const evalsSchema = z
  .object({
    checks: checkLevelsSchema.describe("The level of each static check."),
    knownSkills: z.array(z.string()).describe("Skills that may be referred to although they are not installed."),
    ignoreRefs: z.array(z.string()).describe("Words after an arrow that are not skills."),
    journal: z.string().describe("The folder of JOURNAL_skill-evals.md, relative to this file. Needs trust."),
  })
  .partial();
