import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt("commonmark").enable("table");
// Only the block structure matters here, and skipping the inline pass halves the time.
markdown.core.ruler.enableOnly(["normalize", "block"]);

export function markdownBlocks(text: string): ReturnType<typeof markdown.parse> {
  return markdown.parse(text, {});
}
