import type { VNode } from "preact";
import type { AuditDetails, AuditRow, Finding } from "../../src/protocol/audit";
import { Button, Link } from "../controls/buttons";
import { act, useAnswer } from "../host";
import { ago } from "../shared/format";
import { Facts, Few, Note, Section } from "../shared/parts";
import { RISK_ICONS } from "../shared/risk";
import { Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";

type Tool = NonNullable<AuditDetails["tool"]>;

export function OpenedAudit({ row, active, show }: { row: AuditRow } & Pick<TabProps, "active" | "show">): VNode {
  const { value: details, error } = useAnswer("auditDetails", active ? { subject: row.id } : undefined);
  if (!details) return <Pending doing="Reading the findings" error={error} />;
  const { findings, unread, tool } = details;
  return (
    <>
      {tool?.description && <p>{tool.description}</p>}
      {row.drift && (
        <Note icon="diff" tone={row.drift.regression ? "error" : "info"}>
          {row.drift.summary}
        </Note>
      )}
      {tool && tool.changes.length > 0 && <Changes tool={row.id} changes={tool.changes} />}
      <Section title="Findings">
        {findings.length === 0 && <p class="quiet">No rule matched. That does not make it harmless.</p>}
        <Few few={4} items={findings} show={FindingNote} />
        <Few
          few={2}
          items={unread}
          show={(gap) => (
            <Note icon="eye-closed" tone="quiet">
              {gap}
            </Note>
          )}
        />
      </Section>
      {tool && (
        <>
          <Facts
            facts={{
              Script: <Link onClick={() => act("openPlace", { place: tool.script.place })}>{tool.script.path}</Link>,
              Consent: tool.refusal ?? consentOf(row, tool),
              Sandbox: tool.sandbox,
              "May also": tool.grants.join(", "),
            }}
          />
          <Actions row={row} />
          <div class="wrap">
            <Link onClick={() => act("denyTool", { tool: row.id, denied: row.consent !== "denied" })}>
              {row.consent === "denied" ? "Stop denying" : "Deny"}
            </Link>
            {row.consent !== "denied" && (
              <Link onClick={() => act("approveTool", { tool: row.id, network: true })}>Approve with network…</Link>
            )}
            <Link onClick={() => show({ tab: "ledger", text: row.name })}>Show its runs</Link>
          </div>
        </>
      )}
    </>
  );
}

function Changes({ tool, changes }: { tool: string; changes: Tool["changes"] }): VNode {
  const review = ({ id, path, change }: Tool["changes"][number]): VNode => (
    <div class="file">
      <Link title="Show the change" onClick={() => act("reviewChange", { tool, change: id })}>
        {path}
      </Link>
      <span class="quiet">{change}</span>
    </div>
  );
  return (
    <Section title="Changed since approval">
      <Few few={5} items={changes} show={review} />
    </Section>
  );
}

function FindingNote({ level, rule, why, evidence, where, place }: Finding): VNode {
  return (
    <Note {...RISK_ICONS[level]}>
      {why}{" "}
      <Link title={`${level} risk: ${rule}`} onClick={() => act("openPlace", { place })}>
        {where}
      </Link>
      <div class="evidence clip" title={evidence}>
        {evidence}
      </div>
    </Note>
  );
}

function Actions({ row: { id: tool, consent } }: { row: AuditRow }): VNode | null {
  if (consent === "denied") return null;
  return (
    <div class="buttons">
      {consent !== "approved" && (
        <Button primary onClick={() => act("approveTool", { tool, network: false })}>
          Approve…
        </Button>
      )}
      {consent !== "none" && <Button onClick={() => act("revokeTool", { tool })}>Revoke</Button>}
      <Button onClick={() => act("runTool", { tool, dryRun: true })}>Dry Run…</Button>
      <Button onClick={() => act("runTool", { tool, dryRun: false })}>Run…</Button>
    </div>
  );
}

function consentOf({ consent }: AuditRow, { approvedAt }: Tool): string {
  if (!approvedAt) return "Not approved, so only you can run it.";
  const approved = `Approved ${ago(Date.parse(approvedAt))}`;
  return consent === "changed"
    ? `${approved}, and changed since. Models are refused.`
    : `${approved}. Models may run it.`;
}
