import type { VNode } from "preact";
import type { EvalVerdict, LibraryUsage, SkillDetails, SkillRow } from "../../src/protocol/skills";
import { Link } from "../controls/buttons";
import { act, useAnswer } from "../host";
import { FindingNote } from "../shared/findings";
import { fileSize, number } from "../shared/format";
import { Facts, Few, Note, RemarkNote, Section } from "../shared/parts";
import { HARM_ICON, RiskMark } from "../shared/risk";
import { Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";
import { Clients } from "./clients";
import { describeUsage } from "./usage";
import { describeVerdict } from "./verdict";

interface OpenedSkillProps extends Pick<TabProps, "active" | "show"> {
  skill: SkillRow;
  verdict: EvalVerdict | undefined;
  usage: LibraryUsage | undefined;
}

export function OpenedSkill({ skill, verdict, usage, active, show }: OpenedSkillProps): VNode {
  const { value: details, error } = useAnswer("skillDetails", active ? { skill: skill.id } : undefined);
  if (!details) return <Pending doing="Reading the skill" error={error} />;
  const { folder, limitation, tokens, harms, abilities, problems, copies, tools, files } = details;
  return (
    <>
      {skill.shadowedBy && <p>{skill.description}</p>}
      {harms.length > 0 && (
        <Section title="May do harm">
          {harms.map((group) => (
            <FindingNote group={group} {...HARM_ICON} />
          ))}
        </Section>
      )}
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
          Use: usage && (
            <>
              {describeUsage(usage.skills[skill.id], usage.isCounted)}{" "}
              <Link title="Read your clients' transcripts, on this machine" onClick={() => act("countUses", {})}>
                Count past uses
              </Link>
            </>
          ),
          Evals: verdict && describeVerdict(verdict),
        }}
      />
      {copies.length > 0 && <Section title="Other copies">{copies.map(CopyLines)}</Section>}
      <Clients skill={skill.id} active={active} />
      {tools.length > 0 && (
        <Section title="Scripts">
          <p class="quiet">{abilities}</p>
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

function CopyLines({ folder, place, differences }: SkillDetails["copies"][number]): VNode {
  return (
    <>
      <div class="file">
        <Link title="Reveal Folder" onClick={() => act("openPlace", { place })}>
          {folder}
        </Link>
        {differences.length === 0 && <span class="quiet">identical</span>}
      </div>
      <Few
        few={3}
        items={differences}
        show={({ path, ours, theirs }) => (
          <Note icon="diff" tone="warning">
            {path} differs. <Link onClick={() => act("compareCopies", { ours, theirs })}>Compare</Link>
          </Note>
        )}
      />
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
