import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { LedgerView, Run } from "../../src/protocol/ledger";
import { Link } from "../controls/buttons";
import { Icon } from "../controls/indicators";
import { act } from "../host";
import { duration, number } from "../shared/format";
import { Facts } from "../shared/parts";
import type { TabProps } from "../shared/tab";
import { Summary, Tree } from "../shared/tree";
import type { Group } from "../shared/tree-rows";
import { OUTCOMES } from "./outcomes";

const day = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

export function RunList({
  ledger,
  search,
  show,
}: { ledger: LedgerView; search: string } & Pick<TabProps, "show">): VNode {
  const groups = useMemo(() => byDay(ledger), [ledger]);
  const details = (run: Run): VNode => <OpenedRun run={run} show={show} />;
  return <Tree label="Runs" groups={groups} search={search} line={RunLine} details={details} />;
}

function RunLine({ tool, time, outcome, caller, durationMs }: Run): VNode {
  const { icon, tone, word } = OUTCOMES[outcome];
  const marks = durationMs > 0 && <span class="mark">{duration(durationMs)}</span>;
  return (
    <>
      <Icon icon={icon} tone={tone} />
      <Summary name={tool} marks={marks}>
        {[clock.format(time), caller, word].filter(Boolean).join(" · ")}
      </Summary>
    </>
  );
}

function OpenedRun({ run, show }: { run: Run } & Pick<TabProps, "show">): VNode {
  const { skill, args, pickedBy, project, sandbox, outcome, exitCode, output, reason, auditSearch, place } = run;
  const ran = outcome !== "refused";
  return (
    <>
      {reason && <p>{reason}</p>}
      <Facts
        facts={{
          Skill: skill,
          Arguments: args,
          "Picked by": pickedBy && (pickedBy === "model" ? "A model" : "A person"),
          Project: project,
          Sandbox: sandbox === "none" ? "None: it had all of your rights" : sandbox,
          "Exit code": ran && exitCode?.toString(),
          Output:
            ran && !run.inOwnShell && `${number(output.stdout)} characters, and ${number(output.stderr)} on stderr`,
        }}
      />
      <div class="wrap">
        {auditSearch && <Link onClick={() => show({ tab: "audit", text: auditSearch })}>Show in Audit</Link>}
        <Link onClick={() => act("openPlace", { place })}>Open the record</Link>
      </div>
    </>
  );
}

function byDay({ runs, cutFromDay }: LedgerView): Group<Run>[] {
  const groups: Group<Run>[] = [];
  for (const run of runs) {
    const title = day.format(run.time);
    if (groups.at(-1)?.id !== title) groups.push({ id: title, title, items: [] });
    groups.at(-1)!.items.push(run);
  }
  const oldest = groups.at(-1);
  if (oldest) oldest.total = oldest.items.length + cutFromDay;
  return groups;
}
