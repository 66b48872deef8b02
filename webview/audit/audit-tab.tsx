import type { VNode } from "preact";
import type { AuditReport, AuditRow, Risk } from "../../src/protocol/audit";
import { Link } from "../controls/buttons";
import { TextField } from "../controls/fields";
import { Icon } from "../controls/indicators";
import { act, useAnswer } from "../host";
import { count, number } from "../shared/format";
import { Note } from "../shared/parts";
import { HARM_ICON, RISK_ICONS } from "../shared/risk";
import { Empty, Pending, ProgressMeter } from "../shared/states";
import type { TabProps } from "../shared/tab";
import { AuditList } from "./audit-list";
import "./audit.css";

const RISKS: Risk[] = ["high", "medium", "low"];

export function AuditTab({ active, text, setText, show }: TabProps): VNode {
  const { value: report, error, progress } = useAnswer("audit", active ? {} : undefined);
  if (!report || (progress && report.rows.length === 0))
    return <Pending doing="Auditing skills" error={error} progress={progress} />;
  if (report.rows.length === 0) {
    return (
      <Empty icon="shield" title="Nothing to review">
        <p>
          No skill that is on has a script, and no rule matched any instructions. A skill's scripts show up here before
          any model may run them.
        </p>
        <Link onClick={() => act("newSkill", {})}>Create a skill with a script</Link>
      </Empty>
    );
  }
  const rows = report.rows.filter((row) => matches(row, text));
  return (
    <>
      <div class="toolbar">
        <div
          class="tiles"
          title="These count scripts, and skills whose instructions have a finding. Risk says what one is able to do, not what it intends."
        >
          {RISKS.map((risk) => (
            <button aria-pressed={text === `@${risk}`} onClick={() => setText(text === `@${risk}` ? "" : `@${risk}`)}>
              <b>{number(report.rows.filter((row) => row.risk === risk).length)}</b>
              <span class="mark">
                <Icon {...RISK_ICONS[risk]} /> {risk}
              </span>
            </button>
          ))}
        </div>
        <TextField label="Search scripts" placeholder="Search scripts…" value={text} onChange={setText} />
        {report.blocked && (
          <Note icon="lock" tone="warning">
            {report.blocked}
          </Note>
        )}
        <Harms rows={report.rows} showThem={() => setText("@harmful")} />
        <Baseline report={report} showDrift={() => setText("@drift")} />
      </div>
      {rows.length > 0 ? (
        <AuditList active={active} show={show} risks={RISKS} rows={rows} search={text} />
      ) : (
        <Empty icon="search" title="No script matches">
          <Link onClick={() => setText("")}>Show all</Link>
        </Empty>
      )}
      {progress && (
        <div class="loading footer">
          <ProgressMeter {...progress} />
        </div>
      )}
    </>
  );
}

function Harms({ rows, showThem }: { rows: AuditRow[]; showThem(): void }): VNode {
  const harmful = rows.filter(({ harms }) => harms.length > 0).length;
  return harmful > 0 ? (
    <Note {...HARM_ICON}>
      <Link onClick={showThem}>{`${number(harmful)} ${harmful === 1 ? "looks" : "look"} harmful.`}</Link>
    </Note>
  ) : (
    <Note icon="check" tone="good">
      Nothing looks harmful.
    </Note>
  );
}

function Baseline({ report: { baseline, rows }, showDrift }: { report: AuditReport; showDrift(): void }): VNode {
  const accept = <Link onClick={() => act("acceptBaseline", {})}>Accept as baseline</Link>;
  if (!baseline)
    return (
      <Note icon="history" tone="quiet">
        {accept} to track changes.
      </Note>
    );
  const { removed, problem } = baseline;
  const drifts = rows.flatMap(({ drift }) => drift ?? []);
  const regressions = drifts.filter(({ regression }) => regression).length;
  if (problem)
    return (
      <Note icon="error" tone="error">
        The baseline cannot be read: {problem} {accept}
      </Note>
    );
  if (drifts.length + removed.length === 0)
    return (
      <Note icon="check" tone="good">
        No drift from the baseline.
      </Note>
    );
  const drift = regressions > 0 ? count(regressions, "regression") : count(drifts.length, "change");
  const gone = <span title={removed.join(", ")}>{count(removed.length, "removal")}</span>;
  return (
    <Note icon="diff" tone={regressions > 0 ? "error" : "info"}>
      {drifts.length > 0 ? <Link onClick={showDrift}>{drift}</Link> : gone} since the baseline. {accept}
    </Note>
  );
}

function matches({ name, folder, summary, harms, risk, consent, drift }: AuditRow, text: string): boolean {
  const tags = [risk, consent, drift && "drift", harms.length > 0 && "harmful"].filter(Boolean).map((tag) => `@${tag}`);
  const abilities = risk === "low" ? "" : summary;
  const haystack = [name, folder && `in:${folder}`, abilities, ...harms, ...tags].join(" ").toLowerCase();
  return text
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word));
}
