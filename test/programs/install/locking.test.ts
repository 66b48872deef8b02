import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { lockCheck } from "../../../src/operations/doctor/lock-check";
import { addSkills } from "../../../src/operations/install/install";
import { createForge, MENU, menuText, statuses } from "../../support/forge";
import { createSandbox, person, skillText } from "../../support/sandbox";

const NEWER = { "skills/menu/SKILL.md": menuText("Plan the month.") };
const FROZEN = { frozen: true };

describe("installing from the lock file", () => {
  for (const [what, source, change] of [
    ["at the recorded commit", () => "acme/kit", () => undefined],
    ["from a local clone", ({ kit }) => kit, () => undefined],
    ["when another tool has dropped the commit", () => "acme/kit", (entry) => delete entry.commit],
    ["when the commit belongs to another version", () => "acme/kit", (entry, newer) => (entry.commit = newer)],
    ["when the commit is gone", () => "acme/kit", (entry) => (entry.commit = "1".repeat(40))],
  ]) {
    it(`gives the locked bytes ${what}`, async () => {
      const forge = createForge(MENU);
      await forge.add(source(forge));
      assert.equal(forge.lock().skills.menu.commit, forge.first);
      const newer = forge.publish({ skills: null, "moved/menu/SKILL.md": menuText("Plan the month.") });
      forge.editLock(({ skills }) => change(skills.menu, newer));
      const lock = readFileSync(forge.path("skills-lock.json"), "utf8");
      forge.wipe();
      await forge.add(undefined, FROZEN);
      assert.deepEqual([forge.read(), readFileSync(forge.path("skills-lock.json"), "utf8")], [menuText(), lock]);
      forge.wipe();
      await forge.add();
      assert.deepEqual([forge.read(), forge.lock().skills.menu.commit], [menuText(), forge.first]);
    });
  }

  it("installs nothing newer when the locked version is gone", async () => {
    const forge = createForge(MENU);
    await forge.add("acme/kit");
    forge.editLock(({ skills }) => (skills.menu.computedHash = "0".repeat(64)));
    forge.wipe();
    const { code, stdout } = await forge.cli(["add", "--yes"]);
    assert.match(stdout, /no longer has the locked version[^]*Next: skilldeck add acme\/kit --skill menu/);
    assert.deepEqual([code, existsSync(forge.path(".agents/skills"))], [1, false]);
  });

  it("follows a teammate's newer lock, but never over an edit, and a frozen install fails on either", async () => {
    const forge = createForge(MENU);
    await forge.add("acme/kit");
    forge.publish(NEWER);
    await forge.update();
    forge.write({ ".agents/skills/menu/SKILL.md": menuText() });
    assert.deepEqual(statuses(await forge.add(undefined, FROZEN)), ["menu edited"]);
    await forge.add();
    assert.match(forge.read(), /month/);

    forge.write({ ".agents/skills/menu/SKILL.md": menuText("Mine.") });
    assert.deepEqual(statuses(await forge.add()), ["menu current"]);
    const { code, stdout } = await forge.cli(["add", "--frozen"]);
    assert.match(stdout, /SKILL\.md was changed/);
    assert.deepEqual([code, forge.read()], [1, menuText("Mine.")]);
  });

  it("is the next step after a pulled lock file, even when the source has moved on", async () => {
    const forge = createForge(MENU);
    await forge.add("acme/kit");
    forge.publish(NEWER);
    assert.match((await forge.cli(["update", "--check"])).stdout, /Next: skilldeck update\n/);
    await forge.update();
    forge.write({ ".agents/skills/menu/SKILL.md": menuText() });
    forge.publish({ "skills/menu/SKILL.md": menuText("Plan the year.") });
    const lock = readFileSync(forge.path("skills-lock.json"), "utf8");
    const { stdout } = await forge.cli(["update", "--check"]);
    assert.deepEqual(stdout.match(/skilldeck .*/g), ["skilldeck add"]);
    await forge.cli(["add", "--yes"]);
    assert.equal(forge.read(), menuText("Plan the month."));
    assert.equal(readFileSync(forge.path("skills-lock.json"), "utf8"), lock);
  });

  it("reads and writes a version 2 lock, in which a version 1 hash is accepted too", async () => {
    const forge = createForge({ ...MENU, "skills/rooms/SKILL.md": "a\r\nb", "skills/rooms/metadata.json": "{}" });
    await forge.add("acme/kit@menu");
    forge.editLock((lock) => (lock.version = 2));
    await forge.add("acme/kit@rooms");
    const expected = createHash("sha256").update("SKILL.md\x003\x00a\nb").digest("hex");
    assert.deepEqual([forge.lock().version, forge.lock().skills.rooms.computedHash], [2, expected]);
    forge.wipe();
    assert.deepEqual([(await forge.add(undefined, FROZEN)).skipped, forge.list()], [[], ["menu", "rooms"]]);
  });

  it("is not frozen without a lock file, or with a source", async () => {
    const forge = createForge(MENU);
    await assert.rejects(forge.add(undefined, FROZEN), /no lock file/);
    await assert.rejects(forge.add("acme/kit", FROZEN), { code: "usage" });
  });
});

