import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, lstatSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, relative } from "node:path";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { create as createTar } from "tar";
import { Downloads } from "../../../src/core/install/fetch";
import { parseAddress } from "../../../src/core/install/source";
import { Tree } from "../../../src/core/install/tree";
import { UserError } from "../../../src/core/system/errors";
import { validateSkills } from "../../../src/operations/skills/validate";
import { createForge, MENU, menuText, statuses } from "../../support/forge";
import { holds } from "../../support/properties";
import { person, skillText, temporaryFolder } from "../../support/sandbox";

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const names = ({ added }) => added.map(({ name }) => name).sort();
const offered = (forge, address) =>
  Downloads.use(forge.host, person, (downloads) => downloads.open(parseAddress(address)));

describe("the skills that a repository offers", () => {
  it("include those under a skill at its top, but not that skill's own examples", async () => {
    const forge = createForge({
      "SKILL.md": skillText("kit", "x"),
      "examples/a/SKILL.md": skillText("a", "x"),
      ...MENU,
    });
    assert.deepEqual(names(await forge.add("acme/kit", { dryRun: true })), ["kit", "menu"]);
    assert.deepEqual(names(await forge.add("acme/kit@menu")), ["menu"]);
  });

  it("can have one name twice, which is said with the way to the other, and a mere copy is not", async () => {
    const forge = createForge({
      "plugins/a/skills/setup/SKILL.md": skillText("setup", "Sets up chat."),
      "plugins/b/skills/setup/SKILL.md": skillText("setup", "Sets up mail."),
      ".claude/skills/menu/SKILL.md": menuText(),
      ...MENU,
    });
    const { notes } = await forge.add("acme/kit", { dryRun: true });
    assert.equal(notes.length, 1);
    assert.match(notes[0], /two different skills named "setup".*plugins\/b\/skills\/setup$/);
    await forge.add("acme/kit", { skills: ["plugins/b/skills/setup"] });
    assert.match(forge.read("setup/SKILL.md"), /mail/);

    forge.publish({ "plugins/b": null });
    assert.match((await forge.update()).skipped[0].reason, /no longer has this skill/);
  });

  it("leave out an internal one until it is named", async () => {
    const forge = createForge({
      ...MENU,
      ".claude/skills/rel/SKILL.md": skillText("rel", "x", "y", "metadata:\n  internal: true\n"),
    });
    assert.deepEqual([names(await forge.add("acme/kit")), names(await forge.add("acme/kit@rel"))], [["menu"], ["rel"]]);
  });

  it("include those in submodules, and name each submodule that was not fetched", async () => {
    const forge = createForge(MENU);
    const submodule = forge.publish({ "SKILL.md": skillText("rooms", "Books rooms.") }, { repository: "rooms" });
    const urls = {
      "skills/rooms": "../rooms.git",
      "skills/own": forge.path("../forge/acme/rooms.git"),
      "vendor/x": "../rooms.git",
    };
    forge.publish({
      ".gitmodules": Object.entries(urls)
        .map(([path, url]) => `[submodule "${path}"]\npath = ${path}\nurl = ${JSON.stringify(url)}\n`)
        .join(""),
      ...Object.fromEntries(Object.keys(urls).map((path) => [path, { submodule }])),
    });
    const result = await forge.add("acme/kit");
    assert.deepEqual(names(result), ["menu", "rooms"]);
    assert.match(result.notes.join("\n"), /skills\/own was not fetched: .*on this machine[^]*1 submodule .*vendor\/x/);

    forge.wipe();
    rmSync(forge.path("skills-lock.json"));
    await forge.add("acme/kit/vendor/x");
    forge.wipe();
    assert.deepEqual(names(await forge.add(undefined, { frozen: true })), ["rooms"]);
  });
});

