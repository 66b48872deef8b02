import * as vscode from "vscode";
import type { ChatModel } from "../../core/model/chat-model";
import type { Caller } from "../../core/system/caller";
import { messageOf } from "../../core/system/errors";
import { runEvals } from "../../operations/evals-run";
import type { ResultOf } from "../../operations/operation";
import type { Session } from "../session";
import { lineRange, shownSuites } from "./tree";

type SuiteRun = ResultOf<typeof runEvals>["runs"][number];

export interface RunOptions {
  request: vscode.TestRunRequest;
  token: vscode.CancellationToken;
  model: ChatModel | undefined;
}

export async function runTests(
  session: Session,
  controller: vscode.TestController,
  { request, token, model }: RunOptions,
): Promise<void> {
  const run = controller.createTestRun(request);
  const signal = session.signalFor(token);
  const caller: Caller = { ...session.caller, signal, progress: ({ message }) => print(run, message) };
  const selection = selectionOf(controller, request);
  for (const { tests } of selection) tests.forEach((test) => run.enqueued(test));
  for (const { item, tests } of selection) {
    const { project, suite } = shownSuites.get(item)!;
    const only = tests.length < item.children.size ? tests.map(({ id }) => id) : undefined;
    try {
      signal.throwIfAborted();
      tests.forEach((test) => run.started(test));
      const { runs, errors } = await runEvals(project, { skills: [suite.path], only, model }, caller);
      if (errors[0]) throw new Error(errors[0].message);
      report(run, item, runs[0]!);
    } catch (error) {
      tests.forEach((test) => run.skipped(test));
      if (!signal.aborted)
        run.errored(item, messageAt(messageOf(error), suite.error ?? { file: item.uri!.fsPath, line: 1 }));
    }
  }
  run.end();
}

/** Items are matched by id, since the tree may have been rebuilt after the request was made. */
function selectionOf(
  controller: vscode.TestController,
  { include, exclude = [] }: vscode.TestRunRequest,
): { item: vscode.TestItem; tests: vscode.TestItem[] }[] {
  const keyOf = ({ parent, id }: vscode.TestItem): string => `${parent?.id}\n${id}`;
  const [included, excluded] = [include && new Set(include.map(keyOf)), new Set(exclude.map(keyOf))];
  return [...controller.items].flatMap(([, item]) => {
    const whole = included?.has(keyOf(item)) ?? true;
    const tests = [...item.children]
      .map(([, test]) => test)
      .filter((test) => (whole || included?.has(keyOf(test))) && !excluded.has(keyOf(test)));
    const wanted = tests.length > 0 || (whole && item.children.size === 0);
    return wanted && !excluded.has(keyOf(item)) ? { item, tests } : [];
  });
}

function report(run: vscode.TestRun, item: vscode.TestItem, result: SuiteRun): void {
  for (const test of result.tests) {
    const child = item.children.get(test.id);
    if (!child) continue;
    if (test.status === "passed") run.passed(child);
    else if (test.status === "failed")
      run.failed(child, messageAt(`${test.regression ? "REGRESSION: " : ""}${test.message}`, test));
    else run.skipped(child);
    if (test.message) print(run, `${test.status}: ${child.label}: ${test.message}`, child);
  }
  const { passed, findings } = result.static;
  if (!passed)
    run.failed(
      item,
      findings.map((finding) => messageAt(finding.message, finding)),
    );
  for (const line of [...findings.map(({ message }) => message), ...result.notes]) print(run, line, item);
  print(run, `${result.skill}: ${result.verdict}`, item);
}

function messageAt(text: string, { file, line }: { file: string; line: number }): vscode.TestMessage {
  const message = new vscode.TestMessage(text);
  message.location = new vscode.Location(vscode.Uri.file(file), lineRange(line));
  return message;
}

/** The output is a terminal, which would act on control characters in a skill's text. */
function print(run: vscode.TestRun, line: string, test?: vscode.TestItem): void {
  run.appendOutput(`${line.replace(/\p{Cc}+/gu, " ")}\r\n`, undefined, test);
}
