import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { approvalChanges, listApprovals } from "../../src/operations/scripts/approvals";
import { placedIn } from "../support/samples";
import { checkout, createSandbox, person, skill } from "../support/sandbox";

const SAMPLES = join(checkout, "test", "fixtures", "formats", "0.1.0", "gateway");
const SCRIPT = ".agents/skills/demo/scripts/greet.sh";

/** The project for which the samples were written, with the samples as its state. */
function restored() {
  const sandbox = createSandbox({
    ".agents/skills/demo/SKILL.md": "---\nname: demo\ndescription: Greets.\n---\n\nGreet.\n",
    [SCRIPT]: "echo hello\n",
    "skilldeck.json": '{ "tools": { "env": ["GREETING"] } }\n',
    ...skill("far", "Lives outside.", { root: "../shared" }),
    ".agents/skills/far": { link: "../../../shared/far" },
  });
  cpSync(SAMPLES, sandbox.path("~/.skilldeck"), { recursive: true });
  for (const name of ["approvals.json", "trust.json"]) {
    sandbox.write({ [`~/.skilldeck/${name}`]: placedIn(sandbox, join(SAMPLES, name)) });
  }
  return sandbox;
}

describe("the gateway's files from 0.1.0", () => {
  it("keep an approval in force, with its grants and the approved text", async () => {
    const { project, write, path } = restored();
    const [{ approval, grants }] = await listApprovals.run(project(), {}, person);
    assert.deepEqual([approval, grants], ["approved", { network: true, read: [path("../shared")], write: [] }]);
    write({ [SCRIPT]: "echo bye\n" });
    assert.deepEqual((await approvalChanges.run(project(), { name: "demo" }, person)).files, [
      { path: "scripts/greet.sh", change: "modified", before: "echo hello\n", after: "echo bye\n" },
    ]);
  });

  it("keep a config and a link trusted", async () => {
    const { config, skills } = await restored().project().library();
    assert.deepEqual([config.layers[0].trusted, skills.map(({ name }) => name)], [true, ["demo", "far"]]);
  });
});