describe("a marketplace", () => {
  for (const [client, file, source, manifest] of [
    ["Claude Code", ".claude-plugin", "./.hidden/food", ".claude-plugin/plugin.json"],
    ["Codex", ".agents/plugins", { source: "local", path: "./.hidden/food" }, ".codex-plugin/plugin.json"],
    ["Copilot", ".github/plugin", ".hidden/food", "plugin.json"],
  ]) {
    it(`of ${client} gives each skill its plugin and licence`, async () => {
      const forge = createForge({
        [`${file}/marketplace.json`]: { json: { plugins: [{ name: "food", source }, "not an entry"] } },
        [`.hidden/food/${manifest}`]: { json: { name: "food", license: "MIT" } },
        ".hidden/food/skills/menu/SKILL.md": menuText(),
      });
      const [{ name, listed, license, folder, plugin }] = (await offered(forge, "acme/kit")).offers;
      assert.deepEqual(
        [name, listed, license, folder, plugin.name],
        ["menu", true, "MIT", ".hidden/food/skills/menu", "food"],
      );
    });
  }

  it("fetches another repository's plugin only when it is named, at its commit, and never runs a command", async () => {
    const forge = createForge(MENU);
    const sha = forge.publish({ "p/skills/rooms/SKILL.md": skillText("rooms", "Pinned.") }, { repository: "far" });
    forge.publish({ "p/skills/rooms/SKILL.md": skillText("rooms", "Newer.") }, { repository: "far" });
    const plugins = [
      { name: "hotel", source: { source: "git-subdir", url: "https://github.com/acme/far.git", path: "p", sha } },
      { name: "built", source: { source: "command", command: `touch ${forge.path("ran")}` } },
    ];
    forge.publish({ ".claude-plugin/marketplace.json": { json: { plugins } } });
    const all = await forge.add("acme/kit");
    assert.deepEqual(names(all), ["menu"]);
    assert.match(all.notes[0], /2 plugins elsewhere.*hotel, built/);
    const named = await forge.add("acme/kit", { skills: ["hotel", "built"] });
    assert.deepEqual(
      [names(named), statuses(named), existsSync(forge.path("ran"))],
      [["rooms"], ["built failed"], false],
    );
    assert.match(forge.read("rooms/SKILL.md"), /Pinned/);
    assert.deepEqual([forge.lock().skills.rooms.source, forge.lock().skills.rooms.commit], ["acme/far", sha]);
  });
});

describe("an address", () => {
  it("from a browser installs the skill that the page shows", async () => {
    const forge = createForge(MENU);
    forge.git("checkout", "-qb", "feature/new-menu");
    const branch = forge.publish({ "skills/menu/SKILL.md": menuText("New.") });
    forge.git("checkout", "-q", "main");
    for (const [address, commit, ref] of [
      ["https://github.com/acme/kit/tree/feature/new-menu/skills/menu", branch, "feature/new-menu"],
      ["https://gitlab.com/acme/kit/-/tree/main/skills/menu?ref_type=heads", forge.first, "main"],
      ["https://github.com/acme/kit?tab=readme-ov-file#install", forge.first],
      ["github.com/acme/kit", forge.first],
      [`acme/kit#${branch.slice(0, 7)}`, branch, branch],
    ]) {
      forge.wipe();
      await forge.add(address);
      assert.deepEqual([forge.lock().skills.menu.commit, forge.lock().skills.menu.ref], [commit, ref], address);
    }
  });

  it("is read in each forge's form", () => {
    for (const [typed, expected] of Object.entries({
      "https://www.github.com/acme/kit/#readme": "github acme/kit",
      "https://github.com/acme/kit/blob/v1/my%20skills/menu/SKILL.md?plain=1#L3": "github acme/kit v1 my skills/menu",
      "https://raw.githubusercontent.com/acme/kit/refs/heads/main/menu/SKILL.md": "github acme/kit main menu",
      "https://github.com/acme/kit/commit/abc1234": "github acme/kit abc1234",
      "gitlab:acme/team/kit": "git https://gitlab.com/acme/team/kit.git",
      "https://codeberg.org/acme/kit/src/branch/main/menu": "git https://codeberg.org/acme/kit main menu",
      "https://example.com/docs/.well-known/agent-skills/index.json": "well-known https://example.com/docs",
      "example.com/": "well-known https://example.com",
    })) {
      const { type, location, ref, subpath } = parseAddress(typed);
      assert.equal([type, location, ref, subpath].filter(Boolean).join(" "), expected);
    }
  });

  it("never gives git an option or a way out of the repository", () => {
    const parts = [
      "https://",
      "github.com/",
      "a/",
      "b",
      "/tree/",
      "/-/",
      "..",
      "%2e",
      "%",
      "#",
      "?",
      "@",
      "-",
      "/",
      ":",
    ];
    return holds(
      fc.property(fc.string({ unit: fc.constantFrom(...parts) }), (typed) => {
        try {
          const { location, ref = "", subpath = "" } = parseAddress(typed);
          assert.ok(!location.startsWith("-") && !ref.startsWith("-") && !subpath.split("/").includes(".."));
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
        }
      }),
    );
  });
});

