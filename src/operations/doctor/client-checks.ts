import { basename } from "node:path";
import { connectedClients } from "../../core/clients/connections";
import { explain } from "../../core/clients/explain";
import { Survey } from "../../core/clients/survey";
import { lacksLink } from "../../core/clients/switch-plan";
import type { ClientView } from "../../core/clients/view";
import { installedClients } from "../../core/known-clients/choose";
import { isCopy, withCopies } from "../../core/skills/namesakes";
import { OWN_SKILL_NAME, type Skill } from "../../core/skills/skill";
import { nextStep } from "../../core/system/next-step";
import { count, formatNumber } from "../../core/system/text";
import { forecastBudget } from "../clients/budget";
import { listRegistrations } from "../clients/registration";
import { type Check, type CheckResult, type Finding, listed, WARNING, withPlace } from "./check";

export const mcpCheck: Check = async (project, caller) => {
  const { targets } = await listRegistrations.run(project, {}, caller);
  const errors = targets.flatMap(({ error }) => error ?? []);
  if (errors.length > 0) {
    return {
      ok: false,
      detail: `${count(errors.length, "client's list", "clients' lists")} of MCP servers cannot be read.`,
      next: "Correct the line that is listed. Skilldeck does not edit a file that it cannot read.",
      ...listed(errors.map(findingIn), asMessage),
    };
  }
  const broken = targets.filter(({ state }) => state === "broken");
  if (broken.length > 0) {
    return {
      ok: false,
      detail: `${count(broken.length, "client is", "clients are")} set to start Skilldeck from a place where it no longer is.`,
      next: "Register the server again.",
      next_steps: [nextStep("addRegistrations", { clients: broken.map(({ id }) => id) }, "Register Again")],
      ...listed(
        broken.map(({ label, file }) => ({ subject: label, message: "The program that it names is gone.", file })),
        withPlace,
      ),
    };
  }
  const labels = [...new Set(targets.filter(({ registered }) => registered).map(({ label }) => label))];
  if (labels.length > 0) return { ok: true, detail: `It is registered with ${labels.join(", ")}.` };
  const detail = "It is not registered with any other client.";
  // VS Code gets the server from the extension.
  if (!targets.some(({ installed, client }) => installed && client !== "vscode")) return { ok: true, detail };
  return {
    ok: true,
    detail,
    next: "Register it if you want other clients to call Skilldeck's tools.",
    next_steps: [nextStep("addRegistrations")],
  };
};

export const clientsCheck: Check = async (project, caller) => {
  const clients = installedClients(project.host, caller).filter(({ folders }) => folders);
  if (clients.length === 0) return { ok: true, detail: "No client that reads skills is installed." };
  const library = await project.library();
  const survey = new Survey(project, library);
  const skills = library.skills.filter((skill) => !isCopy(skill));
  const connected = connectedClients(project.host);
  const [unreadable, skipped, reach]: [string[], Finding[], string[]] = [[], [], []];
  const emptyHanded: ClientView[] = [];
  for (const client of clients) {
    const view = survey.view(client);
    unreadable.push(...view.setup.problems);
    for (const { skill, reading, position } of view.skills.values()) {
      if (skill && reading.outcome === "skipped" && position?.state !== "off") {
        const { code, message } = reading.fault;
        const line = skill.problems.find((problem) => problem.code === code)?.line;
        skipped.push({ subject: `${client.label} skips ${skill.name}`, message, file: skill.file, line });
      }
    }
    const found = skills.filter((skill) => withCopies(skill).some(({ realPath }) => view.skills.has(realPath)));
    reach.push(`${client.label} finds ${formatNumber(found.length)}`);
    if (!connected.includes(client) && !found.some(isUsers)) emptyHanded.push(view);
  }
  if (unreadable.length > 0) {
    return {
      ok: false,
      detail: "A client's settings cannot be read.",
      next: "Correct the line that is listed.",
      ...listed(unreadable.map(findingIn), asMessage),
    };
  }
  if (skipped.length === 0) {
    const detail = `Of ${count(skills.length, "skill")}, ${reach.join(", ")}.`;
    return { ok: true, detail, ...warningAbout(emptyHanded, library.offered.filter(isUsers)) };
  }
  return {
    ok: false,
    detail: `${count(new Set(skipped.map(({ file }) => file)).size, "skill is", "skills are")} skipped by a client that you have installed.`,
    next: "Repair the simple faults, and ask why a client skips the rest.",
    next_steps: [nextStep("fixSkills"), nextStep("whySkill")],
    ...listed(skipped, asSentences),
  };
};

