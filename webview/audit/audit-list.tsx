import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { AuditRow, Needs, Risk } from "../../src/protocol/audit";
import { Icon } from "../controls/indicators";
import { useAnswer } from "../host";
import { Mark } from "../shared/parts";
import { HARM_ICON, RISK_ICONS } from "../shared/risk";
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
  // The ids are kept as one text, so that reporting the same rows again does not draw the list again.
  const [toolsInView, setToolsInView] = useState("");
  const { value: needs } = useAnswer(
    "toolNeeds",
    active && toolsInView ? { tools: toolsInView.split(" ") } : undefined,
  );
  const others = rows.filter(({ harms }) => harms.length === 0);
  const groups = [
    { id: "harmful", title: "Looks harmful", items: rows.filter(({ harms }) => harms.length > 0) },
    ...risks.map((id) => ({ id, title: `${id} risk`, items: others.filter(({ risk }) => risk === id) })),
  ];
  return (
    <Tree
      label="Scripts and instructions"
      groups={groups}
      search={search}
      line={(row) => <AuditLine row={row} needs={needs?.[row.id]} />}
      details={(row) => <OpenedAudit row={row} needs={needs?.[row.id]} active={active} show={show} />}
      onView={(shown) => setToolsInView(shown.flatMap(({ id, consent }) => (consent ? id : [])).join(" "))}
    />
  );
}

function AuditLine({ row, needs }: { row: AuditRow; needs: Needs | undefined }): VNode {
  const { name, folder, summary, harms, risk, consent = "none", running, wants = [], drift } = row;
  const { lacks = [], problem } = needs ?? {};
  const marks = (
    <>
      {drift && <Mark icon="diff" tone={drift.regression ? "error" : "info"} title={drift.summary} />}
      {running ? (
        <Mark icon="play-circle" tone="info" title="Running">
          running
        </Mark>
      ) : (
        consent !== "none" && <Mark {...CONSENT_MARKS[consent]}>{consent}</Mark>
      )}
    </>
  );
  const lead = [
    harms.length > 0 && `Signs of harm: ${harms.join(", ")}.`,
    lacks.length > 0 ? `Lacks ${lacks.join(", ")}.` : problem && "Cannot start.",
    wants.length > 0 && "Needs a grant.",
  ].filter(Boolean);
  return (
    <>
      <Icon {...(harms.length > 0 ? HARM_ICON : RISK_ICONS[risk])} />
      <Summary name={name} marks={marks}>
        {folder && `${folder} · `}
        {lead.length > 0 && <b class="lead">{lead.join(" ")} </b>}
        {summary}
      </Summary>
    </>
  );
}