describe("a skill's files", () => {
  it("come without a link that leads outside, nowhere or in a circle, and the warning says which", async () => {
    const links = { menu: "/home/author/kit/skills/menu", gone: "nothing", up: "..", "notes.md": "../../notes.md" };
    const files = Object.fromEntries(Object.entries(links).map(([name, link]) => [`skills/menu/${name}`, { link }]));
    const forge = createForge({ ...MENU, ...files, "notes.md": "Shared." });
    for (const source of ["acme/kit", forge.kit]) {
      forge.wipe();
      assert.deepEqual((await forge.add(source)).added[0].warnings, [
        "gone was left out: it is a link that leads nowhere.",
        "menu was left out: it is a link that leads outside the source.",
        "up was left out: it is a link that leads in a circle.",
      ]);
      assert.deepEqual([forge.list("menu"), forge.read("menu/notes.md")], [["SKILL.md", "notes.md"], "Shared."]);
    }
  });

  it("never have a path that could leave the folder or become a repository", () =>
    holds(
      fc.property(
        fc.array(fc.constantFrom("a", "..", ".", "", ".GIT", ".git. ", "git~1", "..\\a", ".g\u200cit"), {
          minLength: 1,
        }),
        (parts) => {
          const tree = new Tree();
          tree.addBytes(parts.join("/"), Buffer.from("x"));
          assert.equal(tree.namesIn("").length, parts.every((part) => part === "a") ? 1 : 0);
        },
      ),
    ));

  it("come without what git ignores, and without a .env even if it is committed", async () => {
    const forge = createForge({
      "SKILL.md": menuText(),
      ".gitignore": "out/\n*.log\n",
      ".env": "KEY=1",
      ".env.example": "KEY=",
      key: { link: ".env" },
    });
    forge.write({ [`${forge.kit}/out/a`]: "x", [`${forge.kit}/a.log`]: "x", [`${forge.kit}/.env.local`]: "KEY=2" });
    for (const source of ["acme/kit", forge.kit]) {
      forge.wipe();
      await forge.add(source);
      assert.deepEqual(forge.list("menu"), [".env.example", ".gitignore", "SKILL.md"]);
    }
  });

  it("are the same under Windows' git settings, from a repository or from a clone of it", async () => {
    const files = {
      "skills/menu/go.sh": "echo a\necho b\n",
      "skills/menu/go.cmd": "echo a\n",
      "skills/menu/again.sh": { link: "go.sh" },
    };
    const gitConfig = "[core]\nautocrlf = true\neol = crlf\nsymlinks = false\n";
    const forge = createForge({ ...MENU, ...files, ".gitattributes": "* text=auto\n*.cmd eol=crlf\n" }, { gitConfig });
    forge.git("clone", "-q", ".", forge.path("../clone"));
    assert.equal(readFileSync(forge.path("../clone/skills/menu/again.sh"), "utf8"), "go.sh");
    for (const source of ["acme/kit", "../clone"]) {
      forge.wipe();
      await forge.add(source);
      assert.deepEqual(
        ["go.sh", "again.sh", "go.cmd"].map((name) => forge.read(`menu/${name}`)),
        ["echo a\necho b\n", "echo a\necho b\n", "echo a\r\n"],
      );
    }
  });

  it("are refused on Windows if it cannot hold one of them", async () => {
    const forge = createForge(MENU);
    forge.write({ "../odd.skill": Buffer.from(zipSync({ "SKILL.md": strToU8(menuText()), "aux.md": strToU8("x") })) });
    forge.host.platform = "win32";
    assert.match((await forge.add("../odd.skill")).skipped[0].reason, /Windows allows no .*aux\.md/);
  });

  it("in git-lfs are fetched and checked, or else installed as pointers with a warning", async () => {
    const large = "A large picture.";
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(large)}\nsize ${large.length}\n`;
    const bin = temporaryFolder();
    const forge = createForge(
      { ...MENU, "skills/menu/a.png": pointer, ".gitattributes": "*.png filter=lfs\n" },
      {
        gitConfig: '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true\n',
        env: { PATH: bin + delimiter + process.env.PATH },
      },
    );
    const standIn = (script) => {
      forge.write({ [relative(forge.folder, `${bin}/git-lfs`)]: `#!/bin/sh\n${script}\n` });
      chmodSync(`${bin}/git-lfs`, 0o755);
    };
    standIn("printf wrong");
    assert.match((await forge.add("acme/kit")).added[0].warnings[0], /a\.png is only a pointer/);
    assert.equal(forge.read("menu/a.png"), pointer);

    forge.wipe();
    standIn(`printf '${large}'`);
    await forge.add("acme/kit");
    assert.equal(forge.read("menu/a.png"), large);
    forge.wipe();
    standIn("exit 1");
    assert.match((await forge.add(undefined, { frozen: true })).skipped[0].reason, /git-lfs/);
  });
});

