import { basename } from "node:path";
import { count, oneLine } from "../../system/text";
import { summarize, summaryTable } from "../grading/benchmark";
import { readGrading, readIteration, type StoredCase } from "../grading/workspace";
import type { Verdict } from "../records/verdicts";
import { comparisonNotes, comparisonRow, comparisonTable } from "../run/comparison";
import type { Run } from "../run/results";
import { checksIn, tally } from "../run/verdict";
import { caseSection, labelOf, statusBadge } from "./cases";
import { Markup, markup } from "./markup";
import { STYLES } from "./styles";

const KINDS = { trigger: "Triggers", det: "Graded by code", llm: "Graded by a judge" } as const;
const TONES: Record<Verdict, string> = { PASS: "pass", FAIL: "fail", REGRESSION: "fail", "NOT MEASURED": "idle" };

type Tally = ReturnType<typeof tally>;

/**
 * One page that needs no other file, no script and no network. It shows each of one skill's `runs` in turn. `stamp` is
 * that of SKILL.md as it is now.
 */
export function reportPage(runs: readonly Run[], stamp: string): string {
  const { skill, verdict } = runs[0]!;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>${skill}: ${verdict}</title>
<style>${new Markup(STYLES)}</style>
</head>
<body><main>
${(runs.length > 1 || runs[0]!.model !== null) && comparison(runs, stamp)}
${runs.map((run) => runSection(run, stamp))}
</main></body>
</html>
`.text;
}

function comparison(runs: readonly Run[], stamp: string): Markup {
  const compared = runs.map(comparisonRow);
  const [heading = [], ...rows] = comparisonTable(compared);
  const cells = rows.map(([, by, verdict, ...figures], at) => {
    const stale = runs[at]!.stamp !== stamp && markup` <span class="badge idle">out of date</span>`;
    const badge = markup`<span class="badge ${TONES[runs[at]!.verdict]}">${verdict}</span>`;
    return markup`<tr><td>${by}</td><td>${badge}${stale}</td>${figures.map((cell) => markup`<td>${cell}</td>`)}</tr>`;
  });
  return markup`<section class="comparison"><h2>Latest results of ${runs[0]!.skill}</h2>${table(heading.slice(1), cells)}<p class="soft">${comparisonNotes(compared).join(" ")}</p></section>`;
}

function runSection(run: Run, stamp: string): Markup {
  const stored = run.iteration ? readIteration(run.iteration) : [];
  const cases = run.tests.filter(({ checks }) => checks.length !== 1 || checks[0]!.kind !== "trigger");
  const storedFor = ({ id, prompt }: Run["tests"][number]): StoredCase | undefined =>
    stored.find((found) => found.prompt === prompt && `case-${found.evalId}` === id) ??
    stored.find((found) => found.prompt === prompt) ??
    stored.find((found) => `case-${found.evalId}` === id);
  const about = [
    run.skill_version && `Version ${run.skill_version}`,
    `${run.date.slice(0, 10)} ${run.date.slice(11, 16)} UTC`,
    `Measured by ${run.model ?? "Skilldeck's router"}`,
    run.isolated && "Isolated",
  ];
  return markup`<article>
<header>
<div><h1>${run.skill}</h1><span class="badge ${TONES[run.verdict]}">${run.verdict}</span></div>
<p class="soft">${about.filter(Boolean).join(" · ")}</p>
</header>
${run.stamp !== stamp && markup`<p class="card padded idle">This result is out of date: SKILL.md has changed since this run.</p>`}
${gates(run)}
${run.notes.length > 0 && markup`<ul class="notes soft">${run.notes.map((note) => markup`<li>${note}</li>`)}</ul>`}
<div class="columns">${chart(run)}${benchmark(stored)}</div>
${changes(run)}
${triggers(run)}
${cases.length > 0 && markup`<h2>Cases</h2>${cases.map((test) => caseSection(test, storedFor(test)))}`}
${findings(run)}
</article>`;
}

function gates({ gates: results, static: checked, quality, baseline, tests }: Run): Markup {
  const { passed, total } = tally(checksIn(tests).filter(({ kind }) => kind === "trigger"));
  const cards = [
    ["Static checks", results.static, count(checked.errors.length, "error"), count(checked.warnings.length, "warning")],
    ["Triggers", results.triggers, total > 0 && `${passed}/${total}`, "every query must pass"],
    ["Quality", results.quality, quality && `${Math.floor(quality.pass_rate * 100)}%`, "every [DET], and 80% of all"],
    [
      "Regressions",
      results.regression,
      baseline && String(baseline.regressions.length),
      baseline ? `since ${baseline.date.slice(0, 10)}` : "no baseline",
    ],
  ] as const;
  return markup`<div class="gates">${cards.map(
    ([title, result, figure, caption]) =>
      markup`<div class="card padded">${title} <span class="badge ${TONES[result]}">${result.toLowerCase()}</span><b>${figure || "–"}</b><span class="soft">${caption}</span></div>`,
  )}</div>`;
}

function chart({ tests, baseline }: Run): Markup | false {
  const bar = (label: string, { passed, total }: Tally, shade: string): Markup => {
    const percent = total > 0 ? Math.floor((100 * passed) / total) : 0;
    const figure = total > 0 ? `${passed}/${total} · ${percent}%` : "not measured";
    return markup`<div class="bar"><span class="soft">${label}</span><div class="track"><div class="${shade}" style="width:${percent}%"></div></div><span>${figure}</span></div>`;
  };
  const series = (Object.keys(KINDS) as (keyof typeof KINDS)[]).flatMap((kind) => {
    const [now, then] = [tally(checksIn(tests).filter((check) => check.kind === kind)), baseline?.tallies[kind]];
    if (now.total === 0 && !then?.total) return [];
    return markup`<div class="series"><h3>${KINDS[kind]}</h3>${then && bar("Baseline", then, "then")}${bar("This run", now, "now")}</div>`;
  });
  const title = baseline ? "Against the baseline" : "Checks passed";
  return series.length > 0 && markup`<section><h2>${title}</h2><div class="card padded">${series}</div></section>`;
}

function benchmark(stored: readonly StoredCase[]): Markup | false {
  const summary = summarize(
    stored.flatMap(({ runs }) => runs).map((run) => ({ ...run, lines: readGrading(run.folder).verdicts })),
  );
  const [heading = [], ...rows] = summaryTable(summary);
  const cells = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`);
  return (
    summary.configurations.length > 0 &&
    markup`<section><h2>What the skill adds</h2>${table(heading.map(labelOf), cells)}</section>`
  );
}

