import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { BrowseHost, Found } from "../../src/protocol/panels";
import { Link } from "../controls/buttons";
import { Select, TextField } from "../controls/fields";
import { Badge, Icon } from "../controls/indicators";
import { useLoaded } from "../panel/host";
import { Monogram, moveInList, Waiting } from "../panel/skill-page";
import { count, number } from "../shared/format";
import { host } from "./host";
import { PreviewPage } from "./preview";
import { Sources, Welcome } from "./sources";

const PAGE_SIZE = 50;

export function BrowsePage(): VNode {
  const { value, error } = useLoaded(() => host.load(), []);
  if (!value) return <Waiting error={error} />;
  return value.sources.some(({ agreed }) => agreed) ? <Browser {...value} /> : <Welcome sources={value.sources} />;
}

function Browser({ project, sources }: ReturnType<BrowseHost["load"]>): VNode {
  const [query, setQuery] = useState("");
  const [chosenSource, setSource] = useState("");
  const [top, setTop] = useState(PAGE_SIZE);
  const [selected, setSelected] = useState<Found>();
  const fetched = sources.filter(({ skills }) => skills > 0);
  const source = fetched.find(({ address }) => address === chosenSource)?.address;
  const { value, error } = useLoaded(() => host.search({ query, source, top }), [query, source, top]);
  useEffect(() => setTop(PAGE_SIZE), [query, source]);
  useEffect(() => document.querySelector<HTMLElement>("vscode-text-field")?.focus(), []);

  const skills = count(
    fetched.reduce((sum, one) => sum + one.skills, 0),
    "skill",
  );
  const isSuggesting = !value?.query && !source;
  const heading = isSuggesting
    ? `Suggested${project ? ` for ${project}` : ""}`
    : !value?.query
      ? "All skills"
      : value.fits
        ? "Results"
        : "Nearest matches";
  const isSelected = (found: Found): boolean => found.id === selected?.id && found.source === selected.source;
  return (
    <div class="split">
      <nav class="list" aria-label="Skills" onKeyDown={moveInList}>
        <div class="toolbar">
          <TextField
            label="Search skills"
            placeholder={`Search ${skills} by name or task`}
            value={query}
            onChange={setQuery}
          />
          <Select<string>
            key={fetched.length}
            label="Source"
            value={source ?? ""}
            options={[["", "All sources"], ...fetched.map(({ address }) => [address, address] as const)]}
            onChange={setSource}
          />
        </div>
        <div class="list-head">
          <h2>{heading}</h2>
          <span role="status">{value && <Badge>{number(value.total)}</Badge>}</span>
        </div>
        <ul class="entries">
          {value?.results.map((found) => (
            <li key={`${found.source} ${found.id}`} class={isSelected(found) ? "selected" : undefined}>
              <Entry found={found} isShown={isSelected(found)} show={() => setSelected(found)} />
            </li>
          ))}
          <li class="remark">
            {!value ? (
              <Waiting error={error} />
            ) : value.total > value.results.length ? (
              <Link onClick={() => setTop(top + PAGE_SIZE)}>Show more</Link>
            ) : (
              value.total === 0 &&
              (isSuggesting
                ? "No skill here is written for this project's dependencies. Search for what you need, or choose a source to see all of its skills."
                : "No skill matches. Try other words, or add a source.")
            )}
          </li>
        </ul>
        <div class="list-foot">
          <Link onClick={() => setSelected(undefined)}>Manage sources</Link>
          {sources.some(({ problem }) => problem) && (
            <span class="across">
              <Icon icon="warning" tone="warning" /> A fetch failed
            </span>
          )}
        </div>
      </nav>
      <main class="pane">
        {selected ? (
          <PreviewPage key={`${selected.source} ${selected.id}`} found={selected} />
        ) : (
          <Sources sources={sources} list={(address) => (setQuery(""), setSource(address))} />
        )}
      </main>
    </div>
  );
}

function Entry({ found, isShown, show }: { found: Found; isShown: boolean; show(): void }): VNode {
  const { name, description, source, license, installed, because } = found;
  return (
    <button class="entry" aria-current={isShown} onClick={show}>
      <Monogram name={name} />
      <b class="clip">{name}</b>
      <span class="clip">{description}</span>
      <span class="detail across">
        <span class="clip grow">{source}</span>
        <span class="clip tag">
          {installed ? (
            <>
              <Icon icon="check" tone="good" /> Installed
            </>
          ) : because ? (
            `for ${because.name}`
          ) : (
            license
          )}
        </span>
      </span>
    </button>
  );
}
