import { readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { readTextIfPresent } from "../../system/disk";
import { maskSecrets } from "../../system/redact";
import { formatNumber, oneLine, shorten } from "../../system/text";
import { type FoundFile, MAX_FOLDER_BYTES } from "../files";
import { isCandidate } from "../grading/grade";
import { FINAL_ANSWER, outputFiles, readGrading, type StoredCase, textOfFile } from "../grading/workspace";
import type { TestResult } from "../run/results";
import { tally } from "../run/verdict";
import type { Outcome } from "../suite/expectations";
import { type Markup, markup } from "./markup";

const MAX_SHOWN_LENGTH = 50_000;
const MAX_SHOWN_FILES = 30;
const MAX_IMAGE_BYTES = 2 * 1024 * 1024;

export function statusBadge({ status, regression }: Pick<TestResult, "status" | "regression">): Markup {
  const tone = { passed: "pass", failed: "fail", "not measured": "idle" }[status];
  return markup`<span class="badge ${tone}">${regression ? "regression" : status}</span>`;
}

/** One case, with its runs side by side. A case that failed starts open. */
export function caseSection(test: TestResult, stored: StoredCase | undefined): Markup {
  const runs = stored?.runs.toSorted(
    (left, right) => Number(isCandidate(right.configuration)) - Number(isCandidate(left.configuration)),
  );
  const numbered = runs?.some(({ number }) => number > 1);
  const lines = test.checks.filter(({ kind }) => kind !== "trigger");
  const body = runs
    ? markup`<div class="columns">${runs.sort((left, right) => left.number - right.number).map((run) => runColumn(run, numbered))}</div>`
    : lines.length > 0
      ? linesOf(lines)
      : markup`<p class="soft">${test.message}</p>`;
  const title = shorten(oneLine(test.prompt), 100);
  return markup`<details class="case card"${test.status === "failed" && " open"}>
<summary>${statusBadge(test)}${title} <span class="soft">${test.id}</span></summary>
<div>${title !== test.prompt && markup`<p class="prompt soft">${test.prompt}</p>`}${body}</div>
</details>`;
}

function runColumn({ configuration, number, folder }: StoredCase["runs"][number], numbered = false): Markup {
  const { verdicts, eval_feedback: feedback } = readGrading(folder);
  const { passed, total } = tally(verdicts);
  const files = outputFiles(folder);
  const transcript = readTextIfPresent(join(folder, "transcript.md"), MAX_FOLDER_BYTES);
  return markup`<section>
<h3>${labelOf(configuration)}${numbered && `, run ${number}`} <span class="soft">${total > 0 && `${passed}/${total}`}</span></h3>
${linesOf(verdicts)}
${feedback?.suggestions.map(({ reason }) => markup`<p class="soft">The judge finds an expectation too weak: ${reason}</p>`)}
${files.slice(0, MAX_SHOWN_FILES).map((file, index) => fold(file.path === FINAL_ANSWER ? "Final answer" : file.path, contentOf(file), index === 0))}
${files.length > MAX_SHOWN_FILES && markup`<p class="soft">And ${files.length - MAX_SHOWN_FILES} more files.</p>`}
${transcript && fold("Transcript", preformatted(transcript), false)}
</section>`;
}

/** "with_skill" reads "With skill". */
export function labelOf(configuration: string): string {
  return configuration.charAt(0).toUpperCase() + configuration.slice(1).replaceAll("_", " ");
}

function linesOf(lines: readonly (Outcome & { text: string })[]): Markup {
  const items = lines.map(({ text, passed, evidence }) => {
    const [tone, mark, word] = passed
      ? ["pass", "✓", "passed"]
      : passed === false
        ? ["fail", "✗", "failed"]
        : ["idle", "–", "not measured"];
    return markup`<li><b class="${tone}" role="img" aria-label="${word}">${mark}</b><span>${text}</span><span class="soft">${maskSecrets(evidence)}</span></li>`;
  });
  return markup`<ul class="lines">${items}</ul>`;
}

function fold(title: string, content: Markup, open: boolean): Markup {
  return markup`<details class="file"${open && " open"}><summary class="soft">${title}</summary>${content}</details>`;
}

function contentOf(file: FoundFile): Markup {
  const type = /^\.(png|jpe?g|gif|webp)$/i.exec(extname(file.path))?.[1]?.toLowerCase().replace("jpg", "jpeg");
  if (type && file.stats.size <= MAX_IMAGE_BYTES) {
    return markup`<img alt="${file.path}" src="data:image/${type};base64,${readFileSync(file.real, "base64")}">`;
  }
  const text = textOfFile(file);
  return text === undefined
    ? markup`<p class="soft">${formatNumber(file.stats.size)} bytes, not shown.</p>`
    : preformatted(text);
}

function preformatted(text: string): Markup {
  return markup`<pre tabindex="0">${shorten(maskSecrets(text), MAX_SHOWN_LENGTH) || "(empty)"}</pre>`;
}
