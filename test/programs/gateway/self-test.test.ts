import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { checkSandbox } from "../../../src/core/gateway/sandbox";
import { seatbeltProfile } from "../../../src/core/gateway/sandbox/seatbelt";
import { toolsCheck } from "../../../src/operations/doctor/tools-check";
import { createSandbox, person } from "../../support/sandbox";

function withStandIn(platform, name, script) {
  const box = createSandbox({ [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(box.path(`bin/${name}`), 0o755);
  Object.assign(box.host, { platform, env: { ...box.env, PATH: box.path("bin") } });
  return box;
}

// Windows cannot start the stand-ins, and has no sandbox to test.
if (process.platform !== "win32") {
  describe("the sandbox's self-test", () => {
    it("passes on the program's own error, and Doctor warns with it", async () => {
      const box = withStandIn("linux", "bwrap", 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
      const { warning, detail } = await toolsCheck(box.project(), person);
      assert.equal(warning, true);
      assert.match(detail, /not sandboxed.*setting up uid map: Permission denied/);
    });

    it("refuses a sandbox that forbids nothing, and one that allows nothing", async () => {
      const reasonFor = async (script) =>
        (await checkSandbox(withStandIn("darwin", "sandbox-exec", script).host)).reason;
      assert.match(await reasonFor('shift 2; exec "$@"'), /let a forbidden write through/);
      assert.match(await reasonFor("exit 0"), /an allowed write did not work/);
    });
  });
}

describe("the macOS profile", () => {
  const confinement = { cwd: "/", network: false, readable: ["/skill"], writable: ['/my "app" (1)'], guarded: [] };

  it("quotes paths, and opens the network only on a grant", () => {
    assert.ok(seatbeltProfile(confinement).includes('(allow file-write*\n  (subpath "/my \\"app\\" (1)"))'));
    const opens = (network) => seatbeltProfile({ ...confinement, network }).includes("(allow network*");
    assert.deepEqual([opens(false), opens(true)], [false, true]);
  });

  it("forbids settings at any depth and in any case, and no other name", () => {
    const pattern = new RegExp(JSON.parse(/\(regex (".*")\)/.exec(seatbeltProfile(confinement))[1]));
    const forbidden = [".vscode", ".VSCode/tasks.json", "a/b/.git/config", "x.code-workspace", "skilldeck.json"];
    const names = [...forbidden, ".gitignore", "avscode", "my-skilldeck.json"];
    assert.deepEqual(
      names.filter((name) => pattern.test(`/my "app" (1)/${name}`)),
      forbidden,
    );
  });
});
