import { basename, join } from "node:path";
import * as vscode from "vscode";
import { oneLine, shorten } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import type { ListedSuite } from "../../operations/evals/suites";
import type { SkillVerdict } from "../../operations/evals/verdicts";
import type { Session } from "../session";

interface Shown {
  project: ProjectRef;
  suite: ListedSuite;
  verdict: SkillVerdict | undefined;
}

/** What each top-level item stands for. Its id is the skill's folder, and a child's id is the test's. */
export const shownSuites = new WeakMap<vscode.TestItem, Shown>();

export async function showSuites(session: Session, controller: vscode.TestController): Promise<void> {
  const found = new Map<string, Shown>();
  for (const project of await session.engine.projects()) {
    const verdicts = new Map((await session.run("latestVerdicts", project, {})).map((entry) => [entry.path, entry]));
    for (const suite of await session.run("listSuites", project, {}))
      if (!found.has(suite.path)) found.set(suite.path, { project, suite, verdict: verdicts.get(suite.path) });
  }
  controller.items.replace([...found.values()].map((shown) => suiteItem(controller, shown)));
}

export function lineRange(line: number): vscode.Range {
  return new vscode.Range(line - 1, 0, line - 1, 0);
}

function suiteItem(controller: vscode.TestController, shown: Shown): vscode.TestItem {
  const { suite, verdict } = shown;
  let item = controller.items.get(suite.path);
  const unchanged = item && JSON.stringify(shownSuites.get(item)!.suite) === JSON.stringify(suite);
  if (!item || item.label !== suite.skill) {
    item = controller.createTestItem(suite.path, suite.skill, vscode.Uri.file(join(suite.path, "SKILL.md")));
    item.range = lineRange(1);
  }
  item.description = verdict && (verdict.stale ? `${verdict.verdict}, before the last edit` : verdict.verdict);
  item.error = suite.error && `${basename(suite.error.file)}:${suite.error.line}: ${suite.error.message}`;
  if (!unchanged) item.children.replace(suite.tests.map((test, position) => testItem(controller, test, position)));
  shownSuites.set(item, shown);
  return item;
}

function testItem(
  controller: vscode.TestController,
  test: ListedSuite["tests"][number],
  position: number,
): vscode.TestItem {
  const item = controller.createTestItem(test.id, shorten(oneLine(test.prompt), 100), vscode.Uri.file(test.file));
  item.range = lineRange(test.line);
  item.description = test.unfilled ? `${test.type}, not filled in` : test.type;
  item.sortText = String(position).padStart(6, "0");
  item.tags = [new vscode.TestTag(test.type)];
  return item;
}
