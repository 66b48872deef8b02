import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { eventually } from "../support/eventually";
import { skillText } from "../support/sandbox";
import { folder, write } from "./window";

const pathOf = (name) => join(folder, ".agents", "skills", name);

async function open(name, content, more = {}) {
  write({ [`.agents/skills/${name}`]: content, ...more });
  return (await vscode.window.showTextDocument(vscode.Uri.file(pathOf(name)))).document;
}

function hasProblems({ uri }, expected) {
  return eventually(() => {
    const own = vscode.languages.getDiagnostics(uri).filter(({ source }) => source === "Skilldeck");
    assert.deepEqual(
      own.map(({ code, range }) => `${range.start.line + 1} ${code}`),
      expected,
    );
  });
}

async function applyFix({ uri }, line, title) {
  const { edit, command } = await eventually(async () => {
    const actions = await vscode.commands.executeCommand(
      "vscode.executeCodeActionProvider",
      uri,
      new vscode.Range(line - 1, 0, line - 1, 1),
    );
    return (
      actions.find((action) => title.test(action.title)) ??
      assert.fail(`Offered: ${actions.map((action) => action.title)}`)
    );
  });
  await (edit
    ? vscode.workspace.applyEdit(edit)
    : vscode.commands.executeCommand(command.command, ...command.arguments));
}

describe("problems on SKILL.md", () => {
  afterEach(() => vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor"));

  it("appear in unsaved text, and a fix changes just its line, keeping CRLF", async () => {
    const before = "---\r\nname: rigging\r\ndescription: Tunes a mast\r\nlicense:   MIT  # kept\r\n---\r\nBody\r\n";
    const document = await open("rigging/SKILL.md", before);
    await vscode.window.activeTextEditor.edit((edit) =>
      edit.insert(document.lineAt(2).range.end, ": shrouds and stays"),
    );
    await hasProblems(document, ["3 unquoted-colon"]);
    await applyFix(document, 3, /quot/i);
    assert.equal(document.getText(), before.replace("Tunes a mast", '"Tunes a mast: shrouds and stays"'));
    await hasProblems(document, []);
  });

  it("appear for a workspace skill that is not open, and go when it is corrected on disk", async () => {
    const file = { uri: vscode.Uri.file(pathOf("tacking/SKILL.md")) };
    write({ ".agents/skills/tacking/SKILL.md": skillText("gybing", "Turns through the wind.") });
    await vscode.commands.executeCommand("skilldeck.rescan");
    await hasProblems(file, ["2 name-mismatch"]);
    write({ ".agents/skills/tacking/SKILL.md": skillText("tacking", "Turns through the wind.") });
    await hasProblems(file, []);
  });

  it("do not repeat VS Code's own, and still bring their fixes", async () => {
    const text = skillText("anchoring", "Chooses an anchorage.", "See [depths](references/Depths.md).");
    const document = await open("anchoring/SKILL.md", text.replace("Depths", "old/depths"), {
      ".agents/skills/anchoring/references/depths.md": "Three times the depth.",
    });
    await eventually(() =>
      assert.deepEqual(
        vscode.languages.getDiagnostics(document.uri).map(({ source, range }) => [source, range.start.line + 1]),
        [[undefined, 6]],
      ),
    );
    await applyFix(document, 6, /Link to references\/depths.md/);
    assert.equal(document.getText(), text.replace("Depths", "depths"));
  });

  it("a byte order mark is removed from the saved file, and stays away at the next save", async () => {
    const text = skillText("reefing", "Shortens sail in a blow.");
    const document = await open("reefing/SKILL.md", `\ufeff${text}`);
    await hasProblems(document, ["1 byte-order-mark"]);
    await applyFix(document, 1, /UTF-8/);
    assert.equal(readFileSync(pathOf("reefing/SKILL.md"), "utf8"), text);
    const editor = vscode.window.activeTextEditor;
    await editor.edit((edit) => edit.insert(new vscode.Position(editor.document.lineCount, 0), "More.\n"));
    await editor.document.save();
    assert.equal(readFileSync(pathOf("reefing/SKILL.md"), "utf8"), `${text}More.\n`);
  });

  it("a file name in the wrong case is corrected, and the editor follows", async () => {
    const document = await open("mooring/skill.md", skillText("mooring", "Picks up a mooring buoy."));
    await hasProblems(document, ["1 file-name-case"]);
    await applyFix(document, 1, /Rename the file/);
    assert.deepEqual(readdirSync(pathOf("mooring")), ["SKILL.md"]);
    assert.equal(vscode.window.activeTextEditor.document.uri.fsPath, pathOf("mooring/SKILL.md"));
  });

  it("a folder is renamed to a valid name", async () => {
    const document = await open(
      "Man Overboard/SKILL.md",
      skillText("man-overboard", "Recovers a person from the water."),
    );
    await applyFix(document, 2, /folder/i);
    assert.ok(existsSync(pathOf("man-overboard/SKILL.md")));
    assert.ok(!existsSync(pathOf("Man Overboard")));
  });
});