describe("a skill that points outside its folder", () => {
  const body =
    "See [rooms](../rooms/SKILL.md) and `../../docs/style.md`.\nRun `${CLAUDE_PLUGIN_ROOT}/scripts/go.py`.\nREQUIRED SUB-SKILL: Use food:shop";
  const FILES = {
    "skills/menu/SKILL.md": menuText(body),
    ...Object.fromEntries(
      ["rooms", "shop", "other"].map((name) => [`skills/${name}/SKILL.md`, skillText(name, `Does ${name}.`)]),
    ),
    "docs/style.md": "Style.",
    "scripts/go.py": "import util",
    "scripts/util.py": "X = 1",
  };
  const problems = async (forge) => JSON.stringify(await validateSkills.run(forge.project(), {}, person));

  it("is installed alone, with what it lacks named by the review and by validate", async () => {
    const forge = createForge(FILES);
    const { added, next_steps } = await forge.add("acme/kit/skills/menu");
    assert.deepEqual(added[0].needs, { skills: ["rooms", "shop"], files: ["docs/style.md", "scripts/go.py"] });
    assert.match(await problems(forge), /belongs to \\"rooms\\"[^]*missing-plugin-file[^]*missing-sibling/);
    for (const { operation, input } of next_steps)
      await (operation === "addSkills" ? forge.add(input.source, input) : forge.update(input));
    assert.deepEqual(forge.list(), ["menu", "rooms", "shop"]);
    assert.doesNotMatch(await problems(forge), /missing-|dead-link/);
  });

  it("can bring them along, and that is restored even after another tool has dropped the keys", async () => {
    const forge = createForge(FILES);
    const seen = [];
    const review = async (items) => (
      seen.push(items.map(({ name }) => name)),
      { names: seen.at(-1), withNeeded: seen.length === 1 }
    );
    await forge.add("acme/kit@menu", { review });
    assert.deepEqual(seen, [["menu"], ["menu", "rooms", "shop"]]);
    const text = forge.read();
    assert.match(
      text,
      /\(\.\.\/rooms\/SKILL\.md\) and `_shared\/docs\/style\.md`\.\nRun `\$\{CLAUDE_SKILL_DIR\}\/_shared\/scripts\/go\.py`/,
    );
    assert.deepEqual(forge.list("menu/_shared/scripts"), ["go.py", "util.py"]);
    forge.editLock(({ skills }) => delete skills.menu.withNeeded && delete skills.menu.commit);
    forge.wipe("menu");
    await forge.add(undefined, { frozen: true });
    assert.equal(forge.read(), text);
  });
});