describe("a copy that is there already and has no entry in the lock file", () => {
  it("gets one if it is exactly the source's", async () => {
    const forge = createForge(MENU);
    forge.write({ ".agents/skills/menu/SKILL.md": menuText() });
    await forge.add("acme/kit", { dryRun: true });
    assert.throws(forge.lock, { code: "ENOENT" });
    assert.deepEqual(statuses(await forge.add("acme/kit")), ["menu current"]);
    assert.equal(forge.lock().skills.menu.commit, forge.first);
  });
});

describe("a skill's folder without its SKILL.md", () => {
  it("counts as missing if only what git ignores is left in it", async () => {
    const forge = createForge(MENU);
    await forge.add("acme/kit");
    forge.wipe("menu/SKILL.md");
    forge.write({ ".agents/skills/menu/scripts/__pycache__/plan.pyc": "" });
    assert.deepEqual((await forge.check()).skills[0].states, ["missing"]);
    await forge.add(undefined);
    assert.deepEqual(forge.list("menu"), ["SKILL.md"]);
  });

  it("is left alone if anything else is, and an update offers to discard that", async () => {
    const forge = createForge({ ...MENU, "skills/menu/notes.md": "Old." });
    await forge.add("acme/kit");
    forge.wipe("menu/SKILL.md");
    forge.publish({ "skills/menu/notes.md": "New." });
    await forge.add(undefined);
    const { skipped, next_steps } = await forge.update();
    assert.deepEqual([skipped[0].conflicts[0].path, forge.list("menu")], ["SKILL.md", ["notes.md"]]);
    await forge.update(next_steps[0].input);
    assert.deepEqual(forge.list("menu"), ["SKILL.md", "notes.md"]);
  });
});

describe("an edited copy whose lock file a teammate has moved on", () => {
  const steps = (changes) =>
    menuText(Array.from({ length: 9 }, (_, step) => changes[step] ?? `Step ${step}.`).join("\n"));
  const publish = (forge, changes) => forge.publish({ "skills/menu/SKILL.md": steps(changes) });
  const edit = (forge, changes) => forge.write({ ".agents/skills/menu/SKILL.md": steps(changes) });

  /** Returns this machine, which has edited its copy and then pulled the teammate's lock file. */
  async function pulled(edits, { isRecorded = true } = {}) {
    const forge = createForge({ "skills/menu/SKILL.md": steps({}) });
    await forge.add("acme/kit");
    publish(forge, { 4: "Theirs." });
    const teammate = createSandbox({ "~/.gitconfig": readFileSync(forge.path("~/.gitconfig")) });
    await addSkills.run(teammate.project(), { source: "acme/kit" }, person);
    forge.write({ "skills-lock.json": readFileSync(teammate.path("skills-lock.json")) });
    edit(forge, edits);
    if (!isRecorded) rmSync(forge.path("~/.skilldeck/cache"), { recursive: true });
    return forge;
  }

  for (const isRecorded of [true, false]) {
    const how = isRecorded ? "from the record" : "from the source's history";
    it(`gets the locked version merged in by add, with its base ${how}`, async () => {
      const forge = await pulled({ 0: "Mine." }, { isRecorded });
      assert.deepEqual((await forge.check()).skills[0].states, ["edited", "outdated"]);
      await forge.add();
      assert.equal(forge.read(), steps({ 0: "Mine.", 4: "Theirs." }));
      assert.deepEqual((await forge.check()).skills[0].states, ["edited"]);
    });

    it(`loses none of the source's changes in an update, with its base ${how}`, async () => {
      const forge = await pulled({ 0: "Mine." }, { isRecorded });
      publish(forge, { 4: "Theirs.", 8: "Later." });
      await forge.update();
      assert.equal(forge.read(), steps({ 0: "Mine.", 4: "Theirs.", 8: "Later." }));
    });
  }

  it("gets it again after that was undone", async () => {
    const forge = await pulled({ 0: "Mine." });
    await forge.add();
    await forge.undo({ names: ["menu"] });
    await forge.add();
    assert.equal(forge.read(), steps({ 0: "Mine.", 4: "Theirs." }));
  });

  it("is left as it is on a conflict", async () => {
    const forge = await pulled({ 4: "Mine." });
    const { skipped } = await forge.add();
    assert.match(skipped[0].conflicts[0].text, /Mine[^]*Theirs/);
    assert.equal(forge.read(), steps({ 4: "Mine." }));
  });

  it("needs nothing if git has merged the skill's files too", async () => {
    const forge = await pulled({ 0: "Mine.", 4: "Theirs." });
    assert.deepEqual(statuses(await forge.add()), ["menu current"]);
  });

  it("keeps an edit that takes back the source's last change", async () => {
    const forge = await pulled({});
    await forge.add();
    edit(forge, { 0: "Mine." });
    publish(forge, { 4: "Theirs.", 8: "Later." });
    await forge.update();
    assert.equal(forge.read(), steps({ 0: "Mine.", 8: "Later." }));
  });
});

