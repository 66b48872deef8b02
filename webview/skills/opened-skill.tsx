import type { VNode } from "preact";
import type { SkillDetails, SkillRow } from "../../src/protocol/skills";
import { Link } from "../controls/buttons";
import { act, useAnswer } from "../host";
import { fileSize, number } from "../shared/format";
import { Facts, Few, Note, RemarkNote, Section } from "../shared/parts";
import { Pending } from "../shared/states";

export function OpenedSkill({ skill }: { skill: SkillRow }): VNode {
  const { value: details, error } = useAnswer("skillDetails", { skill: skill.id });
  if (!details) return <Pending doing="Reading the skill" error={error} />;
  const { folder, limitation, tokens, problems, files } = details;
  return (
    <>
      {skill.description && <p>{skill.description}</p>}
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
          Tokens: `About ${number(tokens.catalog)} in the catalog, ${number(tokens.instructions)} when loaded`,
        }}
      />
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
