import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { SkillGroup, SkillRow } from "../../src/protocol/skills";
import { RowCheckbox } from "../controls/fields";
import { act, useRemembered } from "../host";
import { GROUP_HEIGHT, Heading, ROW_HEIGHT, toggled, Tree, type TreeRow } from "../shared/tree";
import { OpenedSkill } from "./opened-skill";
import { SkillLine } from "./skill-line";

type Group = SkillGroup & { skills: SkillRow[] };
type Row = TreeRow & ({ group: Group; skill?: undefined } | { skill: SkillRow });

interface SkillListProps {
  groups: Group[];
  search: string;
  onSwitch(skills: SkillRow[], enabled: boolean): void;
}

export function SkillList({ groups, search, onSwitch }: SkillListProps): VNode {
  const [folded, setFolded] = useRemembered<string[]>("skills.folded", []);
  const [opened, setOpened] = useRemembered("skills.opened", "");

  const rows = useMemo(
    () =>
      groups.flatMap((group): Row[] => {
        const heading = { folded: folded.includes(group.id) };
        const skills = heading.folded ? [] : group.skills;
        return [
          { key: group.id, height: GROUP_HEIGHT, heading, group },
          ...skills.map((skill) => ({ key: skill.id, height: ROW_HEIGHT, open: skill.id === opened, skill })),
        ];
      }),
    [groups, folded, opened],
  );

  function flip(row: Row): void {
    const skills = row.skill ? [row.skill] : row.group.skills;
    onSwitch(skills, stateOf(skills) !== true);
  }

  function line(row: Row): VNode {
    if (row.skill) return <SkillLine skill={row.skill} onSwitch={() => flip(row)} />;
    const { title, skills } = row.group;
    const label = `Switch every skill shown under ${title}`;
    return (
      <>
        <Heading title={title} size={skills.length} folded={row.heading!.folded} />
        <span class="trailing" title={label}>
          <RowCheckbox label={label} value={stateOf(skills)} onChange={() => flip(row)} />
        </span>
      </>
    );
  }

  return (
    <Tree
      label="Skills"
      rows={rows}
      search={search}
      line={line}
      details={({ skill }) => <OpenedSkill skill={skill!} />}
      onToggle={({ key, skill }) => (skill ? setOpened(key === opened ? "" : key) : setFolded(toggled(folded, key)))}
      keys={{ " ": flip, Delete: ({ skill }) => skill && act("deleteSkill", { skill: skill.id }) }}
      menu={({ skill }) => skill && { webviewSection: "skill", skill: skill.id, readOnly: Boolean(skill.plugin) }}
    />
  );
}

function stateOf(skills: SkillRow[]): boolean | "mixed" {
  return skills.every(({ enabled }) => enabled) || (skills.some(({ enabled }) => enabled) && "mixed");
}
