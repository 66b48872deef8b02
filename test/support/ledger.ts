export const LEDGER = "~/.skilldeck/tool-runs.jsonl";

/** A line as parasite-skill writes it. */
export function runLine(ts, fields = {}) {
  const base = {
    name: "demo__serve",
    skill: "demo",
    status: 0,
    duration_ms: 40,
    args: "",
    stdout_chars: 0,
    stderr_chars: 0,
  };
  return `${JSON.stringify({ ts, ...base, ...fields })}\n`;
}

export function daysAgo(days) {
  return new Date(Date.now() - days * 86_400_000).toISOString();
}
