import type { VNode } from "preact";
import type { AuditRow, Risk } from "../../src/protocol/audit";
import { Icon } from "../controls/indicators";
import { count } from "../shared/format";
import { Mark } from "../shared/parts";
import { RISK_ICONS } from "../shared/risk";
import type { TabProps } from "../shared/tab";
import { Summary, Tree } from "../shared/tree";
import { OpenedAudit } from "./opened-audit";

const CONSENT_MARKS = {
  approved: { icon: "verified-filled", tone: "good", title: "Approved" },
  changed: { icon: "diff-modified", tone: "warning", title: "Changed since approval" },
  denied: { icon: "circle-slash", tone: "error", title: "Denied" },
} as const;

interface AuditListProps extends Pick<TabProps, "active" | "show"> {
  risks: Risk[];
  rows: AuditRow[];
  search: string;
}

export function AuditList({ active, show, risks, rows, search }: AuditListProps): VNode {
  const groups = risks.map((id) => ({ id, title: `${id} risk`, items: rows.filter(({ risk }) => risk === id) }));
  return (
    <Tree
      label="Tools and instructions"
      groups={groups}
      search={search}
      line={(row) => <AuditLine {...row} />}
      details={(row) => <OpenedAudit row={row} active={active} show={show} />}
    />
  );
}

function AuditLine({ name, source, risk, findings, consent = "none", drift }: AuditRow): VNode {
  const marks = (
    <>
      {drift && <Mark icon="diff" tone={drift.regression ? "error" : "info"} title={drift.summary} />}
      {consent !== "none" && <Mark {...CONSENT_MARKS[consent]}>{consent}</Mark>}
    </>
  );
  return (
    <>
      <Icon {...RISK_ICONS[risk]} />
      <Summary name={name} marks={marks}>
        {findings > 0 && `${count(findings, "finding")} · `}
        {source}
      </Summary>
    </>
  );
}
