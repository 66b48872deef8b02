import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Composition } from "../../src/protocol/compose";
import type { InputOf } from "../../src/protocol/messages";
import { IconButton, Link } from "../controls/buttons";
import { Select, TextArea } from "../controls/fields";
import { act, useAnswer, useRemembered } from "../host";
import { count, number } from "../shared/format";
import { Note, Section } from "../shared/parts";
import { Empty, Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";
import { Candidates } from "./candidates";
import "./compose.css";
import { Meaning } from "./meaning";
import { Order } from "./order";
import { Handover, Payload } from "./payload";

const TOPS = [1, 2, 3, 6, 12];
const BUDGETS = [2000, 4000, 9000, 16_000, 32_000, 64_000];

type Input = InputOf<"compose">;

export function ComposeTab({ active, text, setText }: TabProps): VNode {
  const [limits, setLimits] = useRemembered<Pick<Input, "top" | "budget">>("compose.limits", {});
  // The user's selection holds for the request that it was made for.
  const [selection, setSelection] = useState<Pick<Input, "request" | "skills">>();
  const skills = selection?.request === text ? selection.skills : undefined;
  const select = (names?: string[]): void => setSelection({ request: text, skills: names });
  const input = text.trim() ? { request: text, ...limits, skills } : undefined;
  const { value: composition, error } = useAnswer("compose", active ? input : undefined);
  return (
    <>
      <div class="toolbar">
        <TextArea label="Task" placeholder="Describe a task…" value={text} onChange={setText} />
        {input && composition && (
          <div class="across limits">
            <div class="stack">
              <span class="quiet">Skill limit</span>
              <Select
                label="Skill limit"
                options={TOPS.map((top) => [top, String(top)])}
                value={limits.top ?? composition.top}
                onChange={(top) => {
                  select(undefined);
                  setLimits({ ...limits, top });
                }}
              />
            </div>
            <div class="stack grow">
              <span class="quiet">Size limit</span>
              <Select
                label="Size limit"
                options={BUDGETS.map((budget) => [budget, `${number(budget)} characters`])}
                value={limits.budget ?? composition.budget}
                onChange={(budget) => setLimits({ ...limits, budget })}
              />
            </div>
            <IconButton
              icon="beaker"
              label="Save as a Trigger Test…"
              onClick={() => act("saveTriggerTest", { request: text })}
            />
          </div>
        )}
      </div>
      {!input ? (
        <Empty icon="wand" title="See what your agent would get">
          <p>Describe a task above. Skilldeck lists the closest skills, and you choose which ones to send.</p>
        </Empty>
      ) : composition ? (
        <Result composition={composition} input={input} onSelect={select} />
      ) : (
        <Pending doing="Composing" error={error} />
      )}
      {input && composition?.steps[0] && <Handover input={input} />}
      <Meaning active={active} missed={input !== undefined && composition?.matched === false} />
    </>
  );
}

function Result({
  composition,
  input,
  onSelect,
}: {
  composition: Composition;
  input: Input;
  onSelect(names?: string[]): void;
}): VNode {
  const { folder, candidates, matched, steps, note } = composition;
  const aside = (
    <>
      {folder && <span class="quiet clip">in {folder}</span>}
      {input.skills && (
        <Link title="Go back to the router's selection" onClick={() => onSelect(undefined)}>
          Reset
        </Link>
      )}
    </>
  );
  return (
    <div class="result">
      {!matched && steps.length === 0 && (
        <div role="status">
          <Note icon="info" tone="info">
            <b>No skill matches.</b> {candidates.length > 0 && "If one of these fits anyway, select it."}
          </Note>
        </div>
      )}
      {note && (
        <Note icon="lightbulb" tone="quiet">
          {note}
        </Note>
      )}
      {candidates.length > 0 && (
        <Section title="Closest skills" aside={aside}>
          <Candidates
            request={input.request}
            candidates={candidates}
            selected={input.skills ?? steps.map(({ name }) => name)}
            onSelect={onSelect}
          />
        </Section>
      )}
      {steps.length > 0 && (
        <>
          <Payload composition={composition} input={input} />
          <Section title="Order of work" aside={<span class="quiet">{count(steps.length, "step")}</span>}>
            <Order steps={steps} />
          </Section>
        </>
      )}
    </div>
  );
}
