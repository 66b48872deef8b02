import type { VNode } from "preact";
import type { EvalVerdict, SkillDetails, SkillRow } from "../../src/protocol/skills";
import { Link } from "../controls/buttons";
import { act, useAnswer } from "../host";
import { ago, count, fileSize, number } from "../shared/format";
import { Facts, Few, Note, RemarkNote, Section } from "../shared/parts";
import { RiskMark } from "../shared/risk";
import { Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";
import { Clients } from "./clients";
import { describeVerdict } from "./verdict";

interface OpenedSkillProps extends Pick<TabProps, "active" | "show"> {
  skill: SkillRow;
  verdict: EvalVerdict | undefined;
}

export function OpenedSkill({ skill, verdict, active, show }: OpenedSkillProps): VNode {
  const { value: details, error } = useAnswer("skillDetails", active ? { skill: skill.id } : undefined);
  if (!details) return <Pending doing="Reading the skill" error={error} />;
  const { folder, limitation, tokens, usage, problems, tools, files } = details;
  return (
    <>
      {skill.shadowedBy && <p>{skill.description}</p>}
      {limitation && (
        <Note icon="info" tone="info">
          {limitation}
        </Note>
      )}
      {problems.length > 0 && (
        <div class="stack">
          <Few few={4} items={problems} show={RemarkNote} />
        </div>
      )}
      <Facts
        facts={{
          Folder: (
            <Link title="Reveal Folder" onClick={() => act("revealSkill", { skill: skill.id })}>
              {folder}
            </Link>
          ),
          Tokens: `~${number(tokens.catalog)} listed, ~${number(tokens.instructions)} loaded`,
          "Last use": (
            <>
              {usage ? `${ago(Date.parse(usage.last))}, ${count(usage.uses, "use")} in all. ` : "None on record. "}
              <Link title="Read your clients' transcripts, on this machine" onClick={() => act("countUses", {})}>
                Count
              </Link>
            </>
          ),
          Evals: verdict && describeVerdict(verdict),
        }}
      />
      <Clients skill={skill.id} active={active} />
      {tools.length > 0 && (
        <Section title="Tools">
          <Few
            few={5}
            items={tools}
            show={({ name, path, risk }) => (
              <div class="file">
                <Link title="Show in Audit" onClick={() => show({ tab: "audit", text: name })}>
                  {path}
                </Link>
                <RiskMark risk={risk} />
              </div>
            )}
          />
        </Section>
      )}
      <Section title="Files">
        <Few few={5} items={files} show={FileLine} />
      </Section>
    </>
  );
}

function FileLine({ path, bytes, place }: SkillDetails["files"][number]): VNode {
  return (
    <div class="file">
      <Link onClick={() => act("openPlace", { place })}>{path}</Link>
      <span class="quiet">{fileSize(bytes)}</span>
    </div>
  );
}
