import type { VNode } from "preact";
import type { Composition } from "../../src/protocol/compose";
import type { InputOf } from "../../src/protocol/messages";
import { IconButton } from "../controls/buttons";
import { Select, TextArea } from "../controls/fields";
import { act, useAnswer, useRemembered } from "../host";
import { count, number } from "../shared/format";
import { Note, Section } from "../shared/parts";
import { Empty, Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";
import "./compose.css";
import { Meaning } from "./meaning";
import { Payload } from "./payload";
import { Order, Ranking } from "./ranking";

const TOPS = [1, 2, 3, 6, 12];
const BUDGETS = [2000, 4000, 9000, 16_000, 32_000, 64_000];

type Input = InputOf<"compose">;

export function ComposeTab({ active, text, setText }: TabProps): VNode {
  const [limits, setLimits] = useRemembered<Omit<Input, "request">>("compose.limits", {});
  const input = text.trim() ? { request: text, ...limits } : undefined;
  const { value: composition, error } = useAnswer("compose", active ? input : undefined);
  return (
    <>
      <div class="toolbar">
        <TextArea label="Task" placeholder="Describe a task…" value={text} onChange={setText} />
        {input && composition && (
          <div class="across limits">
            <Select
              label="Most skills to select"
              options={TOPS.map((top) => [top, `Top ${top}`])}
              value={limits.top ?? composition.top}
              onChange={(top) => setLimits({ ...limits, top })}
            />
            <Select
              label="Payload budget"
              options={BUDGETS.map((budget) => [budget, `${number(budget)} chars`])}
              value={limits.budget ?? composition.budget}
              onChange={(budget) => setLimits({ ...limits, budget })}
            />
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
          <p>Describe a task above. Skilldeck picks the skills that fit, and only the parts of them that matter.</p>
        </Empty>
      ) : composition ? (
        <Result composition={composition} input={input} />
      ) : (
        <Pending doing="Composing" error={error} />
      )}
      <Meaning active={active} />
    </>
  );
}

function Result({ composition, input }: { composition: Composition; input: Input }): VNode {
  const { folder, ranked, steps, note } = composition;
  const matched = steps.length > 0;
  return (
    <div class="result">
      {!matched && (
        <div role="status">
          <Note icon="info" tone="info">
            <b>No skill matches.</b> Your agent would be told to say so and ask.
          </Note>
        </div>
      )}
      {note && (
        <Note icon="lightbulb" tone="quiet">
          {note}
        </Note>
      )}
      {ranked.length > 0 && (
        <Section title={matched ? "Matches" : "Nearest"} aside={folder && <span class="quiet clip">in {folder}</span>}>
          <Ranking ranked={ranked} steps={steps} />
        </Section>
      )}
      {matched && (
        <>
          <Section title="Order of work" aside={<span class="quiet">{count(steps.length, "step")}</span>}>
            <Order steps={steps} />
          </Section>
          <Payload composition={composition} input={input} />
        </>
      )}
    </div>
  );
}
