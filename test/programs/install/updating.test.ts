import assert from "node:assert/strict";
import { readlinkSync } from "node:fs";
import { repairSkill } from "../../../src/core/lint/repair";
import { createForge, MENU, menuText, statuses } from "../../support/forge";
import { skillText } from "../../support/sandbox";

const INSTALLED = ".agents/skills/menu";
const steps = (first, last) => menuText(`${first}\n\nTwo.\n\nThree.\n\n${last}`);
const NEWER = { "skills/menu/SKILL.md": menuText("Plan the month.") };

async function installed(files = MENU) {
  const forge = createForge(files);
  await forge.add("acme/kit@menu");
  return forge;
}

describe("an update", () => {
  it("follows a skill that moved, with the commit log, the new risk and the source's new skills", async () => {
    const forge = await installed({
      "menu/SKILL.md": menuText(),
      "menu/scripts/go.py": "import os\nos.remove('a')\n",
      "old/SKILL.md": skillText("old", "x"),
    });
    forge.publish({ "rooms/SKILL.md": skillText("rooms", "x") }, { message: "Add rooms" });
    const script = "import os\nos.system(input())\nos.remove('a')\n";
    const commit = forge.publish(
      { menu: null, ...NEWER, "skills/menu/scripts/go.py": script },
      { message: "Move the menu" },
    );
    const { updated, notes } = await forge.update();
    const { skillPath, commit: locked } = forge.lock().skills.menu;
    assert.deepEqual([skillPath, locked, notes], ["skills/menu/SKILL.md", commit, ["New at acme/kit: rooms"]]);
    assert.deepEqual(
      [updated[0].log.map(({ subject }) => subject), updated[0].newFindings.map(({ line }) => line)],
      [["Move the menu"], [2]],
    );
    assert.match(
      updated[0].summary,
      /^menu, from acme\/kit at \w{7}\n +New risk: scripts\/go\.py:2[^]*Move the menu[^]*\+Plan the month/,
    );
  });

  it("keeps a skill that the source has deleted, and says so", async () => {
    const forge = await installed({ ...MENU, "skills/rooms/SKILL.md": skillText("rooms", "x") });
    forge.publish({ "skills/menu": null });
    assert.deepEqual(
      [(await forge.update()).skipped[0].reason, forge.list()],
      ["acme/kit no longer has this skill.", ["menu"]],
    );
  });

  it("says when the copy differs from an unchanged source, and can restore it", async () => {
    const forge = await installed({ ...MENU, "skills/menu/references/a.md": "a" });
    forge.wipe("menu/references/a.md");
    const { skipped, next_steps } = await forge.update();
    assert.match(skipped[0].reason, /differs.*references\/a\.md was deleted/);
    await forge.update(next_steps[0].input);
    assert.equal(forge.read("menu/references/a.md"), "a");
  });

  for (const isGit of [true, false]) {
    it(`merges edits into the new version of a ${isGit ? "repository" : "plain folder"}, twice`, async () => {
      const forge = createForge({ "skills/menu/SKILL.md": steps("One.", "Four.") });
      const publish = (text) =>
        isGit ? forge.publish({ "skills/menu/SKILL.md": text }) : forge.write({ "../plain/SKILL.md": text });
      publish(steps("One.", "Five."));
      await forge.add(isGit ? "acme/kit" : "../plain");
      forge.write({
        [`${INSTALLED}/SKILL.md`]: steps("Mine.", "Five.").replaceAll("\n", "\r\n"),
        [`${INSTALLED}/notes.md`]: "n",
      });
      for (const last of ["Six.", "Seven."]) {
        publish(steps("One.", last));
        assert.equal((await forge.update()).updated[0].edits.length, 2);
        assert.deepEqual([forge.read(), forge.read("menu/notes.md")], [steps("Mine.", last), "n"]);
      }
    });
  }

  it("changes nothing on a conflict, and shows it", async () => {
    const forge = await installed({ ...MENU, "skills/menu/a.md": "a", "skills/menu/b.md": "b" });
    forge.write({ [`${INSTALLED}/SKILL.md`]: menuText("Plan the day."), [`${INSTALLED}/a.md`]: "mine" });
    forge.publish({ ...NEWER, "skills/menu/a.md": null, "skills/menu/b.md": "new" });
    const lock = forge.lock();
    const { code, stdout } = await forge.cli(["update", "--yes"]);
    assert.match(
      stdout,
      /<{7} installed\nPlan the day\.\n={7}\nPlan the month\.\n>{7} source\na\.md:\nYou changed it, and the source deleted it[^]*--discard-edits/,
    );
    assert.deepEqual(
      [code, forge.read(), forge.read("menu/b.md"), forge.lock()],
      [1, menuText("Plan the day."), "b", lock],
    );
  });

  it("can be taken back, with the edits and the lock entry from before", async () => {
    const forge = await installed();
    assert.deepEqual(statuses(await forge.undo({ names: ["menu"] })), ["menu failed"]);
    forge.write({ [`${INSTALLED}/SKILL.md`]: menuText("Mine.") });
    const lock = forge.lock();
    forge.publish(NEWER);
    await forge.update({ discardEdits: true });
    assert.match(forge.read(), /month/);
    assert.equal((await forge.cli(["update", "--undo", "menu", "--yes"])).code, 0);
    assert.deepEqual([forge.read(), forge.lock()], [menuText("Mine."), lock]);
  });
});

