import type { VNode } from "preact";
import type { AuditDetails, AuditRow, Needs } from "../../src/protocol/audit";
import { Button, Link } from "../controls/buttons";
import { act, useAnswer } from "../host";
import { FindingNote } from "../shared/findings";
import { ago } from "../shared/format";
import { Facts, Few, Note, Section } from "../shared/parts";
import { HARM_ICON, RISK_ICONS } from "../shared/risk";
import { Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";

type Tool = NonNullable<AuditDetails["tool"]>;

interface OpenedAuditProps extends Pick<TabProps, "active" | "show"> {
  row: AuditRow;
  needs: Needs | undefined;
}

/** The actions come first, so that no number of findings can push them out of view. */
export function OpenedAudit({ row, needs, active, show }: OpenedAuditProps): VNode {
  const { value: details, error } = useAnswer("auditDetails", active ? { subject: row.id } : undefined);
  return (
    <>
      {row.consent && <Actions row={row} show={show} />}
      {details ? (
        <Details row={row} needs={needs} {...details} />
      ) : (
        <Pending doing="Reading the findings" error={error} />
      )}
    </>
  );
}

function Actions({ row, show }: Pick<OpenedAuditProps, "row" | "show">): VNode {
  const { id: tool, name, folder, consent, runnable, running, harms } = row;
  const denied = consent === "denied";
  const runsFilter = folder && folder !== "Global" ? `${name} in:${folder}` : name;
  return (
    <div class="stack actions">
      {(runnable || running) && (
        <div class="buttons">
          {runnable && consent !== "approved" && (
            <Button primary={harms.length === 0} onClick={() => act("approveTool", { tool })}>
              Approve…
            </Button>
          )}
          {running ? (
            <Button onClick={() => act("stopTool", { tool })}>Stop</Button>
          ) : (
            <>
              <Button onClick={() => act("runTool", { tool, dryRun: false })}>Run…</Button>
              <Button onClick={() => act("runTool", { tool, dryRun: true })}>Dry Run…</Button>
            </>
          )}
        </div>
      )}
      <div class="wrap">
        {runnable && (
          <Link
            title="Let it use the network, or a path outside the project"
            onClick={() => act("chooseGrant", { tool })}
          >
            Grant…
          </Link>
        )}
        {(consent === "approved" || consent === "changed") && (
          <Link onClick={() => act("revokeTool", { tool })}>Revoke</Link>
        )}
        <Link onClick={() => act("denyTool", { tool, denied: !denied })}>{denied ? "Stop denying" : "Deny"}</Link>
        <Link onClick={() => show({ tab: "ledger", text: runsFilter })}>Show its runs</Link>
      </div>
    </div>
  );
}

function Details(props: Pick<OpenedAuditProps, "row" | "needs"> & AuditDetails): VNode {
  const { row, needs, folder, harms, findings, unread, tool } = props;
  const showGap = (gap: string): VNode => (
    <Note icon="eye-closed" tone="quiet">
      {gap}
    </Note>
  );
  return (
    <>
      {harms.length > 0 && (
        <Section title="Signs of harm">
          {harms.map((group) => (
            <FindingNote group={group} {...HARM_ICON} />
          ))}
        </Section>
      )}
      {tool && <Obstacles row={row} needs={needs} refusals={tool.refusals} />}
      {row.drift && (
        <Note icon="diff" tone={row.drift.regression ? "error" : "info"}>
          {row.drift.summary}
        </Note>
      )}
      {tool && tool.changes.length > 0 && <Changes tool={row.id} changes={tool.changes} />}
      {tool?.description && <p>{tool.description}</p>}
      {(harms.length === 0 || findings.length + unread.length > 0) && (
        <Section title="What it can do">
          {findings.length === 0 && <p class="quiet">No rule matched. That does not make it harmless.</p>}
          <Few few={4} items={findings} show={(group) => <FindingNote group={group} {...RISK_ICONS[group.level]} />} />
          <Few few={2} items={unread} show={showGap} />
        </Section>
      )}
      <Facts
        facts={{
          Folder: folder,
          Script: tool && (
            <Link onClick={() => act("openPlace", { place: tool.script.place })}>{tool.script.path}</Link>
          ),
          Consent: tool && row.runnable && consentOf(row, tool),
          Sandbox: tool?.sandbox,
          "May also": tool?.grants.join(", "),
        }}
      />
    </>
  );
}

/** What keeps the tool from running, each with the button that removes it. */
function Obstacles(props: Pick<OpenedAuditProps, "row" | "needs"> & Pick<Tool, "refusals">): VNode {
  const { id: tool, runnable, wants = [] } = props.row;
  const { lacks = [], programs = [], problem } = props.needs ?? {};
  return (
    <>
      {props.refusals.map((refusal) => (
        <Note icon="circle-slash" tone="warning">
          {refusal}
        </Note>
      ))}
      {(problem || lacks.length > 0) && (
        <Note icon="package" tone="warning">
          <p>{problem ?? `It lacks ${lacks.join(", ")}.`}</p>
          {runnable && lacks.length > 0 && <Button onClick={() => act("setUpTool", { tool })}>Set Up…</Button>}
        </Note>
      )}
      {runnable && wants.length > 0 && (
        <Note icon="key" tone="warning">
          <p>When a model last ran it, the sandbox did not let it {wants.join(", or ")}.</p>
          <Button onClick={() => act("grantWanted", { tool })}>Grant That…</Button>
        </Note>
      )}
      {programs.length > 0 && (
        <Note icon="terminal" tone="quiet">
          It may start {programs.join(", ")}, which {programs.length === 1 ? "is" : "are"} not on your PATH.
        </Note>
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

function consentOf({ consent }: AuditRow, { approvedAt }: Tool): string {
  if (!approvedAt) return "Not approved, so only you can run it.";
  const approved = `Approved ${ago(Date.parse(approvedAt))}`;
  return consent === "changed"
    ? `${approved}, and changed since. Models are refused.`
    : `${approved}. Models may run it.`;
}
