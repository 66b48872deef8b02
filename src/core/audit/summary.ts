import type { Finding, Rule } from "./rules";

/** The words for what a script can do, in the order in which they are said, with the rules that show each. */
const ABILITIES: [phrase: string, ...Rule[]][] = [
  ["runs commands by itself", "runs-by-itself"],
  ["lets the agent run any command unasked", "wide-permissions"],
  ["runs programs", "runs-program", "shell-command", "other-code", "remote-shell"],
  ["runs code that is not in its files", "dynamic-code", "download-then-run", "native-code", "unsafe-deserialization"],
  ["installs packages", "installs-packages"],
  ["uses the network", "network", "download-then-run", "remote-shell"],
  ["writes files", "file-write"],
  ["deletes files", "file-delete", "wipes-data"],
  ["reads environment variables", "environment"],
  ["reads credentials", "credential-file"],
  ["asks for an administrator's rights", "privilege"],
  ["changes what runs later", "persistence"],
];

const NOTHING_FOUND = "No use of programs or the network, and no writing of files, was found.";

export function summarize(findings: readonly Finding[], { hasUnreadCode = false } = {}): string {
  const found = new Set(findings.map(({ rule }) => rule));
  const phrases = ABILITIES.flatMap(([phrase, ...rules]) => (rules.some((rule) => found.has(rule)) ? phrase : []));
  if (hasUnreadCode) phrases.push("has code that the audit could not read");
  const last = phrases.pop();
  if (!last) return NOTHING_FOUND;
  const sentence = phrases.length > 0 ? `${phrases.join(", ")} and ${last}.` : `${last}.`;
  return sentence[0]!.toUpperCase() + sentence.slice(1);
}
