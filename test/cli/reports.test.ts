import assert from "node:assert/strict";
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { escapeMarkdown, plainLine, table } from "../../src/core/system/markdown";
import { pageName } from "../../src/core/reports/pages";
import { approveTools, listApprovals } from "../../src/operations/scripts/approvals";
import { exportInventory } from "../../src/operations/reports/export";
import { linkSkills, writeRefs, writeWiki } from "../../src/operations/reports/reports";
import { daysAgo, LEDGER, runLine } from "../support/ledger";
import { holds } from "../support/properties";
import { createSandbox, person, skill, skillText } from "../support/sandbox";
import { snapshot } from "../support/snapshot";

const STATE = "~/.skilldeck";
const PDF = ".agents/skills/pdf-forms";
const TOKEN = ["ghp", "Zq81mTk4Lw09bVc72HdRy5Ns3Xe6Ua1Jp0Gf"].join("_");
const MARKUP = '<script>x</script> | ![a](https://a.test/i.png) "]; `b` %%{init}';
const markdown = new MarkdownIt({ html: true, linkify: true });

const library = (more = {}) =>
  createSandbox({
    ...skill("pdf-forms", `Fill PDF forms. Ask ana@corp.test, see /home/ana/forms.txt, key ${TOKEN}`, {
      header: 'tools:\n  scripts/fill.py: {timeoutMs: 5000, argsSchema: {type: object, description: "```"}}\n',
      files: { "scripts/fill.py": '"""Fills a form."""\nopen(p, "w")\n', "scripts/wipe.sh": "echo\n" },
    }),
    ...skill("pdf-merge", "Merge PDF forms."),
    ".agents/skills/odd/SKILL.md": skillText(JSON.stringify('a"] <b> & end'), MARKUP),
    "skilldeck.json": {
      json: {
        sets: { paper: { desc: MARKUP, members: ["pdf-forms", "pdf-merge", "not-installed"] } },
        agents: { "../../clerk": { sets: ["paper"], steps: [{ tool: "pdf-forms__fill" }] } },
        tools: { deny: ["*__wipe"], env: ["API_URL"] },
      },
    },
    ...more,
  });

const read = (sandbox, path) => readFileSync(sandbox.path(path), "utf8");

