import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { SkillMarks, SkillRow } from "../../src/protocol/skills";
import { Checkbox } from "../controls/fields";
import { act, useAnswer } from "../host";
import { Note } from "../shared/parts";
import type { TabProps } from "../shared/tab";
import { Tree } from "../shared/tree";
import type { Group } from "../shared/tree-rows";
import type { Knowledge } from "./filters";
import { OpenedSkill } from "./opened-skill";
import { SkillLine } from "./skill-line";

interface SkillListProps extends Pick<TabProps, "active" | "show"> {
  groups: Group<SkillRow>[];
  search: string;
  knowledge: Knowledge;
  onSwitch(skills: SkillRow[], enabled: boolean): void;
}

export function SkillList({ active, show, groups, search, knowledge, onSwitch }: SkillListProps): VNode {
  const [inView, setInView] = useState<string[]>([]);
  const { value: latest = [], error } = useAnswer("skillMarks", active ? { skills: inView } : undefined);
  const marks = useRef(new Map<string, SkillMarks>()).current;
  for (const mark of latest) marks.set(mark.id, mark);

  const flip = (skills: SkillRow[]): void => onSwitch(skills, stateOf(skills) !== true);

  function groupControl({ title, items }: Group<SkillRow>): VNode {
    const label = `Switch every skill shown under ${title}`;
    return (
      <span class="trailing" title={label}>
        <Checkbox inRow label={label} value={stateOf(items)} onChange={() => flip(items)} />
      </span>
    );
  }

  return (
    <>
      {error && (
        <div class="toolbar">
          <Note icon="error" tone="error">
            Audit findings and test results cannot be shown. {error}
          </Note>
        </div>
      )}
      <Tree
        label="Skills"
        groups={groups}
        search={search}
        line={(skill) => (
          <SkillLine skill={skill} marks={marks.get(skill.id)} knowledge={knowledge} onSwitch={() => flip([skill])} />
        )}
        details={(skill) => (
          <OpenedSkill
            skill={skill}
            verdict={marks.get(skill.id)?.verdict}
            usage={knowledge.usage}
            active={active}
            show={show}
          />
        )}
        groupControl={groupControl}
        keys={{
          " ": ({ item, group }) => flip(item ? [item] : group.items),
          Delete: ({ item }) => item && act("deleteSkill", { skill: item.id }),
        }}
        menu={({ id, plugin }) => ({ webviewSection: "skill", skill: id, readOnly: Boolean(plugin) })}
        onView={(skills) => setInView(skills.map(({ id }) => id))}
      />
    </>
  );
}

function stateOf(skills: SkillRow[]): boolean | "mixed" {
  return skills.every(({ enabled }) => enabled) || (skills.some(({ enabled }) => enabled) && "mixed");
}
