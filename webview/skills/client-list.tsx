import type { VNode } from "preact";
import type { Catalog, ClientOverview, Connection } from "../../src/protocol/clients";
import { Button, IconButton, Link } from "../controls/buttons";
import { Bar, type Tone } from "../controls/indicators";
import { act } from "../host";
import { ago, count, number } from "../shared/format";
import { Facts, Mark, Note } from "../shared/parts";
import { Pending } from "../shared/states";
import type { TabProps } from "../shared/tab";
import { type ClientsProps, isConnected, LoadedNote } from "./client-summary";

type ClientProps = { client: ClientOverview } & Pick<TabProps, "setText">;

const STATES: Record<Connection["state"], { icon: string; tone: Tone; title: string }> = {
  firing: { icon: "pass-filled", tone: "good", title: "working" },
  waiting: { icon: "clock", tone: "info", title: "not called yet" },
  blocked: { icon: "warning", tone: "warning", title: "blocked" },
  broken: { icon: "error", tone: "error", title: "broken" },
  "server-only": { icon: "plug", tone: "good", title: "MCP server only" },
  "not-connected": { icon: "debug-disconnect", tone: "quiet", title: "not connected" },
};

const HOOKS: Record<Connection["hooks"][number]["moment"], string> = {
  prompt: "Hook on a prompt",
  before: "Hook before a tool",
  after: "Hook after a tool",
  compaction: "Hook on compaction",
};

/** Takes the place of the skills, and shows each client's connection, what it loads and how full its catalog is. */
export function ClientList({ clients: { value: clients, error }, setText }: ClientsProps): VNode {
  return (
    <>
      <div class="toolbar">
        <div class="across">
          <IconButton icon="arrow-left" label="Back to the Skills" onClick={() => setText("")} />
          <b class="grow">Clients</b>
        </div>
      </div>
      {clients ? (
        <div class="client-list">
          {clients.map((client) => (
            <ClientSection key={client.id} client={client} setText={setText} />
          ))}
        </div>
      ) : (
        <Pending doing="Checking the clients" error={error} />
      )}
    </>
  );
}

function ClientSection({ client, setText }: ClientProps): VNode {
  const { id, label, connection, skills, catalogs } = client;
  const notes = [...new Set([...(connection?.limits ?? []), ...catalogs.flatMap((catalog) => catalog.notes)])];
  const lastCalls = connection?.hooks.map(({ moment, lastFired }) => [
    HOOKS[moment],
    lastFired ? ago(Date.parse(lastFired)) : "not called yet",
  ]);
  return (
    <section aria-label={label}>
      <div class="section-head">
        <h2 class="clip">{label}</h2>
        {connection && <Mark {...STATES[connection.state]}>{STATES[connection.state].title}</Mark>}
      </div>
      {connection?.todo.map((step) => (
        <Note icon="arrow-right" tone="info">
          {step}
        </Note>
      ))}
      {connection?.state === "firing" && <Facts facts={Object.fromEntries(lastCalls!)} />}
      {skills > 0 && <LoadedNote subject="It" client={client} setText={setText} />}
      {catalogs.map((catalog) => (
        <Meter key={catalog.id} catalog={catalog} client={client} setText={setText} />
      ))}
      {notes.length > 0 && (
        <details>
          <summary>Limits of this client</summary>
          {notes.map((note) => (
            <p>{note}</p>
          ))}
        </details>
      )}
      {connection && (
        <div class="wrap">
          {["not-connected", "broken"].includes(connection.state) && (
            <Button onClick={() => act("connect", { client: id })}>Connect…</Button>
          )}
          {isConnected(client) && <Link onClick={() => act("disconnect", { client: id })}>Disconnect…</Link>}
        </div>
      )}
    </section>
  );
}

function Meter({ catalog, client, setText }: ClientProps & { catalog: Catalog }): VNode {
  const { id, folder, needed, limit, unit, cut, canFit, moved } = catalog;
  const isOver = needed > limit;
  return (
    <div class="stack">
      <div class="meter" title={`The list of skills that ${client.label} sends with every request, against its limit`}>
        <span>{folder ? `Catalog in ${folder}` : "Catalog"}</span>
        <span class="quiet">{`${number(needed)} of ${number(limit)} ${unit}`}</span>
      </div>
      <Bar share={needed / limit} tone={isOver ? "warning" : undefined} />
      {isOver && (
        <div class="meter">
          <span>
            Too long, which cuts <Link onClick={() => setText(`@cut:${client.id}`)}>{count(cut, "skill")}</Link>.
          </span>
          {canFit && <Link onClick={() => act("fitCatalog", { catalog: id })}>Fit…</Link>}
        </div>
      )}
      {moved > 0 && (
        <div class="meter">
          <span>
            <Link onClick={() => setText(`@moved:${client.id}`)}>{count(moved, "skill")}</Link> moved out to fit.
          </span>
          <Link onClick={() => act("undoFit", { catalog: id })}>Undo</Link>
        </div>
      )}
    </div>
  );
}
