import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, utimesSync } from "node:fs";
import { togglesFile } from "../../../src/core/skills/toggles";
import { retryWhileBusy } from "../../../src/core/system/disk";
import { messageOf } from "../../../src/core/system/errors";
import { createSandbox, skill } from "../../support/sandbox";

describe("stored state", () => {
  it("loses no update when processes write at once", async () => {
    const names = [..."abcdefgh"];
    const sandbox = createSandbox(Object.assign({}, ...names.map((name) => skill(name, "x"))));
    const runs = await Promise.all(names.map((name) => sandbox.cli(["disable", name])));
    assert.deepEqual(
      runs.map(({ stderr }) => stderr),
      names.map(() => ""),
    );
    assert.deepEqual((await sandbox.project().library()).available, []);
  });

  for (const [text, code] of [
    ['{"version": 1, "everywhere": {', "invalid-file"],
    ['{"version": 2, "everywhere": []}', "newer-format"],
  ]) {
    it(`is left alone when it is ${code}, and the skills still list`, async () => {
      const sandbox = createSandbox({ ...skill("a", "x"), "~/.skilldeck/toggles.json": text });
      const store = togglesFile(sandbox.host);
      await assert.rejects(
        store.update(() => undefined),
        { code },
      );
      assert.equal(readFileSync(store.path, "utf8"), text);
      const { skills, config } = await sandbox.project().library();
      assert.deepEqual([skills.length, config.problems.map(({ file }) => file)], [1, [store.path]]);
    });
  }

  it("that cannot be written gives a message that names the file, while answers still come", async () => {
    const sandbox = createSandbox({
      ...skill("tides", "Prints tide tables."),
      "~/.skilldeck": "a file in the folder's place",
    });
    const { code, stderr } = await sandbox.cli(["disable", "tides"]);
    assert.equal(code, 1);
    assert.match(stderr, /Cannot write .*toggles\.json, so it is unchanged/);
    const { json } = await sandbox.cli(["compose", "print the tide table", "--json"]);
    assert.deepEqual([json.execution.order, json.saved], [["tides"], null]);
    const { checks } = (await sandbox.cli(["doctor", "--json"])).json;
    assert.match(checks.find(({ check, ok }) => check === "state" && !ok).detail, /\.skilldeck cannot be written/);
  });

  it("is written although a dead process left a lock that is dated in the future", async () => {
    const store = togglesFile(createSandbox().host);
    const nextYear = new Date(Date.now() + 365 * 24 * 3600 * 1000);
    mkdirSync(`${store.path}.lock`, { recursive: true });
    utimesSync(`${store.path}.lock`, nextYear, nextYear);
    await store.update(({ everywhere }) => (everywhere.a = false));
    assert.deepEqual([store.read().everywhere, existsSync(`${store.path}.lock`)], [{ a: false }, false]);
  });

  it("is tried again on Windows while another program has the file open", async () => {
    const failing =
      (...codes) =>
      () => {
        if (codes.length > 0) throw Object.assign(new Error("refused"), { code: codes.shift() });
        return "written";
      };
    assert.equal(await retryWhileBusy(failing("EPERM", "EBUSY", "EACCES"), "win32"), "written");
    await assert.rejects(retryWhileBusy(failing("ENOSPC"), "win32"), { code: "ENOSPC" });
    await assert.rejects(retryWhileBusy(failing("EPERM"), "linux"), { code: "EPERM" });
  });

  it("on a full, read-only or missing disk is explained in plain words", () => {
    const failure = (code, syscall) => messageOf(Object.assign(new Error(code), { code, syscall, path: "/state" }));
    assert.equal(failure("ENOSPC", "write"), "The disk is full.");
    assert.equal(failure("ENOENT", "mkdir"), "/state cannot be made. Is its disk read-only?");
    assert.equal(failure("ENOENT", "open"), "/state does not exist.");
  });
});
