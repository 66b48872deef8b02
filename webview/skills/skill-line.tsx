import type { VNode } from "preact";
import type { SkillMarks, SkillRow } from "../../src/protocol/skills";
import { IconButton } from "../controls/buttons";
import { Checkbox } from "../controls/fields";
import { act } from "../host";
import { count } from "../shared/format";
import { Mark } from "../shared/parts";
import { HARM_ICON } from "../shared/risk";
import { Summary } from "../shared/tree";
import { type Knowledge, shortfallsOf } from "./filters";
import { Tag } from "./tag";
import { UsageMark } from "./usage";
import { VerdictMark } from "./verdict";

interface SkillLineProps {
  skill: SkillRow;
  marks: SkillMarks | undefined;
  knowledge: Knowledge;
  onSwitch(): void;
}

export function SkillLine({ skill, marks, knowledge, onSwitch }: SkillLineProps): VNode {
  const { id, name, description, enabled, errors, warnings, shadowedBy, plugin } = skill;
  const movedFrom = shortfallsOf(skill, knowledge, "moved").map(({ client }) => client.label);
  const usage = knowledge.usage?.skills[id];
  const atEnd = (
    <>
      {marks?.harms[0] && (
        <Mark {...HARM_ICON} title={`It may do harm. ${marks.harms.join(" ")}`}>
          may harm
        </Mark>
      )}
      {errors > 0 && (
        <Mark icon="error" tone="error" title={count(errors, "error")}>
          {errors}
        </Mark>
      )}
      {warnings > 0 && (
        <Mark icon="warning" tone="warning" title={count(warnings, "warning")}>
          {warnings}
        </Mark>
      )}
      {marks?.copies && <CopiesMark {...marks.copies} />}
      {movedFrom[0] && <Tag title={`Moved out of the catalog of ${movedFrom.join(" and ")} to make it fit`}>moved</Tag>}
      {usage && <UsageMark {...usage} />}
      {marks?.verdict && <VerdictMark {...marks.verdict} />}
      {plugin && <Mark icon="lock" title={`Read-only: part of the plugin ${plugin}`} />}
      <span class="row-actions">
        <IconButton icon="go-to-file" label="Open SKILL.md" onClick={() => act("openSkill", { skill: id })} />
        <IconButton icon="ellipsis" label="More Actions…" onClick={openContextMenu} />
      </span>
    </>
  );
  return (
    <>
      <Checkbox inRow label={name} value={enabled} onChange={onSwitch} />
      <Summary name={name} marks={atEnd} title={description} faded={!enabled || shadowedBy !== undefined}>
        {shadowedBy ? <i>Shadowed by a {shadowedBy} skill</i> : description || <i>No description</i>}
      </Summary>
    </>
  );
}

function CopiesMark({ count: copies, differ }: NonNullable<SkillMarks["copies"]>): VNode {
  return differ ? (
    <Mark icon="diff" tone="warning" title={`${copies} copies, which differ`}>
      copies differ
    </Mark>
  ) : (
    <Mark icon="files" title={`${copies} identical copies`}>
      {copies}
    </Mark>
  );
}

/** The editor shows its own menu for the row, as it does on a right click. */
function openContextMenu(event: MouseEvent): void {
  const button = event.currentTarget as HTMLElement;
  const { left, bottom } = button.getBoundingClientRect();
  button.dispatchEvent(new MouseEvent("contextmenu", { bubbles: true, clientX: left, clientY: bottom }));
  event.stopPropagation();
}
