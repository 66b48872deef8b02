/** The problems of a file in which a strict reader finds no header. */
export const NO_HEADER = ["header-missing", "header-not-first", "link-as-text"];

export function positiveNumber(value: unknown): number | undefined {
  return Number(value) > 0 ? Number(value) : undefined;
}

export function escapeXml(text: string): string {
  const entities: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
  return text.replace(/[&<>"']/g, (character) => `&${entities[character]};`);
}

export function xmlEntry(name: string, description: string, location: string): string {
  const fields = Object.entries({ name, description, location });
  return `<skill>\n${fields.map(([tag, text]) => `  <${tag}>${escapeXml(text)}</${tag}>\n`).join("")}</skill>\n`;
}
