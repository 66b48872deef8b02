import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Outcome, Run } from "../../src/protocol/ledger";
import { Link } from "../controls/buttons";
import { Icon, type Tone } from "../controls/indicators";
import { act } from "../host";
import { duration, number } from "../shared/format";
import { Facts } from "../shared/parts";
import { Summary, Tree } from "../shared/tree";
import type { Group } from "../shared/tree-rows";

const OUTCOMES: Record<Outcome, { icon: string; tone: Tone; word: string }> = {
  ok: { icon: "pass", tone: "good", word: "ok" },
  failed: { icon: "error", tone: "error", word: "failed" },
  timeout: { icon: "watch", tone: "error", word: "timed out" },
  interrupted: { icon: "stop-circle", tone: "warning", word: "interrupted" },
  refused: { icon: "circle-slash", tone: "warning", word: "refused" },
};

const CALLERS = new Map(Object.entries({ cli: "CLI", mcp: "MCP" }));

const day = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const clock = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

export function RunList({ runs, search }: { runs: Run[]; search: string }): VNode {
  const groups = useMemo(() => byDay(runs), [runs]);
  return <Tree label="Runs" groups={groups} search={search} line={RunLine} details={OpenedRun} />;
}

function RunLine({ tool, time, outcome, caller, durationMs }: Run): VNode {
  const { icon, tone, word } = OUTCOMES[outcome];
  const marks = outcome !== "refused" && <span class="mark">{duration(durationMs)}</span>;
  return (
    <>
      <Icon icon={icon} tone={tone} />
      <Summary name={tool} marks={marks}>
        {[clock.format(time), caller && (CALLERS.get(caller) ?? caller), word].filter(Boolean).join(" · ")}
      </Summary>
    </>
  );
}

function OpenedRun({ skill, args, pickedBy, project, sandbox, outcome, exitCode, output, reason, place }: Run): VNode {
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
          Output: ran && `${number(output.stdout)} characters, and ${number(output.stderr)} on stderr`,
        }}
      />
      <Link onClick={() => act("openPlace", { place })}>Open the record</Link>
    </>
  );
}

function byDay(runs: Run[]): Group<Run>[] {
  const groups: Group<Run>[] = [];
  for (const run of runs) {
    const title = day.format(run.time);
    if (groups.at(-1)?.id !== title) groups.push({ id: title, title, items: [] });
    groups.at(-1)!.items.push(run);
  }
  return groups;
}