function changes({ baseline }: Run): Markup | false {
  const tones = { regressions: "fail", fixed: "pass", added: "idle", removed: "idle" };
  const rows = (["regressions", "fixed", "added", "removed"] as const).flatMap((change) =>
    (baseline?.[change] ?? []).map(
      (key) =>
        markup`<tr><td class="tight"><span class="badge ${tones[change]}">${change.replace(/s$/, "")}</span></td><td>${oneLine(key)}</td></tr>`,
    ),
  );
  return rows.length > 0 && markup`<h2>Changes since the baseline</h2>${table(["Change", "Check"], rows)}`;
}

/** Failures first, and a request that is in both files once. */
function triggers({ tests, baseline }: Run): Markup | false {
  const checks = checksIn(tests).filter(({ kind }) => kind === "trigger");
  const prompts = new Map(tests.flatMap(({ prompt, checks: own }) => own.map(({ key }) => [key, prompt])));
  const rows = checks
    .sort((left, right) => Number(right.passed === false) - Number(left.passed === false))
    .map(({ key, text, passed, evidence }) => {
      const status = passed ? "passed" : passed === false ? "failed" : "not measured";
      const badge = statusBadge({ status, regression: baseline?.regressions.includes(key) ?? false });
      return markup`<tr><td class="tight">${badge}</td><td>${prompts.get(key)}<div class="soft">${evidence}</div></td><td class="soft">${text}</td></tr>`;
    });
  return rows.length > 0 && markup`<h2>Triggers</h2>${table(["Result", "Request", "Expected"], rows)}`;
}

function findings({ static: checked }: Run): Markup | false {
  const rows = checked.findings.map(
    ({ level, code, file, line, message }) =>
      markup`<tr><td class="tight"><span class="badge ${level === "error" ? "fail" : "idle"}">${level}</span></td><td>${message}<div class="soft">${code} · ${basename(file)}:${line}</div></td></tr>`,
  );
  return rows.length > 0 && markup`<h2>Static checks</h2>${table(["Level", "Finding"], rows)}`;
}

function table(heading: readonly string[], rows: readonly Markup[]): Markup {
  return markup`<div class="card"><table><tr>${heading.map((cell) => markup`<th>${cell}</th>`)}</tr>${rows}</table></div>`;
}