export const budgetCheck: Check = async (project, caller) => {
  const installed = installedClients(project.host, caller).filter(({ catalog }) => catalog);
  if (installed.length === 0) return { ok: true, detail: "No installed client is known to limit its list of skills." };
  const { clients } = await forecastBudget.run(project, { clients: installed.map(({ id }) => id) }, caller);
  const over = clients.filter((budget) => budget.over);
  if (over.length === 0) return { ok: true, detail: "Every installed client has room to list all your skills." };
  return {
    ...WARNING,
    detail: `Too many skills for ${over.map(({ label }) => label).join(", ")}. A client limits its catalog, which is the list of skills that it gives the model, and shortens or drops the rest.`,
    next: "See which skills are cut, and make room.",
    next_steps: [nextStep("forecastBudget"), nextStep("fitBudget")],
    ...listed(
      over.map(({ label, needed, limit, unit, cut }) => ({
        subject: label,
        message: `${count(cut.length, "skill is", "skills are")} cut. The catalog needs ${formatNumber(needed!)} of ${formatNumber(limit!)} ${unit}.`,
      })),
    ),
  };
};

/** The readers of settings files report a fault as one text, which starts with `file:line:` if the line is known. */
function findingIn(fault: string): Finding & { fault: string } {
  const [, file, line, message] = /^(.+?):(\d+): (.*)/s.exec(fault) ?? [];
  if (!file) return { subject: "Settings", message: fault, fault };
  return { subject: basename(file), message: message!, file, line: Number(line), fault };
}

function asMessage({ fault }: { fault: string }): string {
  return fault;
}

function asSentences({ subject, message }: Finding): string {
  return `${subject}. ${message}`;
}

/** Whether the user added this skill. A plugin's skills are meant for that plugin's client alone. */
function isUsers({ name, root }: Skill): boolean {
  return name !== OWN_SKILL_NAME && !root.plugin;
}

/** `views` are of the clients that find none of `skills`, and that Skilldeck's hooks do not supply either. */
function warningAbout(views: ClientView[], skills: Skill[]): Partial<CheckResult> {
  if (views.length === 0 || skills.length === 0) return {};
  const findings = views.map((view) => {
    const { reason, remedy } = explain(view, undefined, skills[0]!);
    const advice = remedy && !remedy.action ? ` ${remedy.advice}` : "";
    return { subject: `${view.setup.client.label} finds none of your skills`, message: reason + advice };
  });
  // The global skills are linked first, so that they are not linked into the project as well.
  const next_steps = (["global", "workspace"] as const).flatMap((scope) => {
    const lacking = views.filter((view) => skills.some((skill) => skill.scope === scope && lacksLink(view, skill)));
    const input = { all: true, clients: lacking.map(({ setup }) => setup.client.id), enabled: true };
    const label = scope === "global" ? "Link the Global Skills" : "Link This Project's Skills";
    return lacking.length > 0 ? [nextStep("switchInClients", { ...input, everywhere: scope === "global" }, label)] : [];
  });
  const next =
    next_steps.length > 0 ? "Link your skills into each such client's folder, or connect the client." : undefined;
  return { ...WARNING, next, next_steps, ...listed(findings, asSentences) };
}
