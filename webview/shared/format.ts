const UNITS = [
  ["year", 365 * 86_400_000],
  ["month", 30 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export function number(value: number): string {
  return value.toLocaleString("en");
}

/** "1 skill", "4,302 skills". */
export function count(amount: number, singular: string): string {
  return `${number(amount)} ${singular}${amount === 1 ? "" : "s"}`;
}

export function fileSize(bytes: number): string {
  return bytes < 1000 ? `${bytes} B` : `${number(Math.round(bytes / 100) / 10)} kB`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${number(Math.round(ms / 6000) / 10)} min`;
}

/** "3 hours ago". `time` is in milliseconds since 1970. */
export function ago(time: number): string {
  const elapsed = Date.now() - time;
  const unit = UNITS.find(([, length]) => elapsed >= length);
  return unit ? relative.format(-Math.floor(elapsed / unit[1]), unit[0]) : "just now";
}
