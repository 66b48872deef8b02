import assert from "node:assert/strict";
import { ClientStanding } from "../../src/core/clients/standing";
import { findClient } from "../../src/core/known-clients/choose";
import { fitBudget } from "../../src/operations/clients/budget";
import { switchInClients } from "../../src/operations/clients/switches";
import { clientSandbox } from "../support/clients";
import { person, skill } from "../support/sandbox";

async function standingIn(sandbox, client) {
  const project = sandbox.project();
  const library = await project.library();
  const standing = new ClientStanding(findClient(client), project);
  return { of: (name) => standing.of(library.find(name)), lacking: standing.lacking(library).map(({ name }) => name) };
}

describe("a skill's standing in one client", () => {
  it("is lacking if the client does not find it or skips it, unless it is off there or must be named", async () => {
    const sandbox = clientSandbox({
      ...skill("linked", "Is linked."),
      ...skill("unseen", "Lies where Claude Code does not look."),
      ...skill("unwanted", "Is switched off."),
      ...skill("named", "Must be named.", { header: "disable-model-invocation: true\n" }),
      ".agents/skills/marked/SKILL.md": "\ufeff---\nname: marked\ndescription: Has a byte order mark.\n---\nWork.\n",
      ".claude/skills/linked": { link: "../../.agents/skills/linked" },
      ".claude/settings.json": { json: { skillOverrides: { unwanted: "off" } } },
    });
    assert.deepEqual((await standingIn(sandbox, "claude-code")).lacking, ["marked", "unseen"]);
    assert.deepEqual((await standingIn(sandbox, "codex")).lacking, ["marked"]);
  });

  for (const client of ["claude-code", "codex", "copilot", "gemini", "opencode", "cline"]) {
    it(`is off once the user has switched it off in ${client}`, async () => {
      const sandbox = clientSandbox({ ...skill("menu", "Plans menus."), ...skill("rooms", "Books rooms.") });
      const input = { names: ["menu"], clients: [client], enabled: false, everywhere: true };
      await switchInClients.run(sandbox.project(), input, person);
      const { of } = await standingIn(sandbox, client);
      assert.deepEqual([of("menu"), of("rooms")], ["off", "on"]);
    });
  }

  for (const client of ["claude-code", "codex", "copilot"]) {
    it(`is moved after a fit of ${client}`, async () => {
      const skills = Array.from({ length: 70 }, (_, index) =>
        skill(`skill-${100 + index}`, "x".repeat(400 + index), { root: "~/.agents/skills" }),
      );
      const sandbox = clientSandbox({
        "~/.claude/skills": { link: "../.agents/skills" },
        "~/.codex/config.toml": "[features]\nomit_skill_descriptions = false\n",
        ...Object.assign({}, ...skills),
      });
      await fitBudget.run(sandbox.project(), { clients: [client] }, person);
      const { of, lacking } = await standingIn(sandbox, client);
      assert.deepEqual([of("skill-169"), of("skill-100"), lacking.includes("skill-100")], ["moved", "on", false]);
    });
  }
});
