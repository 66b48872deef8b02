import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { SkillRow } from "../../src/protocol/skills";
import { Button, IconButton, Link } from "../controls/buttons";
import { TextField } from "../controls/fields";
import { act, useAnswer } from "../host";
import { count, number } from "../shared/format";
import { Few, Note, RemarkNote } from "../shared/parts";
import { Empty, Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";
import { ClientList } from "./client-list";
import { ClientSummary } from "./client-summary";
import { CLIENTS_VIEW, filterFor, type Knowledge, knowledgeOf } from "./filters";
import { Reasons } from "./reasons";
import { readsAsTask, search } from "./search";
import { SkillList } from "./skill-list";
import "./skills.css";
import { useLibrary } from "./use-library";

const COUNTED = [
  ["@not-loaded", "not in every client"],
  ["@problems", "with problems"],
  ["@off", "off"],
  ["@moved", "moved"],
  ["@unused", "unused"],
  ["@shadowed", "shadowed"],
] as const;

export function SkillsTab({ active, text, setText, show }: TabProps): VNode {
  const [{ outline, error, skills }, switchSkills] = useLibrary();
  const isTask = readsAsTask(text);
  const routed = useAnswer("skillsForTask", active && isTask ? { request: text } : undefined).value;
  const clients = useAnswer("clients", active ? {} : undefined);
  const usage = useAnswer("usage", active ? {} : undefined);
  const knowledge = useMemo(() => knowledgeOf(clients.value, usage.value), [clients.value, usage.value]);

  const groups = useMemo(() => {
    const best = (isTask ? (routed ?? []) : []).flatMap((id) => skills.find((skill) => skill.id === id) ?? []);
    const found = search(skills, text, knowledge).filter((skill) => !best.includes(skill));
    const byScope = (outline?.groups ?? []).map((group) => ({
      ...group,
      items: found.filter((skill) => skill.group === group.id),
    }));
    return [{ id: "task", title: "Best for this task", items: best }, ...byScope];
  }, [outline, skills, text, routed, knowledge]);

  if (!outline) return <Pending doing="Finding skills" error={error} />;
  if (text === CLIENTS_VIEW) return <ClientList clients={clients} setText={setText} />;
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
            <Counts skills={skills} knowledge={knowledge} shown={text.trim() ? shown : undefined} setText={setText} />
            {text.trim() ? (
              <Reasons knowledge={knowledge} text={text} />
            ) : (
              <ClientSummary clients={clients} setText={setText} />
            )}
            {usage.error && (
              <Note icon="error" tone="error">
                The use of skills cannot be shown. {usage.error}
              </Note>
            )}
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
          <Button onClick={() => act("browseSkills", {})}>Browse Skills</Button>
          <Button onClick={() => act("installSkill", {})}>Install from Git or a File</Button>
        </Empty>
      ) : shown === 0 && filterFor(text.trim()) ? (
        <Empty icon="filter" title="No skill is in that state">
          <Link onClick={() => setText("")}>Show all skills</Link>
        </Empty>
      ) : shown === 0 ? (
        <Empty icon="search" title="No skill matches">
          <p>Try fewer words, or see which skills come nearest.</p>
          <Link onClick={() => show({ tab: "compose", text })}>Show the nearest</Link>
        </Empty>
      ) : (
        <SkillList
          active={active}
          show={show}
          groups={groups}
          search={text}
          knowledge={knowledge}
          onSwitch={switchSkills}
        />
      )}
    </>
  );
}

interface CountsProps extends Pick<TabProps, "setText"> {
  skills: SkillRow[];
  knowledge: Knowledge;
  /** How many the search has left, if there is one. */
  shown: number | undefined;
}

/** How many skills there are in each state. Each count is a link that filters the list. */
function Counts({ skills, knowledge, shown, setText }: CountsProps): VNode {
  const sizes = useMemo(() => COUNTED.map(([word]) => search(skills, word, knowledge).length), [skills, knowledge]);
  return (
    <div class="wrap counts">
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
