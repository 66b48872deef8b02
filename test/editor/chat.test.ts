import assert from "node:assert/strict";
import * as vscode from "vscode";
import manifest from "../../package.json";
import { switchSkills } from "../../src/operations/skills/skills";
import { scriptModel } from "../support/editor-scripted-model";
import { eventually } from "../support/eventually";
import { person, skill } from "../support/sandbox";
import { callTool, home, outsideProject, write } from "./window";

/** Sends a chat message to the scripted participant, and returns what its model was sent. */
async function chat(replies) {
  const { requests } = scriptModel(home, [...replies, { text: "Done." }]);
  await eventually(async () => assert.equal((await vscode.lm.selectChatModels({ vendor: "scripted" })).length, 1));
  await vscode.commands.executeCommand("workbench.action.chat.open", {
    query: "@scripted go",
    modelSelector: { vendor: "scripted" },
    blockOnResponse: true,
  });
  await eventually(() => assert.equal(requests().length, replies.length + 1));
  return requests().at(-1);
}

describe("chat tools", () => {
  before(async () => {
    write({
      ...skill("tide-tables", "Predicts high and low tides for a harbour.", {
        body: "Start from the harbour's datum. See [ports](references/ports.md).",
        files: { "references/ports.md": "Brest is the reference port." },
      }),
      ...skill("knots", "Explains how to tie sailing knots.", { body: "Begin with a bowline." }),
    });
    await eventually(async () => assert.match(await callTool("use_skill", {}), /knots/));
  });

  it("a participant's model gets the catalog, then one skill's instructions, then one file", async () => {
    const { messages, tools } = await chat([
      { tool: "use_skill", input: {} },
      { tool: "use_skill", input: { name: "tide-tables" } },
      { tool: "read_skill_file", input: { name: "tide-tables", path: "references/ports.md" } },
    ]);
    const [, , catalog, , instructions, , file] = messages;
    assert.deepEqual(tools.toSorted(), manifest.contributes.languageModelTools.map(({ name }) => name).toSorted());
    assert.match(catalog, /Predicts high and low tides/);
    assert.doesNotMatch(catalog, /datum/);
    assert.match(instructions, /Start from the harbour's datum/);
    assert.doesNotMatch(instructions, /Brest/);
    assert.equal(file, "Brest is the reference port.");
  });

  it("a skill that another process disables is refused, and the model is told why", async () => {
    await switchSkills.run(outsideProject(), { names: ["knots"], enabled: false }, person);
    const { messages } = await chat([{ tool: "use_skill", input: { name: "knots" } }]);
    assert.match(messages.at(-1), /^failed: .*"knots" is disabled/);
    assert.doesNotMatch(await callTool("use_skill", {}), /knots/);
  });

  it("compose selects the skill that fits, with no path of this machine", async () => {
    const text = await callTool("compose", { request: "predict the high tides for this harbour" });
    assert.deepEqual(
      JSON.parse(text).selectedSkills.map(({ name }) => name),
      ["tide-tables"],
    );
    assert.ok(!text.includes(home));
  });

  it("an edit on disk is served with no rescan", async () => {
    write(skill("tide-tables", "Predicts high and low tides for a harbour.", { body: "Mind the spring tides." }));
    await eventually(async () => assert.match(await callTool("use_skill", { name: "tide-tables" }), /spring tides/));
  });

  it("input is checked, since VS Code does not enforce the schema", async () => {
    await assert.rejects(callTool("read_skill_file", { name: 7 }), /"name" must be text/);
    await assert.rejects(
      callTool("read_skill_file", { name: "tide-tables", path: "../knots/SKILL.md" }),
      /tide-tables/,
    );
  });
});
