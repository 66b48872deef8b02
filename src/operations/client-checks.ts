import { installedClients } from "../core/clients/choose";
import { Survey } from "../core/clients/survey";
import { count, formatNumber } from "../core/system/text";
import { forecastBudget } from "./budget";
import type { Check } from "./check";
import { listRegistrations } from "./mcp-registration";

export const mcpCheck: Check = async (project, caller) => {
  const { targets } = await listRegistrations(project, {}, caller);
  const errors = targets.flatMap(({ error }) => error ?? []);
  if (errors.length > 0) {
    const detail = `${count(errors.length, "client's MCP file does", "clients' MCP files do")} not parse.`;
    return { ok: false, detail, next: "Correct the line named. Skilldeck leaves such a file alone.", items: errors };
  }
  const broken = targets.filter(({ state }) => state === "broken");
  if (broken.length > 0) {
    return {
      ok: false,
      detail: `${count(broken.length, "registration points", "registrations point")} to a program that is gone.`,
      next: `Run "skilldeck mcp add --clients ${broken.map(({ id }) => id).join(",")}".`,
      items: broken.map(({ file }) => file),
    };
  }
  const labels = [...new Set(targets.filter(({ registered }) => registered).map(({ label }) => label))];
  if (labels.length > 0) return { ok: true, detail: `The MCP server is registered with ${labels.join(", ")}.` };
  return { ok: true, detail: "No client's file lists the MCP server.", next: '"skilldeck mcp add" registers it.' };
};

export const clientsCheck: Check = async (project, caller) => {
  const clients = installedClients(project.host, caller).filter(({ folders }) => folders);
  if (clients.length === 0) return { ok: true, detail: "No client that reads skills is installed." };
  const library = await project.library();
  const survey = new Survey(project, library);
  const [unreadable, skipped, reach]: [string[], string[], string[]] = [[], [], []];
  for (const client of clients) {
    const { setup, skills } = await survey.view(client);
    const readings = library.skills.flatMap(({ name, realPath }) => {
      const seen = skills.get(realPath);
      return seen ? [{ name, ...seen.reading, isOff: seen.position?.state === "off" }] : [];
    });
    unreadable.push(...setup.problems);
    for (const reading of readings) {
      if (reading.outcome === "skipped" && !reading.isOff)
        skipped.push(`${client.label} skips ${reading.name}. ${reading.fault.message}`);
    }
    reach.push(`${client.label} finds ${formatNumber(readings.length)}`);
  }
  if (unreadable.length > 0) {
    return {
      ok: false,
      detail: "A client's settings do not parse.",
      next: "Correct the line named.",
      items: unreadable,
    };
  }
  if (skipped.length === 0)
    return { ok: true, detail: `Of ${count(library.skills.length, "skill")}, ${reach.join(", ")}.` };
  return {
    ok: false,
    detail: `Clients skip a skill that they find, ${count(skipped.length, "time")}.`,
    next: '"skilldeck why <skill>" names the fix, and "skilldeck validate --fix" repairs the simple faults.',
    items: skipped,
  };
};

export const budgetCheck: Check = async (project, caller) => {
  const installed = installedClients(project.host, caller).filter(({ catalog }) => catalog);
  if (installed.length === 0) return { ok: true, detail: "No client with a known catalog limit is installed." };
  const { clients } = await forecastBudget(project, { clients: installed.map(({ id }) => id) }, caller);
  const over = clients.filter((budget) => budget.over);
  if (over.length === 0) return { ok: true, detail: "Every installed client's catalog fits." };
  return {
    ok: false,
    detail: `The catalog is over the limit in ${over.map(({ label }) => label).join(", ")}.`,
    next: '"skilldeck budget" names the skills that are cut, and --fit makes room.',
    items: over.map(
      ({ label, needed, limit, unit, cut }) =>
        `${label}: ${formatNumber(needed!)} of ${formatNumber(limit!)} ${unit}; ${count(cut.length, "skill is", "skills are")} cut.`,
    ),
  };
};
