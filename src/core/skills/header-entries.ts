/** One top-level `key: value` of a header, as it was typed. */
export interface HeaderEntry {
  key: string;
  /** 0-based, within the header. */
  line: number;
  /** The text after the colon, then each line up to the next key. */
  valueLines: string[];
}

// Only the two required keys are recognised without a space after the colon, or with a full-width one.
const KEY = /^(?:["']?([A-Za-z_][\w.-]*(?: [A-Z]\w*)?)["']?[ \t]*:(?=\s|$)|(name|description)[:：])/;

/** Splits a header at its top-level keys, without needing it to be valid YAML. */
export function splitEntries(header: string): HeaderEntry[] {
  const lines = header.split("\n");
  const margin = /^[ \t]*(?=[^\s#])/m.exec(header)?.[0] ?? "";
  const entries: HeaderEntry[] = [];
  lines.forEach((typed, line) => {
    const text = typed.startsWith(margin) ? typed.slice(margin.length) : typed;
    const key = KEY.exec(text);
    if (key) entries.push({ key: (key[1] ?? key[2])!, line, valueLines: [text.slice(key[0].length)] });
    else entries.at(-1)?.valueLines.push(text);
  });
  return entries;
}

/** The value that the author meant, where YAML rejects it or reads something else into it. */
export function valueAsTyped({ valueLines }: HeaderEntry): string {
  const lines = valueLines
    .filter((line, index) => index === 0 || !/^#|^\s+#\s/.test(line))
    .map((line) => line.replace(/(?<=[.!?"']\s|\S\s\s)\s{0,99}#\s.*$/, "").trim());
  const isBlock = /^[|>][+-]?(?:\s+#.*)?$/.test(lines[0]!);
  const text = (isBlock ? lines.slice(1) : lines).filter(Boolean).join(lines[0]!.startsWith("|") ? "\n" : " ");
  return isBlock ? text : unquote(text);
}

function unquote(text: string): string {
  const quote = text[0];
  if ((quote !== '"' && quote !== "'") || text.length < 2 || !text.endsWith(quote)) return text;
  const inner = text.slice(1, -1);
  const parts = inner.split(quote);
  // In `"Yes" or "no"` the outer quotes belong to two phrases, and the first inner one closes.
  const firstInnerCloses = parts.length > 1 && /[^\s([\\]$/.test(parts[0]!) && /^[\s,.;:]/.test(parts[1]!);
  if (firstInnerCloses && parts.length % 2 === 1) return text;
  return inner.replaceAll(quote === '"' ? '\\"' : "''", quote);
}
