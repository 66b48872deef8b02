import type { VNode } from "preact";
import type { ClientOverview } from "../../src/protocol/clients";
import { Button, Link } from "../controls/buttons";
import { Icon } from "../controls/indicators";
import { act, type Answer, useRemembered } from "../host";
import { count, number } from "../shared/format";
import { Few, Note } from "../shared/parts";
import type { TabProps } from "../shared/tab";
import { CLIENTS_VIEW } from "./filters";

export interface ClientsProps extends Pick<TabProps, "setText"> {
  clients: Answer<ClientOverview[]>;
}

/** One line that leads to the clients. Until one is connected, it also says what each loads, and offers to connect. */
export function ClientSummary({ clients: { value: clients, error }, setText }: ClientsProps): VNode {
  const [isDismissed, setDismissed] = useRemembered("connectDismissed", false);
  const connected = clients?.filter(isConnected).length ?? 0;
  const troubled = clients?.filter(needsAttention).length ?? 0;
  const states = [
    connected > 0 ? `${connected} connected` : "none connected",
    ...(troubled > 0 ? [`${troubled} to check`] : []),
  ];
  return (
    <>
      <button class="clients-link" onClick={() => setText(CLIENTS_VIEW)}>
        {troubled > 0 || error ? <Icon icon="warning" tone="warning" /> : <Icon icon="plug" />}
        <b>Clients</b>
        <span class="quiet clip">{error ? "could not be checked" : clients && states.join(", ")}</span>
        <Icon icon="chevron-right" />
      </button>
      {clients && connected === 0 && !isDismissed && (
        <div class="callout">
          <Few
            few={3}
            items={clients.filter(({ skills }) => skills > 0)}
            show={(client) => <LoadedNote subject={client.label} client={client} setText={setText} />}
          />
          <p class="quiet">A connected client is offered the skills that fit each prompt, wherever they are.</p>
          <div class="wrap">
            <Button primary onClick={() => act("connect", {})}>
              Connect…
            </Button>
            <Link onClick={() => setDismissed(true)}>Not now</Link>
          </div>
        </div>
      )}
    </>
  );
}

/** How many of the skills a client loads, with a link to those that it does not. */
export function LoadedNote(props: { subject: string; client: ClientOverview } & Pick<TabProps, "setText">): VNode {
  const { id, skills, loaded, shortfalls } = props.client;
  const isLacking = shortfalls.some(({ kind }) => kind === "not-loaded");
  const uncertain = shortfalls.flatMap((shortfall) => (shortfall.kind === "uncertain" ? shortfall.skills : [])).length;
  const share =
    loaded === skills && skills > 1 ? `all ${number(skills)}` : `${number(loaded)} of ${count(skills, "skill")}`;
  return (
    <Note icon={isLacking ? "warning" : "check"} tone={isLacking ? "warning" : "good"}>
      {props.subject} loads {share}. {isLacking && <Link onClick={() => props.setText(`@not-loaded:${id}`)}>Why?</Link>}{" "}
      {uncertain > 0 && (
        <>
          It may load <Link onClick={() => props.setText(`@uncertain:${id}`)}>{`${number(uncertain)} more`}</Link>.
        </>
      )}
    </Note>
  );
}

export function isConnected({ connection }: ClientOverview): boolean {
  return connection !== undefined && connection.state !== "not-connected";
}

function needsAttention({ connection, catalogs }: ClientOverview): boolean {
  const isStuck = connection?.state === "blocked" || connection?.state === "broken";
  return isStuck || catalogs.some(({ needed, limit }) => needed > limit);
}
