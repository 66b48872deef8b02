import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ReviewedSkill, ReviewHost } from "../../src/protocol/panels";
import { Button, Link } from "../controls/buttons";
import { Checkbox } from "../controls/fields";
import { Icon } from "../controls/indicators";
import { hostAs, useLoaded } from "../panel/host";
import { Monogram, moveInList, Waiting } from "../panel/skill-page";
import { count, number } from "../shared/format";
import { concernOf, ReviewedSkillPage } from "./reviewed-skill";

const host = hostAs<ReviewHost>();

export function ReviewPage(): VNode {
  const { value, error } = useLoaded(() => host.load(), []);
  return value ? <Review {...value} /> : <Waiting error={error} />;
}

function Review({ skills, context }: ReturnType<ReviewHost["load"]>): VNode {
  const { action, root, readers } = context;
  const writable = skills.filter(({ conflicts }) => conflicts.length === 0);
  // A skill that looks harmful is written only if the person checks it themselves.
  const [names, setNames] = useState(namesOf(writable.filter(({ harms }) => harms.length === 0)));
  const [clients, setClients] = useState(context.clients.filter(({ selected }) => selected).map(({ id }) => id));
  const [shown, setShown] = useState(
    Math.max(
      0,
      skills.findIndex(({ harms }) => harms.length > 0),
    ),
  );
  const chosen = skills.filter(({ name }) => names.includes(name));
  const hasNeeds = action === "Install" && chosen.some(({ needs }) => needs.skills.length + needs.files.length > 0);
  const catalogTokens = chosen.reduce((sum, { tokens }) => sum + tokens.catalog, 0);
  const subject = skills.length === 1 ? skills[0]!.name : count(skills.length, "skill");
  const answer = { names, clients: context.clients.length > 0 ? clients : undefined };

  return (
    <>
      <header class="decision">
        <div>
          <h1>{action === "Go Back" ? `Go back to the previous version of ${subject}?` : `${action} ${subject}?`}</h1>
          <p class="quiet">
            {action === "Install" ? "Into" : "In"} {root}
            {readers.length > 0 &&
              `, where ${new Intl.ListFormat("en").format(readers)} will find ${skills.length === 1 ? "it" : "them"}`}
            .{" "}
            {action === "Install" &&
              chosen.length > 0 &&
              `This adds about ${number(catalogTokens)} tokens to every request.`}
          </p>
          {context.clients.length > 0 && (
            <div class="clients" role="group" aria-label="Clients">
              <span title="These clients do not read that folder. Each one that is checked gets a link in its own.">
                Add a link for
              </span>
              {context.clients.map(({ id, label }) => (
                <span class="across">
                  <Checkbox
                    label={label}
                    value={clients.includes(id)}
                    onChange={() => setClients(toggled(clients, id))}
                  />
                  <span onClick={() => setClients(toggled(clients, id))}>{label}</span>
                </span>
              ))}
            </div>
          )}
        </div>
        <div class="actions">
          <Button primary disabled={names.length === 0} onClick={() => host.answer(answer)}>
            {skills.length === 1 ? action : `${action} (${number(names.length)})`}
          </Button>
          {hasNeeds && (
            <Button onClick={() => host.answer({ ...answer, withNeeded: true })}>Add What Is Needed…</Button>
          )}
          <Button onClick={() => host.answer({ names: [] })}>Cancel</Button>
        </div>
      </header>
      <div class="split">
        {(skills.length > 1 || skills[0]!.harms.length > 0) && (
          <nav class="list" aria-label="Skills" onKeyDown={moveInList}>
            <div class="list-head">
              <h2>{`${number(names.length)} of ${number(skills.length)} chosen`}</h2>
              <Link onClick={() => setNames(names.length > 0 ? [] : namesOf(writable))}>
                {names.length > 0 ? "Choose none" : "Choose all"}
              </Link>
            </div>
            <ul class="entries">
              {skills.map((skill, position) => (
                <li class={position === shown ? "selected" : undefined}>
                  {writable.includes(skill) ? (
                    <Checkbox
                      label={skill.name}
                      value={names.includes(skill.name)}
                      onChange={() => setNames(toggled(names, skill.name))}
                    />
                  ) : (
                    <Icon icon="circle-slash" tone="quiet" />
                  )}
                  <Entry skill={skill} isShown={position === shown} show={() => setShown(position)} />
                </li>
              ))}
            </ul>
          </nav>
        )}
        <main class="pane">
          <ReviewedSkillPage
            key={shown}
            skill={skills[shown]!}
            isNew={action === "Install" && isAllAdded(skills[shown]!)}
            open={(file) => host.openChange(shown, file)}
          />
        </main>
      </div>
    </>
  );
}

function Entry({ skill, isShown, show }: { skill: ReviewedSkill; isShown: boolean; show(): void }): VNode {
  const concern = concernOf(skill);
  return (
    <button class="entry" aria-current={isShown} onClick={show}>
      <Monogram name={skill.name} />
      <b class="clip">{skill.name}</b>
      <span class="clip">{skill.description}</span>
      <span class="clip detail">
        {concern ? (
          <>
            <Icon icon={concern.tone} tone={concern.tone} /> {concern.text}
          </>
        ) : (
          `${count(skill.files, "file")}${skill.scripts.length > 0 ? `, ${count(skill.scripts.length, "script")}` : ""}`
        )}
      </span>
    </button>
  );
}

function isAllAdded({ changes, files }: ReviewedSkill): boolean {
  return changes.filter(({ change }) => change === "added").length === files;
}

function namesOf(skills: ReviewedSkill[]): string[] {
  return skills.map(({ name }) => name);
}

function toggled(list: string[], item: string): string[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
