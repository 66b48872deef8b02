import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { SkillRow } from "../../src/protocol/skills";
import { Button, IconButton, Link } from "../controls/buttons";
import { TextField } from "../controls/fields";
import { act, useAnswer } from "../host";
import { count, number } from "../shared/format";
import { Few, RemarkNote } from "../shared/parts";
import { Empty, Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";
import { Catalogs } from "./catalogs";
import { type Filter, FILTERS, readsAsTask, search } from "./search";
import { SkillList } from "./skill-list";
import "./skills.css";
import { useLibrary } from "./use-library";

const COUNTED: [Filter, string][] = [
  ["@off", "off"],
  ["@problems", "with problems"],
  ["@shadowed", "shadowed"],
];

export function SkillsTab({ active, text, setText, show }: TabProps): VNode {
  const [{ outline, error, skills }, switchSkills] = useLibrary();
  const isTask = readsAsTask(text);
  const routed = useAnswer("skillsForTask", active && isTask ? { request: text } : undefined).value;

  const groups = useMemo(() => {
    const best = (isTask ? (routed ?? []) : []).flatMap((id) => skills.find((skill) => skill.id === id) ?? []);
    const found = search(skills, text).filter((skill) => !best.includes(skill));
    const byScope = (outline?.groups ?? []).map((group) => ({
      ...group,
      items: found.filter((skill) => skill.group === group.id),
    }));
    return [{ id: "task", title: "Best for this task", items: best }, ...byScope];
  }, [outline, skills, text, routed]);

  if (!outline) return <Pending doing="Finding skills" error={error} />;
  const shown = groups.reduce((sum, group) => sum + group.items.length, 0);
  return (
    <>
      <div class="toolbar">
        {skills.length > 0 && (
          <>
            <div class="across">
              <TextField
                label="Search skills"
                placeholder="Search, or describe a task…"
                value={text}
                onChange={setText}
              />
              <IconButton icon="add" label="New Skill…" onClick={() => act("newSkill", {})} />
              <IconButton icon="cloud-download" label="Install Skills…" onClick={() => act("installSkill", {})} />
            </div>
            <Catalogs active={active} />
            <Counts skills={skills} shown={text.trim() ? shown : undefined} setText={setText} />
          </>
        )}
        {outline.remarks.length > 0 && (
          <div class="stack remarks">
            <Few few={1} items={outline.remarks} show={RemarkNote} />
          </div>
        )}
      </div>
      {skills.length === 0 ? (
        <Empty icon="layers" title="No skills yet">
          <p>A skill is a folder with a SKILL.md that teaches your agent one job.</p>
          <Button primary onClick={() => act("newSkill", {})}>
            Create a Skill
          </Button>
          <Button onClick={() => act("installSkill", {})}>Install from Git or a File</Button>
        </Empty>
      ) : shown === 0 ? (
        <Empty icon="search" title="No skill matches">
          <p>Try fewer words, or see which skills come nearest.</p>
          <Link onClick={() => show({ tab: "compose", text })}>Show the nearest</Link>
        </Empty>
      ) : (
        <SkillList active={active} show={show} groups={groups} search={text} onSwitch={switchSkills} />
      )}
    </>
  );
}

/** How many skills there are in each state. Each count is a link that filters the list. */
function Counts({ skills, shown, setText }: { skills: SkillRow[]; shown?: number } & Pick<TabProps, "setText">): VNode {
  const sizes = useMemo(() => COUNTED.map(([filter]) => skills.filter(FILTERS[filter]).length), [skills]);
  return (
    <div class="wrap">
      <span class="quiet" role="status">
        {shown !== undefined && `${number(shown)} of `}
        {count(skills.length, "skill")}
      </span>
      {shown !== undefined ? (
        <Link onClick={() => setText("")}>Show all</Link>
      ) : (
        COUNTED.map(
          ([filter, title], at) =>
            sizes[at]! > 0 && <Link onClick={() => setText(filter)}>{`${number(sizes[at]!)} ${title}`}</Link>,
        )
      )}
    </div>
  );
}
