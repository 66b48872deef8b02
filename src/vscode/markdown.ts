import { oneLine } from "../core/system/text";

/** Untrusted text as one line of Markdown that reads the same, with no link, image or HTML in it. */
export function plain(text: string): string {
  return oneLine(text).replace(/[!-/:-@[-`{-~]/g, "\\$&");
}

export function table(headings: string[], rows: string[][]): string {
  const lines = [headings, headings.map(() => "---"), ...rows.map((row) => row.map(plain))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${plain(item)}`).join("\n");
}