describe("reports", () => {
  it("export has parasite-skill's keys, survives a broken client config, and runs the automatic sweep", async () => {
    const sandbox = library({
      "~/.claude.json": "{ broken",
      [`${STATE}/config.json`]: { json: { gc: { auto: true, ageDays: 1 } } },
      [LEDGER]: runLine(daysAgo(5)),
    });
    const { code, json } = await sandbox.cli(["export", "--json"]);
    assert.equal(code, 0);
    const keys =
      "kind version generated_at counts skills sets clients extensions gc sync mcp rules agents tools graph project_config note";
    assert.deepEqual(Object.keys(json).sort(), keys.split(" ").sort());
    assert.deepEqual(json, JSON.parse(read(sandbox, `${STATE}/ecosystem.json`)));
    const fill = { name: "pdf-forms__fill", skill: "pdf-forms", language: "python", risk: "medium" };
    assert.deepEqual(json.tools[0], { ...fill, declared_timeout_ms: 5000, args_schema: true });
    assert.deepEqual([json.skills[1].path, json.sets.paper.members], [sandbox.path(PDF), ["pdf-forms", "pdf-merge"]]);
    assert.deepEqual(
      [json.project_config.tools.envKeys, json.gc.age_days, read(sandbox, LEDGER)],
      [["API_URL"], 1, ""],
    );
    assert.ok(!JSON.stringify(json).includes(TOKEN));
  });

  it("leave no path, address or secret in anything public, even over an earlier private run", async () => {
    const sandbox = library({ "~/AGENTS.md": "rules", ...skill("gone", "Soon removed.") });
    await writeWiki.run(sandbox.project(), {}, person);
    rmSync(sandbox.path(".agents/skills/gone"), { recursive: true });
    const printed = [];
    for (const command of [
      "export --public",
      "export --public --json --out site",
      "wikis --public",
      "graph --ecosystem --public --json",
    ])
      printed.push((await sandbox.cli(command.split(" "))).stdout);
    const everything = JSON.stringify([
      printed[1],
      printed[3],
      snapshot(sandbox.path(STATE)),
      snapshot(sandbox.path("site")),
    ]);
    for (const unwanted of [sandbox.root, "/home/ana", "ana@corp", TOKEN, "gone"])
      assert.ok(!everything.includes(unwanted), unwanted);
    assert.equal(JSON.parse(printed[1]).public, true);
  });

  it("keep a skill's text as text, stay in their folder, and have no dead link", async () => {
    const sandbox = library();
    const project = snapshot(sandbox.folder);
    for (const command of ["export", "refs", "wikis", "tools docs"])
      assert.equal((await sandbox.cli(command.split(" "))).code, 0);
    const files = snapshot(sandbox.home);
    assert.ok(
      Object.keys(files).every((path) => /^\.skilldeck\/(?:refs\/|wikis\/|ECOSYSTEM|ecosystem|TOOLS)/.test(path)),
    );
    assert.deepEqual(snapshot(sandbox.folder), project);
    for (const name of [
      "Home",
      "Skills",
      "Categories",
      "SkillSets",
      "MultiplicativePairs",
      "Agents",
      "agents/release-engineer",
    ])
      assert.ok(files[`.skilldeck/wikis/${name}.md`], name);
    for (const [path, text] of Object.entries(files).filter(([path]) => path.endsWith(".md"))) {
      const html = markdown.render(text);
      assert.doesNotMatch(html, /<script|<img|<b>|href="http/, path);
      for (const [, href] of html.matchAll(/href="(?!mailto)([^"]+)"/g))
        assert.ok(existsSync(join(sandbox.home, dirname(path), href)), href);
    }
    assert.match(files[".skilldeck/refs/pdf-forms/index.md"], /pdf-forms__fill .* medium \| Fills a form\./);
    assert.match(files[".skilldeck/wikis/skills/pdf-merge/index.md"], /Similar skills: \[pdf-forms\]/);
    assert.doesNotMatch(files[".skilldeck/wikis/Home.md"], /```/);
    for (const [path, text] of Object.entries(files).filter(([path]) => /wikis\/(?!Home).*\.md$/.test(path)))
      assert.match(text, /^\[Home\]\((?:\.\.\/)*Home\.md\)/m, path);
    assert.match(files[".skilldeck/wikis/graph.mmd"], /^ {2}n0\["a#34;#93; #60;b#62; #38; end"\]$/m);
    assert.match(files[".skilldeck/wikis/graph.dot"], /label="a\\"\] <b> &amp; end"/);
  });

  it("share a folder without removing each other's pages", async () => {
    const sandbox = library();
    const out = sandbox.path("docs");
    for (const operation of [writeRefs, writeWiki, writeRefs]) {
      await operation.run(sandbox.project(), { out }, person);
      assert.ok(existsSync(join(out, "pdf-forms/index.md")));
    }
    assert.ok(existsSync(join(out, "skills/pdf-forms/index.md")));
  });

  it("replace what 0.1.0 wrote and what git gave other line ends, and no page that was edited", async () => {
    const sandbox = library({
      "docs/ECOSYSTEM.md": "# Skill inventory\n\n1 skill, 0 tools, 2 sets and 6 profiles.\n",
      "docs/TOOLS.md": "# Tools\n\n0 tools that the policy allows. A person starts one\n",
    });
    for (const [file, command] of [
      ["docs/ECOSYSTEM.md", "export --out docs"],
      ["docs/TOOLS.md", "tools docs --out docs/TOOLS.md"],
    ]) {
      const write = async () => (await sandbox.cli(command.split(" "))).code;
      assert.equal(await write(), 0);
      sandbox.write({ [file]: read(sandbox, file).replaceAll("\n", "\r\n") });
      assert.equal(await write(), 0);
      appendFileSync(sandbox.path(file), "My note.\n");
      assert.deepEqual([await write(), read(sandbox, file).endsWith("My note.\n")], [2, true]);
    }
  });

  it("change nothing in a dry run", async () => {
    const sandbox = library();
    const before = snapshot(sandbox.root);
    for (const command of ["export", "refs --per-skill", "wikis", "link", "tools docs"])
      assert.match((await sandbox.cli([...command.split(" "), "--dry-run"])).stdout, /^Would/);
    assert.deepEqual(snapshot(sandbox.root), before);
  });

  it("give a model the public inventory of what it is offered, and write nothing", async () => {
    const sandbox = library({ [`${STATE}/config.json`]: { json: { excludeSkills: ["pdf-merge"] } } });
    const before = snapshot(sandbox.root);
    const { ecosystem } = await exportInventory.run(sandbox.project(), { out: sandbox.folder }, { surface: "mcp" });
    assert.deepEqual([ecosystem.counts.skills, JSON.stringify(ecosystem).includes(sandbox.root)], [2, false]);
    assert.deepEqual(snapshot(sandbox.root), before);
  });

  it("graph draws likeness, or the relations, in three formats", async () => {
    const sandbox = library();
    const graph = (...flags) => sandbox.cli(["graph", ...flags]);
    assert.match(
      (await graph("--dot", "--top", "1")).stdout,
      /^digraph[^]*"skill:pdf-forms" -> "skill:pdf-merge" \[label="\d+%"\]/,
    );
    assert.deepEqual((await graph("--threshold", "0.9", "--json")).json.edges, []);
    assert.match((await graph("--ecosystem", "--mmd")).stdout, /^flowchart LR\n[^]*-->\|"provides"\|/);
    const edges = (await graph("--ecosystem", "--json")).json.edges.map(
      ({ from, relation, to }) => `${from} ${relation} ${to}`,
    );
    for (const edge of [
      "set:paper includes skill:pdf-merge",
      "agent:../../clerk routes-through set:paper",
      "agent:../../clerk may-call tool:pdf-forms__fill",
    ])
      assert.ok(edges.includes(edge), edge);
  });

  it("tools docs lists what policy allows", async () => {
    const sandbox = library();
    await sandbox.cli(["tools", "docs", "--out", "docs/tools.md"]);
    assert.match(read(sandbox, "docs/tools.md"), /## pdf-forms__fill[^]*5,000 ms[^]*"type": "object"/);
    assert.doesNotMatch(read(sandbox, "docs/tools.md"), /wipe/);
  });

  it("render any text as itself, and make any name one harmless part of a path", () => {
    const piece = fc.constantFrom(..."\\`*_[]()<>&|~#!-+=.1a \n:/é".split(""), "__", "&amp;", "http://a.test");
    const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(""));
    return holds(
      fc.property(text, (typed) => {
        const expected = markdown.utils.escapeHtml(plainLine(typed));
        assert.equal(markdown.render(escapeMarkdown(typed)), expected && `<p>${expected}</p>\n`);
        assert.ok(
          markdown
            .render(table(["a", "b"], [[escapeMarkdown(typed), "z"]]))
            .includes(`<td>${expected}</td>\n<td>z</td>`),
        );
        assert.match(pageName(typed), /^[\w-]+$/);
      }),
      2000,
    );
  });
});

describe("skilldeck link", () => {
  it("links to real pages, and unlinks only what it made", async () => {
    const sandbox = library({
      ".agents/skills/pdf-merge/wiki": "a file of the user's",
      ".agents/skills/odd/refs": { link: "../pdf-merge" },
    });
    const before = snapshot(sandbox.folder);
    assert.match((await sandbox.cli(["link"])).stdout, /Linked 3 skills[^]*pdf-merge: left its own wiki alone/);
    for (const link of ["refs", "wiki"]) assert.match(read(sandbox, `${PDF}/${link}/index.md`), /# pdf-forms/);
    await linkSkills.run(sandbox.project({ registry: sandbox.path("~/elsewhere") }), {}, person);
    assert.equal((await sandbox.cli(["link", "--unlink"])).code, 0);
    assert.deepEqual(snapshot(sandbox.folder), before);
  });

  it("keeps to --dirs with --no-default", async () => {
    const sandbox = library(skill("extra", "Added.", { root: "more" }));
    assert.equal((await sandbox.cli(["link", "--no-default"])).code, 1);
    const { json } = await sandbox.cli(["link", "--no-default", "--dirs", "more", "--json"]);
    assert.deepEqual(
      [json.skills.map(({ name }) => name), existsSync(sandbox.path(`${PDF}/refs`))],
      [["extra"], false],
    );
  });

  it("voids no approval, and neither does refs --per-skill until its page is edited", async () => {
    const sandbox = library({ ".agents/skills/pdf-merge/refs/index.md": "mine" });
    const approval = async () => (await listApprovals.run(sandbox.project(), {}, person))[0].approval;
    await approveTools.run(sandbox.project(), { names: ["pdf-forms__fill"] }, person);
    for (const unlink of [false, true]) {
      await linkSkills.run(sandbox.project(), { unlink }, person);
      assert.equal(await approval(), "approved");
    }
    await sandbox.cli(["refs", "--per-skill"]);
    assert.deepEqual([await approval(), read(sandbox, ".agents/skills/pdf-merge/refs/index.md")], ["approved", "mine"]);
    assert.ok(!read(sandbox, `${PDF}/refs/index.md`).includes(sandbox.root));
    appendFileSync(sandbox.path(`${PDF}/refs/index.md`), "edited");
    await writeRefs.run(sandbox.project(), { perSkill: true }, person);
    assert.deepEqual([await approval(), read(sandbox, `${PDF}/refs/index.md`).endsWith("edited")], ["changed", true]);
  });
});
