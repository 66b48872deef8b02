/** Next steps that have no palette command, or that can lead to a more exact place than their command does. */
import { count } from "../core/system/text";
import type { OperationName, ProjectRef } from "../engine/api";
import type { Input, Session } from "./session";
import { showTab } from "./sidebar";

export interface StepAction<Name extends OperationName> {
  /** The words on its button, unless the step brings its own. */
  label: string;
  run(session: Session, project: ProjectRef, input: Input<Name>): Promise<void>;
}

const IN_AUDIT = { label: "Review in the Audit Tab", run: () => showTab({ tab: "audit", text: "" }) };

export const STEP_ACTIONS: { [Name in OperationName]?: StepAction<Name> } = {
  validateSkills: { label: "Show Skills with Problems", run: () => showTab({ tab: "skills", text: "@problems" }) },
  whySkill: { label: "Show What Each Client Lacks", run: () => showTab({ tab: "skills", text: "@not-loaded" }) },
  runAudit: IN_AUDIT,
  acceptBaseline: IN_AUDIT,
  setUpTools: { label: "Install Its Packages…", run: ({ engine }, project, { name }) => engine.setUp(project, name) },

  switchInClients: {
    label: "Switch in the Clients",
    async run(session, project, input) {
      const { clients, next_steps } = await session.runLong(
        "Changing the clients' skills",
        "switchInClients",
        project,
        input,
      );
      const changed = clients.filter(({ outcome }) => outcome === "changed").map(({ label }) => label);
      const done = changed.length > 0 ? `Changed the skills of ${changed.join(" and ")}.` : "Nothing was changed.";
      const isWhole = clients.every(({ outcome }) => outcome === "changed" || outcome === "unchanged");
      const message = [done, ...clients.flatMap(({ notes }) => notes)].join(" ");
      await session.notifyWithSteps(isWhole ? "info" : "warning", message, next_steps, project);
    },
  },

  removeSkills: {
    label: "Delete the Installed One…",
    async run(session, project, input) {
      const { removed } = await session.run("removeSkills", project, input);
      session.notify("info", `Moved ${count(removed.length, "skill")} to the trash.`);
    },
  },

  collectGarbage: {
    label: "Remove the Old Records",
    async run(session, project, input) {
      const { agent_files, ledger_entries } = (await session.run("collectGarbage", project, input)).totals;
      session.notify("info", `Removed ${count(agent_files, "report")} and ${count(ledger_entries, "run")}.`);
    },
  },

  listSets: {
    label: "List the Sets",
    async run(session, project, input) {
      const { sets } = await session.run("listSets", project, input);
      session.notify("info", `The sets are: ${sets.map(({ name }) => name).join(", ")}.`);
    },
  },
};
