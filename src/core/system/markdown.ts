import { oneLine } from "./text";

/** Underscores inside a word mean nothing to Markdown, so `pdf__fill` stays readable in the source too. */
const MARKUP =
  /[\\`*[\]<>&|~${}#]|(?<![\p{L}\p{N}_])_+|(?<!_)_+(?![\p{L}\p{N}_])|:(?=\/\/)|(?<=\bwww)\.|^[-+=]|(?<=^\d+)[.)]/gu;

/** One line without controls, or characters that hide or reorder text. */
export function plainLine(text: string): string {
  return oneLine(text).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu, "\ufffd");
}

/** Text that renders as itself: in a paragraph, a heading, a link or a table cell. */
export function escapeMarkdown(text: string): string {
  return plainLine(text).replace(MARKUP, (found) => found.replace(/./g, "\\$&"));
}

// The functions below take Markdown, so text goes through `escapeMarkdown` first.

export function table(heading: string[], rows: string[][]): string {
  if (rows.length === 0) return "None.";
  return [heading, heading.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

export function bullets(items: string[]): string {
  return items.length > 0 ? items.map((item) => `- ${item}`).join("\n") : "None.";
}

export function joined(items: readonly string[]): string {
  return items.join(", ") || "none";
}

export function page(...blocks: (string | string[])[]): string {
  return `${blocks.flat().filter(Boolean).join("\n\n")}\n`;
}
