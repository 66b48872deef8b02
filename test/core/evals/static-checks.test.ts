import assert from "node:assert/strict";
import { checkEvals } from "../../../src/operations/evals/suites";
import { createSandbox, person, skill, skillText } from "../../support/sandbox";

const CLEAN = "Fills forms. Do not use for scans.";
const withBody = (body) => skillText("pdf", CLEAN, `# Changelog\n${body}`);

async function check(text, input = {}, more = skill("mail-merge", "Merges mail.")) {
  const project = createSandbox({ ".agents/skills/pdf/SKILL.md": text, ...more }).project();
  return (await checkEvals.run(project, { skills: ["pdf"], ...input }, person)).results[0];
}

const codes = ({ findings }) => findings.map(({ code, level }) => `${code} ${level}`);

describe("static checks", () => {
  const cases = [
    ["a clean skill", withBody(""), []],
    ["no header", "# Changelog\n", ["FM-MISSING error"]],
    ["a header that is never closed", "---\nname: pdf\n\n# Changelog\n", ["FM-MISSING error"]],
    ["an extra key", skillText("pdf", CLEAN, "# Changelog", "version: 1\n"), ["FM-KEYS warning"]],
    ["a name in capitals", skillText("PDF", CLEAN, "# Changelog"), ["FM-NAME error", "FM-NAME warning"]],
    ["1,024 code points", skillText("pdf", `not for ${"😀".repeat(1016)}`, "# Changelog"), []],
    ["1,025 code points", skillText("pdf", `not for ${"😀".repeat(1017)}`, "# Changelog"), ["DESC-LEN error"]],
    ["an angle bracket", skillText("pdf", "Not for <b>.", "# Changelog"), ["DESC-LEN error"]],
    ["no exclusion", skillText("pdf", "Fills forms.", "# Changelog"), ["DESC-EXCL warning"]],
    ["a French exclusion", skillText("pdf", "Ne pas utiliser pour les scans.", "# Changelog"), []],
    ["a body of 500 lines", withBody("x\n".repeat(497) + "x"), []],
    ["a body of 501 lines", withBody("x\n".repeat(498) + "x"), ["BODY-LEN error"]],
    ["a session path", withBody("/sessions/brave-otter/x and /sessions/*"), ["PATH-SESSION error"]],
    ["personal paths", withBody("c:\\users\\ana /Users/ana/x /home/ana/x"), Array(3).fill("PATH-WIN error")],
    ["a URL that looks like one", withBody("https://example.com/home/page/"), []],
    ["an address", withBody("Use 10.0.0.12."), ["IP error"]],
    ["what is no address", withBody("127.0.0.1 0.0.0.0 1.2.3.256 1.2.3.4.5 v1.2.3.4"), []],
    ["models", withBody("claude-sonnet-4-5, opus-4, Sonnet 4.5, haiku3, a haiku"), Array(4).fill("MODEL-VER warning")],
    ["no changelog", skillText("pdf", CLEAN), ["CHANGELOG warning"]],
    ["known references", withBody("→ mail-merge, -> office:mail-merge, (→ pdf)"), []],
    ["unknown references", withBody("→ old-one, -> kit:gone, (→ lost)"), Array(3).fill("REF-SKILL error")],
    ["one word in backticks", withBody("→ `lost`"), ["REF-SKILL warning"]],
    ["what is no reference", withBody("→ 1-2 → a_b-c → a-b.md → a-b/c → pré-vu → plan-gate → word (→ go) --> a-b"), []],
    ["bad YAML", `---\nname: pdf\ndescription: Not for: scans\n---\n# Changelog`, ["VALIDATION error"]],
    [
      "UTF-16 with CRLF",
      Buffer.from(`\ufeff${withBody("10.0.0.1").replaceAll("\n", "\r\n")}`, "utf16le"),
      ["IP error"],
    ],
  ];
  for (const [title, text, expected] of cases) {
    it(`reads ${title}`, async () => {
      const project = createSandbox({ ".agents/skills/pdf/SKILL.md": text, ...skill("mail-merge", "M.") }).project();
      const { results } = await checkEvals.run(project, { skills: [".agents/skills/pdf"] }, person);
      assert.deepEqual(codes(results[0]), expected);
    });
  }

  it("starts each message with its code and line, and counts", async () => {
    const { errors, stats } = await check(withBody("→ old-one"));
    assert.deepEqual(errors, ['REF-SKILL: line 7: "old-one" is not a known skill.']);
    assert.deepEqual(stats, { description_chars: CLEAN.length, body_lines: 3, arrow_refs: 1 });
  });

  it("warns once when no other skill is known", async () => {
    assert.deepEqual(codes(await check(withBody("→ a-b → c-d"), {}, {})), ["REF-SKILL warning"]);
  });

  it("takes known and ignored names from options and scan roots", async () => {
    const input = { knownSkills: ["a-b"], ignoreRefs: ["c-d"], scanRoots: ["archive"] };
    const archive = skill("e-f", "Old.", { root: "archive" });
    assert.deepEqual(codes(await check(withBody("→ a-b → c-d → e-f"), input, archive)), []);
  });

  it("takes levels from the config, and then from the options", async () => {
    const config = { "skilldeck.json": { json: { evals: { checks: { IP: "off", "FM-KEYS": "error" } } } } };
    const text = skillText("pdf", CLEAN, "10.0.0.1", "x: 1\ndisable-model-invocation: true\n");
    const result = await check(text, { levels: { CHANGELOG: "error" } }, config);
    assert.deepEqual(codes(result), ["FM-KEYS error", "FM-KEYS warning", "CHANGELOG error"]);
  });

  it("fails on a warning only when strict, though validation tolerates no key", async () => {
    const text = skillText("pdf", CLEAN, "# Changelog", "disable-model-invocation: true\n");
    const [lenient, strict] = [await check(text), await check(text, { strict: true })];
    assert.deepEqual([lenient.passed, strict.passed, lenient.validation.valid], [true, false, false]);
  });

  it("warns of personal paths and secrets in a suite's prompts", async () => {
    const triggers = [{ query: "open /home/ana/x with ghp_abcdefghijklmnopqrstuvwx", should_trigger: true }];
    const result = await check(withBody(""), {}, { ".agents/skills/pdf/evals/triggers.json": { json: triggers } });
    assert.deepEqual(codes(result), ["SUITE warning", "SUITE warning"]);
  });
});
