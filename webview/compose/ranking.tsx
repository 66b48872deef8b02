import type { VNode } from "preact";
import type { RankedSkill, Step } from "../../src/protocol/compose";
import { Link } from "../controls/buttons";
import { Bar } from "../controls/indicators";
import { act } from "../host";
import { Few, Mark } from "../shared/parts";

const MAX_WORDS = 8;

export function Ranking({ ranked, steps }: { ranked: RankedSkill[]; steps: Step[] }): VNode {
  const best = Math.max(...ranked.map(({ score }) => score));
  const show = ({ id, name, score, named, words }: RankedSkill): VNode => {
    const selected = steps.some((step) => step.name === name);
    return (
      <div key={id} class="match">
        <div class="across">
          <Link title="Open SKILL.md" onClick={() => act("openSkill", { skill: id })}>
            {selected ? <b>{name}</b> : name}
          </Link>
          {selected && <Mark icon="check" tone="good" title="In the payload" />}
          <span class="score quiet">{named ? "named" : score.toFixed(1)}</span>
        </div>
        <Bar share={named ? 1 : score / best} tone={selected ? undefined : "quiet"} />
        <div class="words">
          {words.length === 0 && !named && <span>close in meaning</span>}
          {words.slice(0, MAX_WORDS).map(({ word, field }) => (
            <span class="clip" title={`Found in its ${field}`}>
              {word}
            </span>
          ))}
        </div>
      </div>
    );
  };
  return <Few few={Math.max(3, steps.length)} items={ranked} show={show} />;
}

export function Order({ steps }: { steps: Step[] }): VNode {
  return (
    <ol class="steps">
      {steps.map(({ name, sections }) => (
        <li key={name}>
          <div class="stack">
            <p>{name}</p>
            <Few few={4} items={sections} show={SectionLink} />
          </div>
        </li>
      ))}
    </ol>
  );
}

function SectionLink({ title, where, place }: Step["sections"][number]): VNode {
  return (
    <div class="source">
      <Link title={`Open ${where}`} onClick={() => act("openPlace", { place })}>
        {title}
      </Link>
      <span class="quiet clip">{where}</span>
    </div>
  );
}
