import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Catalog } from "../../src/protocol/clients";
import { Link } from "../controls/buttons";
import { Bar, Icon } from "../controls/indicators";
import { act, useAnswer } from "../host";
import { count, number } from "../shared/format";
import { Few, Note } from "../shared/parts";

/** How full each client's catalog is. Until it is opened, it shows only the fullest. */
export function Catalogs({ active }: { active: boolean }): VNode | null {
  const { value: catalogs, error } = useAnswer("catalogs", active ? {} : undefined);
  const [open, setOpen] = useState(false);
  if (error)
    return (
      <Note icon="error" tone="error">
        The catalogs could not be forecast. {error}
      </Note>
    );
  if (!catalogs?.[0]) return null;
  return (
    <div class="catalogs">
      <button
        class="icon-button"
        aria-label="Every client's catalog"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Icon icon={open ? "chevron-down" : "chevron-right"} />
      </button>
      <div>
        {catalogs
          .filter(({ fitted }, position) => open || position === 0 || fitted > 0)
          .map((catalog) => (
            <Meter key={catalog.id} catalog={catalog} detailed={open} />
          ))}
      </div>
    </div>
  );
}

function Meter({ catalog, detailed }: { catalog: Catalog; detailed: boolean }): VNode {
  const { id, label, needed, limit, unit, cut, firstCut, canFit, fitted, notes } = catalog;
  const isOver = needed > limit;
  const figures = `${number(needed)} / ${number(limit)}`;
  return (
    <div
      class="stack"
      title={`The list of skills that ${label} sends with every request, against its limit, in ${unit}`}
    >
      <div class="meter">
        <span>{label} catalog</span>
        <span class="quiet">{`${figures} ${unit === "characters" ? "chars" : unit}`}</span>
      </div>
      <Bar share={needed / limit} tone={isOver ? "warning" : undefined} />
      {isOver && (
        <p>
          Over the limit, which cuts {count(cut, "skill")}.{" "}
          {canFit && <Link onClick={() => act("fitCatalog", { catalog: id })}>Fit…</Link>}
        </p>
      )}
      {fitted > 0 && (
        <p>
          {count(fitted, "skill")} switched off to fit.{" "}
          <Link onClick={() => act("undoFit", { catalog: id })}>Undo</Link>
        </p>
      )}
      {detailed && (
        <>
          <Few few={3} items={firstCut} show={({ name, loses }) => <p class="quiet">{`${name} loses ${loses}.`}</p>} />
          {notes.map((note) => (
            <p class="quiet">{note}</p>
          ))}
        </>
      )}
    </div>
  );
}
