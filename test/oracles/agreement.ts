import assert from "node:assert/strict";
import { realpathSync } from "node:fs";
import { basename, relative } from "node:path";
import { forecastBudget } from "../../src/operations/clients/budget";
import { whySkill } from "../../src/operations/clients/why";
import { person } from "../support/sandbox";

/** `loaded` has the real folders that the client loaded, relative to the sandbox. Returns how many skills were compared. */
export async function assertWhyAgrees(sandbox, client, { id, on = [], off = [] }, loaded) {
  const project = sandbox.project();
  const { skills } = await project.library();
  const disagreements = [];
  for (const { path, realPath } of skills) {
    const [{ loads, status, reason, copy }] = (await whySkill.run(project, { name: path, clients: [client] }, person))
      .clients;
    const folder = copy ? realpathSync(copy.path) : realPath;
    // Claude Code shows only what it offers to the model, and nobody can tell which twin OpenCode takes.
    const expected = client === "claude-code" ? loads && status !== "hidden" : loads;
    const isOpen = client === "opencode" && id === "clash" && loads === null;
    if (!isOpen && expected !== loaded.includes(relative(sandbox.root, folder)))
      disagreements.push(`${path}: ${reason}`);
  }
  assert.deepEqual(disagreements, []);
  const names = loaded.map((folder) => basename(folder));
  assert.deepEqual(
    [...on, ...off].filter((name) => names.includes(name)),
    on,
  );
  return skills.length;
}

/** `real` is the catalog's size and how many of the user's skills it cut. Returns the forecast's relative error. */
export async function assertBudgetAgrees(sandbox, client, { act }, real) {
  const [{ size, cut }] = (await forecastBudget.run(sandbox.project(), { clients: [client] }, person)).clients;
  const error = Math.abs(size - real.size) / real.size;
  assert.ok(error <= 0.03, `The forecast is ${size}, and the real catalog ${real.size}.`);
  assert.ok(
    Math.abs(cut.length - real.cut) <= (act ? 0 : 2),
    `${cut.length} skills are forecast to be cut, and ${real.cut} are.`,
  );
  if (act) assert.equal(real.cut, 0);
  return error;
}
