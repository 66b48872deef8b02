import type { VNode } from "preact";
import type { LedgerView } from "../../src/protocol/ledger";
import { Button, IconButton, Link } from "../controls/buttons";
import { Select, TextField } from "../controls/fields";
import { act, useAnswer } from "../host";
import { count, number } from "../shared/format";
import { Note } from "../shared/parts";
import { Empty, Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";
import { Chart } from "./chart";
import "./ledger.css";
import { RunList } from "./run-list";
import { formatSearch, parseSearch, PERIODS, STATUSES } from "./search";

const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();

export function LedgerTab({ active, text, setText, show }: TabProps): VNode {
  const search = parseSearch(text);
  const filter = { ...search, timeZone };
  const { value: ledger, error } = useAnswer("ledger", active ? filter : undefined);
  if (!ledger) return <Pending doing="Reading the ledger" error={error} />;
  if (ledger.readable + ledger.unreadable === 0) {
    return (
      <Empty icon="history" title="No script has run yet">
        <p>Every run of a skill's script is recorded here, whoever started it, and so is every refusal.</p>
        <Button onClick={() => show({ tab: "audit" })}>Review Scripts</Button>
      </Empty>
    );
  }

  return (
    <>
      <div class="toolbar">
        <div class="across">
          <TextField label="Search runs" placeholder="Skill or script…" value={text} onChange={setText} />
          <IconButton icon="export" label="Export These Runs…" onClick={() => act("exportLedger", filter)} />
          <IconButton icon="trash" label="Clean Up…" onClick={() => act("cleanLedger", {})} />
        </div>
        <div class="across">
          <Select
            label="Status"
            options={STATUSES}
            value={search.status}
            onChange={(status) => setText(formatSearch({ ...search, status }))}
          />
          <Select
            label="Time"
            options={PERIODS}
            value={search.period}
            onChange={(period) => setText(formatSearch({ ...search, period }))}
          />
        </div>
        {ledger.matched > 0 && <Chart {...ledger.timeline} />}
        <Integrity {...ledger} />
      </div>
      {ledger.matched > 0 ? (
        <RunList ledger={ledger} search={text} show={show} />
      ) : (
        <Empty icon="search" title="No run matches">
          <Link onClick={() => setText("")}>Show all</Link>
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
