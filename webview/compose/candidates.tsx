import type { VNode } from "preact";
import type { Candidate } from "../../src/protocol/compose";
import { Link } from "../controls/buttons";
import { Checkbox } from "../controls/fields";
import { act, askOnce } from "../host";
import { Few } from "../shared/parts";

const SHOWN_AT_FIRST = 5;
const MAX_WORDS = 6;

interface CandidatesProps {
  request: string;
  candidates: Candidate[];
  /** The names of the skills that go into the payload, in order. */
  selected: string[];
  onSelect(names: string[]): void;
}

export function Candidates({ request, candidates, selected, onSelect }: CandidatesProps): VNode {
  function useSkill({ id, name }: Candidate): Promise<void> {
    onSelect([name]);
    return act("useSkill", { request, skill: id });
  }

  async function addAnother(): Promise<void> {
    const name = await askOnce("otherSkill", { request });
    if (name !== undefined && !selected.includes(name)) onSelect([...selected, name]);
  }

  const show = (candidate: Candidate): VNode => {
    const { id, name, description, words } = candidate;
    const isSelected = selected.includes(name);
    return (
      <div key={id} class="candidate" role="group" aria-label={name}>
        <Checkbox
          label={`Put ${name} in the payload`}
          value={isSelected}
          onChange={() => onSelect(isSelected ? selected.filter((other) => other !== name) : [...selected, name])}
        />
        <div class="stack">
          <div class="across">
            <Link title="Open SKILL.md" onClick={() => act("openSkill", { skill: id })}>
              {isSelected ? <b>{name}</b> : name}
            </Link>
            <Link
              title="Select only this skill, and remember it for requests like this one"
              onClick={() => useSkill(candidate)}
            >
              Use this skill
            </Link>
          </div>
          <p class="quiet" title={description}>
            {description}
          </p>
          {words.length > 0 && (
            <div class="words">
              {words.slice(0, MAX_WORDS).map(({ word, field }) => (
                <span class="clip" title={`Found in its ${field}`}>
                  {word}
                </span>
              ))}
            </div>
          )}
        </div>
      </div>
    );
  };
  const lastSelected = candidates.findLastIndex(({ name }) => selected.includes(name));
  return (
    <>
      <Few few={Math.max(SHOWN_AT_FIRST, lastSelected + 1)} items={candidates} show={show} />
      <div>
        <Link onClick={addAnother}>Add another skill…</Link>
      </div>
    </>
  );
}
