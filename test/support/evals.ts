import { createSandbox, skill } from "./sandbox";

export const INVOICES = "Extracts totals and due dates from supplier invoices and receipts. Do not use for payroll.";

export const TRIGGERS = [
  { query: "extract the due dates from these supplier invoices", should_trigger: true },
  { query: "what are the totals on my receipts", should_trigger: true },
  { query: "plan a hiking route through the mountains", should_trigger: false },
  { query: "tune my guitar to drop D", should_trigger: false },
];

/** Three skills. "alpha" is tested, and only its description says what it is for. */
export function evalsSandbox({ triggers = TRIGGERS, cases, files = {}, more = {}, description = INVOICES } = {}) {
  const sandbox = createSandbox({
    ...skill("alpha", description, {
      body: "Always sign with ALPHA-SEAL.\n\n## Changelog",
      header: "metadata:\n  version: 1.10\n",
      files: {
        ...(triggers && { "evals/triggers.json": { json: triggers } }),
        ...(cases && { "evals/evals.json": { json: { skill_name: "alpha", evals: cases } } }),
        ...files,
      },
    }),
    ...skill("trails", "Plans a hiking route through mountains, with huts and weather."),
    ...skill("payroll", "Computes salaries and payslips, and files supplier statements."),
    ...more,
  });
  const describeAs = (text) =>
    sandbox.write(skill("alpha", text, { body: "Always sign with ALPHA-SEAL.\n\n## Changelog" }));
  return { ...sandbox, describeAs, inSkill: (path) => sandbox.path(`.agents/skills/alpha/${path}`) };
}

export function toolCall(name, input) {
  return { text: "", toolCalls: [{ id: "call", name, arguments: JSON.stringify(input) }] };
}

/** A judge's answer. Each verdict is `[passed, evidence]`. */
export function verdicts(...lines) {
  return JSON.stringify({ verdicts: lines.map(([passed, evidence], at) => ({ number: at + 1, passed, evidence })) });
}

/**
 * A model that plays each part with the function of that name. By default it loads "alpha" for invoices and receipts,
 * signs its work when it has the skill, and as a judge passes what is signed.
 */
export function scriptedModel(parts = {}) {
  const play = {
    trigger: ({ user }) => (/invoices|receipts/.test(user) ? toolCall("use_skill", { name: "alpha" }) : "No."),
    work: ({ withSkill }) => (withSkill ? "Total: 42. ALPHA-SEAL" : "Total: 42."),
    judge: ({ user }) => verdicts(user.includes("42. ALPHA-SEAL") ? [true, "ALPHA-SEAL"] : [false, "It is unsigned."]),
    ...parts,
  };
  const requests = [];
  return {
    name: "scripted",
    requests,
    async reply({ messages, tools = [], signal }) {
      const [system, user] = messages.map(({ text }) => text);
      const isWork = tools.some(({ name }) => name === "write_file") || system.includes("working folder");
      const part = isWork ? "work" : tools.length > 0 ? "trigger" : system.includes("You grade") ? "judge" : "propose";
      const results = messages.filter(({ role }) => role === "tool").map(({ text }) => text);
      const request = { part, system, user, results, messages, signal, withSkill: system.includes("ALPHA-SEAL") };
      requests.push(request);
      const answer = await play[part](request);
      return {
        totalTokens: 100 + system.length,
        ...(typeof answer === "string" ? { text: answer, toolCalls: [] } : answer),
      };
    },
  };
}