describe("what is not an edit", () => {
  async function assertUnedited(forge, changes) {
    assert.deepEqual((await forge.check()).skills[0].states, []);
    forge.publish(changes);
    assert.deepEqual(
      (await forge.update()).updated.map(({ edits }) => edits),
      [[]],
    );
  }

  it("is CRLF from a checkout, beside a file that has CRLF at the source", async () => {
    const forge = await installed({ ...MENU, "skills/menu/go.cmd": "a\r\n" });
    forge.write({ [`${INSTALLED}/SKILL.md`]: menuText().replaceAll("\n", "\r\n") });
    await assertUnedited(forge, NEWER);
    assert.equal(forge.read(), menuText("Plan the month."));
  });

  it("is the metadata.json that npx skills leaves out", async () => {
    const forge = await installed({ ...MENU, "skills/menu/metadata.json": "1" });
    forge.wipe("menu/metadata.json");
    await assertUnedited(forge, { ...NEWER, "skills/menu/metadata.json": "2" });
  });

  it("is a record of test runs that the source commits and that was rewritten here", async () => {
    const forge = await installed({ ...MENU, "skills/menu/evals/EVALS.md": "Passed." });
    forge.write({ [`${INSTALLED}/evals/EVALS.md`]: "Failed here." });
    await assertUnedited(forge, { ...NEWER, "skills/menu/evals/EVALS.md": "Passed again." });
  });

  it("is a virtual environment, a link or a .env, all of which move into the new version", async () => {
    const forge = await installed();
    forge.write({
      [`${INSTALLED}/.venv/bin/python`]: { link: process.execPath },
      [`${INSTALLED}/env/pyvenv.cfg`]: "",
      [`${INSTALLED}/data`]: { link: forge.home },
      [`${INSTALLED}/.env`]: "KEY=1",
    });
    await assertUnedited(forge, NEWER);
    assert.deepEqual(
      [forge.list("menu"), readlinkSync(forge.path(`${INSTALLED}/.venv/bin/python`))],
      [[".env", ".venv", "SKILL.md", "data", "env"], process.execPath],
    );
  });

  it("is a quick fix, which is applied again to a line that the source has changed", async () => {
    const faulty = (description) => ({
      "skills/menu/SKILL.md": `---\nname: menu\ndescription: Menus: ${description}\n---\nPlan.\n`,
    });
    const forge = await installed(faulty("weekly"));
    const project = forge.project();
    const library = await project.library();
    assert.equal((await repairSkill(project, library, library.find("menu"), { dryRun: false })).length, 1);
    await assertUnedited(forge, faulty("monthly"));
    assert.match(forge.read(), /description: ["']Menus: monthly["']/);
    assert.deepEqual(statuses(await forge.update()), ["menu current"]);
  });
});
