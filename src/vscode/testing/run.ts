import * as vscode from "vscode";
import { type Caller, requireConsent } from "../../core/system/caller";
import { messageOf } from "../../core/system/errors";
import { plainLine } from "../../core/system/markdown";
import { count } from "../../core/system/text";
import type { ProjectRef } from "../../engine/api";
import { setApiKey } from "../models/choose";
import type { Input, Result, Session } from "../session";
import { renewReport } from "./reports";
import { lineRange, shownSuites } from "./tree";

type SuiteRun = Result<"runEvals">["runs"][number];

/** The editor's models are rate-limited for a person's pace. */
const CALLS_AT_ONCE = 2;

interface Selected {
  item: vscode.TestItem;
  tests: vscode.TestItem[];
  project: ProjectRef;
  input: { skills: string[]; only: string[] | undefined };
}

/** What answers the tests. With nothing set, the router does. `name` is the agent's. */
export type Runner = Pick<Input<"runEvals">, "model" | "agents" | "isolated"> & { name?: string };

interface RunOptions {
  request: vscode.TestRunRequest;
  token: vscode.CancellationToken;
  runner: Runner;
}

export async function runTests(
  session: Session,
  controller: vscode.TestController,
  { request, token, runner: { name, ...runner } }: RunOptions,
): Promise<void> {
  const selection = selectionOf(controller, request);
  if (runner.model ?? runner.agents) await confirmCost(session, selection, runner, name);
  const run = controller.createTestRun(request);
  const signal = session.signalFor(token);
  const caller: Caller = {
    ...session.caller,
    signal,
    // The cost of all the suites has just been agreed to. An approval is still a question of its own.
    confirm: async (question) =>
      (runner.agents !== undefined && !question.inPerson) || session.caller.confirm!(question),
    progress: ({ message, done, total }) => print(run, total ? `${message} ${done}/${total}` : message),
  };
  let failure: SuiteRun["failure"] = null;
  for (const { tests } of selection) tests.forEach((test) => run.enqueued(test));
  for (const { item, tests, project, input } of selection) {
    try {
      signal.throwIfAborted();
      tests.forEach((test) => run.started(test));
      const asked = { ...input, ...runner, concurrency: CALLS_AT_ONCE };
      const { runs, errors } = await session.run("runEvals", project, asked, caller);
      if (errors[0]) throw new Error(errors[0].message);
      report(run, item, runs[0]!);
      failure ??= runs[0]!.failure;
    } catch (error) {
      tests.forEach((test) => run.skipped(test));
      const place = shownSuites.get(item)!.suite.error ?? { file: item.uri!.fsPath, line: 1 };
      if (!signal.aborted) run.errored(item, messageAt(messageOf(error), place));
    }
  }
  run.end();
  for (const { item } of selection) await renewReport(session, item.id);
  if (!failure) return;
  const needsKey = failure.code === "model-unauthorized";
  session.notify(
    "warning",
    `Not everything was measured. ${failure.message}`,
    needsKey ? { "Set API Key": () => setApiKey(session) } : {},
  );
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

async function confirmCost(session: Session, selection: Selected[], runner: Runner, name?: string): Promise<void> {
  const plans = await Promise.all(
    selection.map(({ project, input }) => session.run("runEvals", project, { ...input, ...runner, dryRun: true })),
  );
  const planned = plans.flatMap((plan) => plan.planned);
  const most = planned.reduce((sum, { model_calls }) => sum + model_calls.max, 0);
  // An agent that cannot be started costs nothing, and the run then says why.
  if (most === 0) return;
  const lines = planned.map(
    ({ skill, model_calls: { min, max } }) => `${skill}: ${min === max ? max : `${min} to ${max}`}`,
  );
  await requireConsent(session.caller, {
    title: runner.model
      ? `Make up to ${count(most, "call")} to ${runner.model.name}?`
      : `Start up to ${count(most, "run")} of ${name}, on your own account?`,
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
