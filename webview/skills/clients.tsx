import type { VNode } from "preact";
import type { ClientStanding } from "../../src/protocol/clients";
import { Link } from "../controls/buttons";
import { Checkbox } from "../controls/fields";
import type { Tone } from "../controls/indicators";
import { act, useAnswer } from "../host";
import { Mark, Note, Section } from "../shared/parts";

const STATUSES: Record<ClientStanding["status"], { icon: string; tone: Tone; title: string }> = {
  loads: { icon: "check", tone: "good", title: "loads" },
  cut: { icon: "warning", tone: "warning", title: "cut" },
  hidden: { icon: "eye-closed", tone: "quiet", title: "hidden" },
  off: { icon: "circle-slash", tone: "quiet", title: "off" },
  shadowed: { icon: "layers", tone: "warning", title: "shadowed" },
  skipped: { icon: "error", tone: "error", title: "skipped" },
  "not-found": { icon: "close", tone: "warning", title: "not found" },
  unknown: { icon: "question", tone: "quiet", title: "unknown" },
};

/** For each installed client: its own switch for the skill, whether it loads it, why, and the fix. */
export function Clients({ skill, active }: { skill: string; active: boolean }): VNode | null {
  const { value: clients, error } = useAnswer("skillClients", active ? { skill } : undefined);
  if (error)
    return (
      <Note icon="error" tone="error">
        The clients could not be checked. {error}
      </Note>
    );
  if (!clients) return null;
  const unobserved = clients.filter(({ observed }) => !observed).map(({ label }) => label);
  return (
    <Section title="Clients">
      {clients.map(({ id: client, label, status, reason, remedy, advice }) => {
        const isOn = status !== "off" && status !== "not-found";
        return (
          <div key={client} class="client">
            <Checkbox
              label={`On in ${label}`}
              value={isOn}
              onChange={() => act("switchInClient", { skill, client, enabled: !isOn })}
            />
            <span class="clip">{label}</span>
            <Mark {...STATUSES[status]}>{STATUSES[status].title}</Mark>
            <p class="quiet small">
              {reason} {advice}
              {remedy && <Link onClick={() => act("fixForClient", { skill, client })}>{remedy}</Link>}
            </p>
          </div>
        );
      })}
      {unobserved.length > 0 && (
        <p class="quiet small">
          Skilldeck goes by the documentation or source of {new Intl.ListFormat("en").format(unobserved)}.
        </p>
      )}
    </Section>
  );
}
