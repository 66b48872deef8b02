import * as vscode from "vscode";
import type { ChatModel } from "../../core/model/chat-model";
import type { Project } from "../../core/project";
import { plainLine } from "../../core/reports/markdown";
import { type Caller, requireConsent } from "../../core/system/caller";
import { messageOf } from "../../core/system/errors";
import { count } from "../../core/system/text";
import { runEvals } from "../../operations/evals-run";
import type { ResultOf } from "../../operations/operation";
import type { Session } from "../session";
import { lineRange, shownSuites } from "./tree";

type SuiteRun = ResultOf<typeof runEvals>["runs"][number];

/** The editor's models are rate-limited for a person's pace. */
const CALLS_AT_ONCE = 2;

interface Selected {
  item: vscode.TestItem;
  tests: vscode.TestItem[];
  project: Project;
  input: { skills: string[]; only: string[] | undefined };
}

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
  const selection = selectionOf(controller, request);
  if (model) await confirmCost(session, selection, model);
  const run = controller.createTestRun(request);
  const signal = session.signalFor(token);
  const caller: Caller = {
    ...session.caller,
    signal,
    progress: ({ message, done, total }) => print(run, total ? `${message} ${done}/${total}` : message),
  };
  for (const { tests } of selection) tests.forEach((test) => run.enqueued(test));
  for (const { item, tests, project, input } of selection) {
    try {
      signal.throwIfAborted();
      tests.forEach((test) => run.started(test));
      const { runs, errors } = await runEvals(project, { ...input, model, concurrency: CALLS_AT_ONCE }, caller);
      if (errors[0]) throw new Error(errors[0].message);
      report(run, item, runs[0]!);
    } catch (error) {
      tests.forEach((test) => run.skipped(test));
      const place = shownSuites.get(item)!.suite.error ?? { file: item.uri!.fsPath, line: 1 };
      if (!signal.aborted) run.errored(item, messageAt(messageOf(error), place));
    }
  }
  run.end();
}

/** Items are matched by id, since the tree may have been rebuilt after the request was made. */
function selectionOf(controller: vscode.TestController, { include, exclude = [] }: vscode.TestRunRequest): Selected[] {
  const keyOf = ({ parent, id }: vscode.TestItem): string => `${parent?.id}\n${id}`;
  const [included, excluded] = [include && new Set(include.map(keyOf)), new Set(exclude.map(keyOf))];
  return [...controller.items].flatMap(([, item]) => {
    const whole = included?.has(keyOf(item)) ?? true;
    const tests = [...item.children]
      .map(([, test]) => test)
      .filter((test) => (whole || included?.has(keyOf(test))) && !excluded.has(keyOf(test)));
    const wanted = tests.length > 0 || (whole && item.children.size === 0);
    if (!wanted || excluded.has(keyOf(item))) return [];
    const only = tests.length < item.children.size ? tests.map(({ id }) => id) : undefined;
    return { item, tests, project: shownSuites.get(item)!.project, input: { skills: [item.id], only } };
  });
}

async function confirmCost({ caller }: Session, selection: Selected[], model: ChatModel): Promise<void> {
  const plans = await Promise.all(
    selection.map(({ project, input }) => runEvals(project, { ...input, model, dryRun: true }, caller)),
  );
  const planned = plans.flatMap((plan) => plan.planned);
  const most = planned.reduce((sum, { model_calls }) => sum + model_calls.max, 0);
  const lines = planned.map(
    ({ skill, model_calls: { min, max } }) => `${skill}: ${min === max ? max : `${min} to ${max}`}`,
  );
  await requireConsent(caller, {
    title: `Make up to ${count(most, "call")} to ${model.name}?`,
    detail: lines.join("\n"),
    action: "Run",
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
  const messages = findings.map((finding) => messageAt(finding.message, finding));
  if (!passed) run.failed(item, messages);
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
  run.appendOutput(`${plainLine(line)}\r\n`, undefined, test);
}