describe("a website's index", () => {
  const $schema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
  let [server, site, pages] = [];
  before(async () => {
    server = createServer(({ url }, response) => response.writeHead(url in pages ? 200 : 404).end(pages[url]));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    site = `http://127.0.0.1:${server.address().port}`;
  });
  after(() => void server.close());

  it("gives single files, zip and tar archives, and refuses a download that fails its digest", async () => {
    const forge = createForge(MENU);
    forge.write({ "../packed/SKILL.md": skillText("tarred", "x"), "../packed/scripts/a.sh": "true" });
    const files = {
      menu: menuText(),
      zipped: Buffer.from(zipSync({ "SKILL.md": strToU8(skillText("zipped", "x")) })),
      tarred: await buffer(createTar({ gzip: true, cwd: forge.path("../packed") }, ["."])),
      forged: skillText("forged", "x"),
    };
    const publish = () => {
      const skills = Object.entries(files).map(([name, bytes]) => ({
        name,
        type: typeof bytes === "string" ? "skill-md" : "archive",
        url: `/files/${name}`,
        digest: `sha256:${sha256(bytes)}`,
      }));
      pages = Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`/files/${name}`, bytes]));
      Object.assign(pages, {
        "/.well-known/agent-skills/index.json": JSON.stringify({ $schema, skills }),
        "/files/forged": "other",
      });
    };
    publish();
    const result = await forge.add(site);
    assert.deepEqual([names(result), statuses(result)], [["menu", "tarred", "zipped"], ["forged failed"]]);
    assert.match(result.skipped[0].reason, /digest/);
    assert.equal(forge.read("tarred/scripts/a.sh"), "true");

    files.menu = menuText("Plan the month.");
    publish();
    await forge.update();
    assert.match(forge.read(), /month/);
  });

  it("is not needed for a marketplace's archive, which is checked, locked and restored by its digest", async () => {
    const zip = zipSync({ "hotel-1.0/skills/rooms/SKILL.md": strToU8(skillText("rooms", "Books rooms.")) });
    pages = { "/hotel": Buffer.from(zip) };
    const archive = { source: "archive", url: `${site}/hotel` };
    const plugins = [
      { name: "hotel", source: { ...archive, sha256: sha256(zip) } },
      { name: "forged", source: { ...archive, sha256: sha256("other") } },
      { name: "unchecked", source: archive },
      { name: "packed", source: { source: "npm", package: "hotel" } },
    ];
    const forge = createForge({ ...MENU, ".claude-plugin/marketplace.json": { json: { plugins } } });
    const result = await forge.add("acme/kit", { skills: ["forged", "hotel", "unchecked", "packed"] });
    assert.deepEqual(names(result), ["rooms"]);
    assert.match(result.skipped.map(({ reason }) => reason).join("\n"), /not match its digest.*\n.*sha256.*\n.*"npm"/);

    forge.wipe();
    assert.deepEqual(names(await forge.add(undefined, { frozen: true })), ["rooms"]);
    assert.equal((await forge.check()).ok, true);
    assert.deepEqual(statuses(await forge.add(`${site}/hotel#${sha256(zip)}`)), ["rooms current"]);
    forge.wipe();
    pages["/hotel"] = Buffer.from(zipSync({ "SKILL.md": strToU8(skillText("rooms", "Swapped.")) }));
    assert.deepEqual(statuses(await forge.add(undefined)), ["rooms failed"]);
  });

  it("of the first draft is read too, at an address that could have been a repository's", async () => {
    const skills = [
      { name: "menu", files: ["SKILL.md", "a.md"] },
      { name: "out", files: ["../x"] },
    ];
    pages = {
      "/docs/.well-known/skills/index.json": JSON.stringify({ skills }),
      "/docs/.well-known/skills/menu/SKILL.md": menuText(),
      "/docs/.well-known/skills/menu/a.md": "a",
    };
    const forge = createForge(MENU);
    assert.deepEqual(
      [statuses(await forge.add(`${site}/docs`)), forge.list("menu")],
      [["out failed"], ["SKILL.md", "a.md"]],
    );
  });
});

describe("the question at a terminal", () => {
  it("hides no part of what it asks about", async () => {
    const stray = Array.from({ length: 8 }, (_, number) => [`skills/menu/stray-${number}`, { link: "nowhere" }]);
    const forge = createForge({ ...MENU, ...Object.fromEntries(stray) });
    const { message } = await forge.add("acme/kit", {}, { surface: "cli" }).catch((error) => error);
    assert.equal(message.match(/stray-\d was left out/g).length, 8);
  });
});

describe("installing for clients", () => {
  it("names an installed client that cannot see the skill, and links it when asked", async () => {
    const forge = createForge(MENU);
    forge.write({ "~/.claude/settings.json": "{}" });
    await assert.rejects(forge.add("acme/kit", { clients: ["clod"] }), { code: "unknown-client" });
    const { stdout, code } = await forge.cli(["add", "acme/kit", "--yes"]);
    assert.match(stdout, /Claude Code cannot see menu\.[^]*Next: skilldeck enable menu --client claude-code/);
    assert.equal(code, 0);
    await forge.add("acme/kit", { clients: ["all"] });
    assert.ok(lstatSync(forge.path(".claude/skills/menu")).isSymbolicLink());
  });

  it("does not advise linking a skill that is switched off", async () => {
    const forge = createForge(MENU);
    forge.write({ "~/.claude/settings.json": "{}" });
    await forge.add("acme/kit");
    await forge.cli(["disable", "menu"]);
    assert.deepEqual((await forge.add(undefined, { frozen: true })).unseen, []);
  });

  it("takes the skills and the clients from a review", async () => {
    const forge = createForge({ ...MENU, "skills/rooms/SKILL.md": skillText("rooms", "x") });
    forge.write({ "~/.claude/settings.json": "{}", "~/.codex/config.toml": "" });
    async function review(items, { clients, readers }) {
      assert.deepEqual(structuredClone(items)[0].changes, [
        { path: "SKILL.md", change: "added", before: "", after: menuText() },
      ]);
      assert.deepEqual(clients, [{ id: "claude-code", label: "Claude Code", selected: true }]);
      assert.deepEqual(readers.toSorted(), ["Codex", "VS Code"]);
      return { names: ["menu"], clients: ["claude-code"] };
    }
    await forge.add("acme/kit", { review }, { surface: "editor" });
    assert.deepEqual([forge.list(), existsSync(forge.path(".claude/skills/menu/SKILL.md"))], [["menu"], true]);
  });
});
