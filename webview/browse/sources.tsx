import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SourceRow } from "../../src/protocol/panels";
import { Button, IconButton, Link } from "../controls/buttons";
import { Checkbox } from "../controls/fields";
import { Icon, Spinner } from "../controls/indicators";
import { ago, count } from "../shared/format";
import { Note } from "../shared/parts";
import { host, useAction } from "./host";

/** Asks which sources to fetch. One that the project suggests starts unchecked, because a project is not trusted. */
export function Welcome({ sources }: { sources: SourceRow[] }): VNode {
  const [chosen, setChosen] = useState(
    sources.filter(({ origin }) => origin === "default").map(({ address }) => address),
  );
  const [busy, run] = useAction();
  const toggle = (address: string): void =>
    setChosen(chosen.includes(address) ? chosen.filter((other) => other !== address) : [...chosen, address]);
  return (
    <main class="pane">
      <div class="prose welcome">
        <h1>Find skills to install</h1>
        <p>
          Choose the collections to search. Git fetches each once, and then they are searched on this machine, also
          offline. Nothing is installed, and nothing about your project or your searches is sent anywhere.
        </p>
        <ul class="sources">
          {sources.map((source) => (
            <li>
              <Checkbox
                label={source.address}
                value={chosen.includes(source.address)}
                onChange={() => toggle(source.address)}
              />
              <div onClick={() => toggle(source.address)}>
                <b>{source.address}</b> <span class="quiet">{aboutOf(source)}</span>
              </div>
            </li>
          ))}
        </ul>
        <div class="actions">
          <Button primary disabled={busy || chosen.length === 0} onClick={() => run(() => host.fetch(chosen))}>
            Fetch {count(chosen.length, "Source")}
          </Button>
          <Button disabled={busy} onClick={() => run(() => host.add())}>
            Add Your Own…
          </Button>
          {busy && <Spinner label="Fetching" />}
        </div>
      </div>
    </main>
  );
}

export function Sources({ sources, list }: { sources: SourceRow[]; list(address: string): void }): VNode {
  const [busy, run] = useAction();
  const [agreed, proposed] = [sources.filter((one) => one.agreed), sources.filter((one) => !one.agreed)];
  const fetch = (rows: SourceRow[]): unknown => busy || run(() => host.fetch(rows.map(({ address }) => address)));
  const row = (source: SourceRow): VNode => {
    const { address, skills, fetched_at, problem, notes } = source;
    return (
      <li key={address}>
        <Icon icon="repo" tone="quiet" />
        <div>
          <b>{address}</b> <span class="quiet">{aboutOf(source)}</span>
          {fetched_at && (
            <p class="quiet" title={notes.join("\n")}>
              <Link onClick={() => list(address)}>{count(skills, "skill")}</Link>, fetched {ago(Date.parse(fetched_at))}
            </p>
          )}
          {problem && (
            <Note icon="warning" tone="warning">
              <span title={problem}>{problem.split("\n")[0]}</span>
            </Note>
          )}
        </div>
        <IconButton
          icon={fetched_at ? "refresh" : "cloud-download"}
          label={`Fetch ${address}`}
          onClick={() => fetch([source])}
        />
        <IconButton icon="close" label={`Remove ${address}`} onClick={() => run(() => host.remove(address))} />
      </li>
    );
  };
  return (
    <div class="prose">
      <h1>Sources</h1>
      <p>
        These collections are searched on this machine. They are contacted only when you fetch them or install from
        them.
      </p>
      <div class="actions">
        <Button disabled={busy} onClick={() => run(() => host.add())}>
          Add a Source…
        </Button>
        <Button disabled={busy} onClick={() => fetch(agreed)}>
          Refresh All
        </Button>
        {busy && <Spinner label="Fetching" />}
      </div>
      <ul class="sources">{agreed.map(row)}</ul>
      {proposed.length > 0 && (
        <section>
          <h2>Not fetched</h2>
          <ul class="sources">{proposed.map(row)}</ul>
        </section>
      )}
    </div>
  );
}

function aboutOf({ origin, about }: SourceRow): string | undefined {
  return origin === "project" ? "Suggested by this project's config" : about;
}