describe("a copy that differs only in its line endings", () => {
  it("gets the source's very bytes when edits are discarded", async () => {
    const forge = createForge(MENU);
    await forge.add("acme/kit");
    forge.write({ ".agents/skills/menu/SKILL.md": menuText().replaceAll("\n", "\r\n") });
    await forge.update({ discardEdits: true });
    assert.equal(forge.read(), menuText());
    assert.deepEqual(statuses(await forge.update({ discardEdits: true })), ["menu current"]);
  });
});

describe("a skill whose name another source's skill has", () => {
  it("is refused, with the source of the installed one", async () => {
    const forge = createForge(MENU);
    forge.publish(NEWER, { repository: "other" });
    await forge.add("acme/kit");
    const { skipped } = await forge.add(`${pathToFileURL(forge.path("../forge/acme/other.git"))}@menu`);
    assert.match(skipped[0].reason, /another skill of this name, from acme\/kit/);
  });
});

describe("checking the lock file", () => {
  it("lists what is outdated, edited or missing, and Doctor names what is missing", async () => {
    const others = ["fine", "lost", "mine"].map((name) => [`skills/${name}/SKILL.md`, skillText(name, "x")]);
    const forge = createForge({ ...MENU, ...Object.fromEntries(others) });
    await forge.add("acme/kit");
    assert.equal((await forge.check()).ok, true);
    forge.publish(NEWER);
    forge.wipe("lost");
    forge.write({ ".agents/skills/mine/notes.md": "x" });
    const { code, json } = await forge.cli(["update", "--check", "--json"]);
    assert.deepEqual(
      [code, json.skills.map(({ name, states }) => `${name} ${states}`)],
      [1, ["fine ", "lost missing", "menu outdated", "mine edited"]],
    );
    const { warning, items } = await lockCheck(forge.project(), person);
    assert.deepEqual([warning, items], [true, [`lost, in ${forge.path("skills-lock.json")}`]]);
  });
});

describe("a pin", () => {
  it("holds until it is moved or dropped", async () => {
    const forge = createForge(MENU);
    forge.git("tag", "v1");
    forge.publish(NEWER);
    forge.git("tag", "-am", "Release", "v2");
    await forge.add("acme/kit#v1");
    assert.deepEqual(statuses(await forge.update()), ["menu current"]);
    const { next_steps } = await forge.add("acme/kit#v2");
    await forge.update(next_steps[0].input);
    assert.deepEqual([forge.lock().skills.menu.ref, forge.read()], ["v2", menuText("Plan the month.")]);
    await forge.update({ ref: "HEAD" });
    assert.equal(forge.lock().skills.menu.ref, undefined);
  });
});

describe("the question before a skill is written", () => {
  it("shows the home folder as ~", async () => {
    const { stderr } = await createForge(MENU).cli(["add", "acme/kit", "--global"]);
    assert.match(stderr, /Install 1 skill into ~.\.agents.skills\?/);
  });

  for (const [path, expected] of [
    ["skills/menu/LICENSE.txt", /Licence: Apache-2\.0/],
    ["LICENSE", /Licence: See its source/],
  ]) {
    it(`does not deny the licence in ${path} when an update is undone`, async () => {
      const forge = createForge({ ...MENU, [path]: "Apache License\nVersion 2.0" });
      await forge.add("acme/kit");
      forge.publish(NEWER);
      await forge.update();
      assert.match((await forge.undo({ names: ["menu"] })).restored[0].summary, expected);
    });
  }
});
