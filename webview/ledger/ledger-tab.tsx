import type { VNode } from "preact";
import type { LedgerFilter, LedgerView } from "../../src/protocol/ledger";
import { Button, IconButton, Link } from "../controls/buttons";
import { Select, TextField } from "../controls/fields";
import { act, useAnswer, useRemembered } from "../host";
import { count, number } from "../shared/format";
import { Note } from "../shared/parts";
import { Empty, Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";
import { Chart } from "./chart";
import "./ledger.css";
import { RunList } from "./run-list";

const STATUSES: [LedgerFilter["status"], string][] = [
  ["any", "All runs"],
  ["ok", "Succeeded"],
  ["fail", "Unsuccessful"],
  ["failed", "Failed"],
  ["timeout", "Timed out"],
  ["interrupted", "Interrupted"],
  ["refused", "Refused"],
];

const PERIODS: [LedgerFilter["period"], string][] = [
  ["all", "Any time"],
  ["1h", "Last hour"],
  ["24h", "Last day"],
  ["7d", "Last week"],
  ["30d", "Last month"],
];

const UNFILTERED: Omit<LedgerFilter, "text"> = { status: "any", period: "all" };

export function LedgerTab({ active, text, setText, show }: TabProps): VNode {
  const [choices, setChoices] = useRemembered("ledger.filter", UNFILTERED);
  const filter = { text, ...choices };
  const { value: ledger, error } = useAnswer("ledger", active ? filter : undefined);
  if (!ledger) return <Pending doing="Reading the ledger" error={error} />;
  if (ledger.readable + ledger.unreadable === 0) {
    return (
      <Empty icon="history" title="No script has run yet">
        <p>Every run of a skill's script is recorded here, whoever started it, and so is every refusal.</p>
        <Button onClick={() => show({ tab: "audit" })}>Review Tools</Button>
      </Empty>
    );
  }

  function showAll(): void {
    setChoices(UNFILTERED);
    setText("");
  }

  return (
    <>
      <div class="toolbar">
        <div class="across">
          <TextField label="Search runs" placeholder="Skill or tool…" value={text} onChange={setText} />
          <IconButton icon="export" label="Export These Runs…" onClick={() => act("exportLedger", filter)} />
          <IconButton icon="trash" label="Clean Up…" onClick={() => act("cleanLedger", {})} />
        </div>
        <div class="across">
          <Select
            label="Status"
            options={STATUSES}
            value={choices.status}
            onChange={(status) => setChoices({ ...choices, status })}
          />
          <Select
            label="Time"
            options={PERIODS}
            value={choices.period}
            onChange={(period) => setChoices({ ...choices, period })}
          />
        </div>
        {ledger.matched > 0 && <Chart {...ledger.timeline} />}
        <Integrity {...ledger} />
      </div>
      {ledger.matched > 0 ? (
        <RunList runs={ledger.runs} search={JSON.stringify(filter)} />
      ) : (
        <Empty icon="search" title="No run matches">
          <Link onClick={showAll}>Show all</Link>
        </Empty>
      )}
    </>
  );
}

function Integrity({ runs, matched, readable, unreadable }: LedgerView): VNode {
  const cut = runs.length < matched && ` The newest ${number(runs.length)} are listed; an export has all.`;
  return unreadable > 0 ? (
    <Note icon="warning" tone="warning">
      {count(unreadable, "line")} cannot be read. The other records are intact.{cut}{" "}
      <Link onClick={() => act("repairLedger", {})}>Repair</Link>
    </Note>
  ) : (
    <Note icon="check" tone="good">
      {count(readable, "record")}, all readable.{cut}
    </Note>
  );
}
