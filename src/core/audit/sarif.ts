import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { sha256 } from "../system/disk";
import { VERSION } from "../system/host";
import { isInside, toPosix } from "../system/paths";
import type { SkillAudit } from "./audit";
import { RULES } from "./rules";

const LEVELS = { high: "error", medium: "warning", low: "note" };
/** On the scale that GitHub's code scanning sorts by. */
const SEVERITIES = { high: "8.0", medium: "5.0", low: "2.0" };

/** SARIF 2.1.0. Paths inside `root` are relative to it, and what was not read is listed as notifications. */
export function toSarif(audits: readonly SkillAudit[], root: string): object {
  const locate = (file: string, startLine?: number): object[] => {
    const uri = isInside(root, file)
      ? toPosix(relative(root, file)).split("/").map(encodeURIComponent).join("/")
      : pathToFileURL(file).href;
    return [{ physicalLocation: { artifactLocation: { uri }, region: startLine ? { startLine } : undefined } }];
  };
  const rules = Object.entries(RULES).map(([id, [level, why]]) => ({
    id,
    shortDescription: { text: why },
    defaultConfiguration: { level: LEVELS[level] },
    properties: { "security-severity": SEVERITIES[level], tags: ["security"] },
  }));
  const results = audits.flatMap(({ name, folder, findings }) =>
    findings.map(({ rule, level, file, line, why, evidence }) => ({
      ruleId: rule,
      level: LEVELS[level],
      message: { text: why },
      locations: locate(join(folder, file), line),
      partialFingerprints: { "skilldeck/v1": sha256([name, file, rule, evidence].join("\n")).slice(0, 32) },
    })),
  );
  const toolExecutionNotifications = audits.flatMap(({ folder, unread }) =>
    unread.map(({ file, reason }) => ({
      level: "warning",
      message: { text: `Not read in full. ${reason}` },
      locations: locate(join(folder, file)),
    })),
  );
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Skilldeck", version: VERSION, rules } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
        results,
      },
    ],
  };
}
