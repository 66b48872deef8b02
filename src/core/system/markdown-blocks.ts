import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt("commonmark").enable("table");
// Only the block structure matters here, and skipping the inline pass halves the time.
markdown.core.ruler.enableOnly(["normalize", "block"]);

export function markdownBlocks(text: string): ReturnType<typeof markdown.parse> {
  return markdown.parse(text, {});
}

/** The 0-based numbers of the lines that are in code blocks, or in just those whose content passes a test. */
export function codeLines(text: string, isWanted: (content: string) => boolean = () => true): Set<number> {
  const lines = new Set<number>();
  for (const { type, content, map } of markdownBlocks(text)) {
    if ((type !== "fence" && type !== "code_block") || !isWanted(content)) continue;
    for (let line = map![0]; line < map![1]; line++) lines.add(line);
  }
  return lines;
}
