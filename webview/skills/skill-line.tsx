import type { VNode } from "preact";
import type { SkillMarks, SkillRow } from "../../src/protocol/skills";
import { IconButton } from "../controls/buttons";
import { Checkbox } from "../controls/fields";
import { act } from "../host";
import { count } from "../shared/format";
import { Mark } from "../shared/parts";
import { RiskMark } from "../shared/risk";
import { Summary } from "../shared/tree";
import { VerdictMark } from "./verdict";

export function SkillLine({
  skill,
  marks,
  onSwitch,
}: {
  skill: SkillRow;
  marks?: SkillMarks;
  onSwitch(): void;
}): VNode {
  const { id, name, description, enabled, errors, warnings, shadowedBy, plugin } = skill;
  const atEnd = (
    <>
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
      {marks && marks.risk !== "low" && <RiskMark risk={marks.risk} />}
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
      <Summary name={name} marks={atEnd} faded={!enabled || shadowedBy !== undefined}>
        {shadowedBy ? <i>Shadowed by a {shadowedBy} skill</i> : description || <i>No description</i>}
      </Summary>
    </>
  );
}

/** The editor shows its own menu for the row, as it does on a right click. */
function openContextMenu(event: MouseEvent): void {
  const button = event.currentTarget as HTMLElement;
  const { left, bottom } = button.getBoundingClientRect();
  button.dispatchEvent(new MouseEvent("contextmenu", { bubbles: true, clientX: left, clientY: bottom }));
  event.stopPropagation();
}
