import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import MarkdownIt from "markdown-it";
import { split } from "shlex";
import { parseArguments } from "../../src/cli/parse";

const ROOT = resolve(__dirname, "../..");
const README = join(ROOT, "README.md");
const DOCS = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => join(ROOT, "docs", name));
const GUIDES = DOCS.filter((page) => dirname(page) === join(ROOT, "docs", "guides"));

const tokensOf = (page: string) => new MarkdownIt().parse(readFileSync(page, "utf8"), {});

/** The links and images that lead to a file, each with the file's full path. */
function relativeLinksOf(page: string) {
  return tokensOf(page)
    .flatMap((token) => token.children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .map(String)
    .filter((link) => !URL.canParse(link))
    .map((link) => {
      const [path, anchor] = decodeURI(link).split("#");
      return { link, anchor, file: path ? resolve(dirname(page), path) : page };
    });
}

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page: string) {
  return tokensOf(page)
    .filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map((heading) => heading.children!.map((token) => token.content).join(""))
    .map((text) => text.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, ""))
    .map((text) => text.replaceAll(" ", "-"));
}

/** What follows `skilldeck` in each command. A `console` block also holds output, so its commands start with `$`. */
function commandsOf(page: string) {
  return tokensOf(page)
    .filter(({ type, info }) => type === "fence" && ["sh", "console"].includes(info))
    .flatMap(({ content, info }) => content.split("\n").filter((line) => info === "sh" || line.startsWith("$ ")))
    .flatMap((line) => /(?:^|[$|] )skilldeck (.*?)(?: +# .*)?$/.exec(line)?.[1] ?? []);
}

describe("the manual", () => {
  for (const page of [README, ...DOCS]) {
    it(`has no broken link in ${relative(ROOT, page)}`, () => {
      const broken = relativeLinksOf(page).filter(
        ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
      );
      assert.deepEqual(
        broken.map(({ link }) => link),
        [],
      );
    });
  }

  it("links to every page from the README", () => {
    const linked = relativeLinksOf(README).map(({ file }) => file);
    assert.deepEqual(
      DOCS.filter((page) => !linked.includes(page)),
      [],
    );
  });

  for (const page of [README, ...GUIDES]) {
    it(`shows only commands that parse in ${relative(ROOT, page)}`, async () => {
      const commands = commandsOf(page);
      assert.notEqual(commands.length, 0);
      for (const command of commands) {
        const parsed = await parseArguments(split(command)).catch((error) => assert.fail(`${command}: ${error}`));
        assert.deepEqual(parsed.kind === "run" && parsed.ignored, [], `${command} has another command's flag`);
      }
    });
  }
});
