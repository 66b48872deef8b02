/** The parts of a skill's page, which Browse and the review share. It is laid out like VS Code's page for an extension. */
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Badge, Icon } from "../controls/indicators";
import { number } from "../shared/format";
import { Facts } from "../shared/parts";
import { visible } from "./markdown";

export interface PageTab {
  title: string;
  count?: number;
  content: ComponentChildren;
}

interface SkillPageProps {
  name: string;
  description: string;
  source: string;
  license: string | null | undefined;
  tokens: { catalog: number; instructions: number };
  /** Under the description: buttons, and what must not be missed. */
  children?: ComponentChildren;
  tabs: PageTab[];
  /** The sections of the column on the right, after the token cost. */
  facts: Record<string, Record<string, ComponentChildren>>;
}

export function SkillPage({
  name,
  description,
  source,
  license,
  tokens,
  children,
  tabs,
  facts,
}: SkillPageProps): VNode {
  const [active, setActive] = useState(0);
  const cost = {
    "Every request": `about ${number(tokens.catalog)} tokens`,
    "When it is used": `about ${number(tokens.instructions)} tokens`,
  };
  function moveWithArrows({ key, currentTarget }: KeyboardEvent): void {
    const step = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[key];
    if (!step) return;
    const next = (active + step) % tabs.length;
    setActive(next);
    ((currentTarget as HTMLElement).children[next] as HTMLElement).focus();
  }
  return (
    <article class="skill-page" aria-label={name}>
      <header class="hero">
        <Monogram name={name} />
        <div>
          <h1>{visible(name)}</h1>
          <div class="byline">
            <span>
              <Icon icon="repo" /> {source}
            </span>
            <span>
              <Icon icon="law" /> {license ?? "No licence stated"}
            </span>
            <span>
              <Icon icon="dashboard" /> {number(tokens.catalog)} tokens in every request
            </span>
          </div>
          <p>{visible(description)}</p>
          {children}
        </div>
      </header>
      <div class="page-tabs" role="tablist" onKeyDown={moveWithArrows}>
        {tabs.map(({ title, count }, position) => (
          <button
            role="tab"
            aria-selected={position === active}
            tabIndex={position === active ? 0 : -1}
            onClick={() => setActive(position)}
          >
            {title} {count !== undefined && <Badge>{number(count)}</Badge>}
          </button>
        ))}
      </div>
      <div class="page-body">
        <div role="tabpanel" aria-label={tabs[active]!.title} tabIndex={0}>
          {tabs[active]!.content}
        </div>
        <aside>
          {Object.entries({ "Token cost": cost, ...facts }).map(([title, rows]) => (
            <section>
              <h2>{title}</h2>
              <Facts facts={rows} />
            </section>
          ))}
        </aside>
      </div>
    </article>
  );
}

/** Skills have no icons, so each gets its initials on a colour that follows from its name. */
export function Monogram({ name }: { name: string }): VNode {
  const initials = name.match(/(?<![\p{L}\p{N}])[\p{L}\p{N}]/gu) ?? [];
  const hue = Array.from(name).reduce((hash, character) => (hash * 31 + character.codePointAt(0)!) % 360, 0);
  return (
    <span class="monogram" aria-hidden="true" data-initials={initials.slice(0, 2).join("")} style={{ "--hue": hue }} />
  );
}

/** Moves through a list's entries with the arrow keys. */
export function moveInList(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const entries = [...document.querySelectorAll<HTMLElement>("button.entry")];
  const next = step && entries[entries.indexOf(event.target as HTMLElement) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

export function Waiting({ error }: { error: string | undefined }): VNode {
  return (
    <div class="loading" role={error ? "alert" : "status"}>
      {error ? (
        <>
          <Icon icon="error" tone="error" /> {error}
        </>
      ) : (
        "Loading…"
      )}
    </div>
  );
}
