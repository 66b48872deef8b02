import assert from "node:assert/strict";
import { chmodSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { ProcessTree } from "../../../src/core/gateway/process-tree";
import { eventually } from "../../support/eventually";
import { checkout, createSandbox, temporaryFolder } from "../../support/sandbox";

/** A module of the core, as it behaves where `node:path` is Windows'. */
function onWindows(module) {
  const outfile = join(temporaryFolder(), "module.cjs");
  const options = { bundle: true, platform: "node", alias: { "node:path": "node:path/win32" }, outfile };
  buildSync({ ...options, entryPoints: [join(checkout, "src", "core", module)] });
  return createRequire(outfile)(outfile);
}

describe("by Windows' rules", () => {
  it("a path is inside a folder whatever its case and slashes, and never on another drive", () => {
    const { isInside } = onWindows("system/paths.ts");
    const inside = ["C:\\Skills\\pdf", "c:/skills/PDF/a.md", "C:\\Skills\\pdf\\..a"];
    const outside = ["C:\\Skills\\pdf-2", "C:\\Skills\\pdf\\..\\x", "D:\\Skills\\pdf", "\\\\nas\\Skills\\pdf"];
    assert.deepEqual(
      [...inside, ...outside].filter((path) => isInside("C:\\Skills\\pdf", path)),
      inside,
    );
  });

  it("typed paths are resolved and shown, and a walk upwards ends at the drive or share", () => {
    const { ancestors, displayPath, resolveTyped, toPosix } = onWindows("system/paths.ts");
    const [base, home] = ["D:\\my app", "C:\\Users\\Zoë"];
    assert.deepEqual(
      ["~\\skills", "..\\team/skills", "E:/x"].map((typed) => resolveTyped(typed, base, home)),
      ["C:\\Users\\Zoë\\skills", "D:\\team\\skills", "E:\\x"],
    );
    assert.equal(toPosix(displayPath("c:\\users\\zoë\\.agents\\skills", base, home)), "~/.agents/skills");
    assert.deepEqual(ancestors("\\\\nas\\share\\app"), ["\\\\nas\\share\\app", "\\\\nas\\share\\"]);
    assert.deepEqual(ancestors(base), [base, "D:\\"]);
  });

  it("no spelling of a path leaves a skill, or reaches its .env or .git", () => {
    const { locateFile } = onWindows("skills/files.ts");
    const skill = { name: "pdf", realPath: "Q:\\skills\\pdf", file: "Q:\\skills\\pdf\\SKILL.md" };
    assert.equal(locateFile(skill, "references/a.md"), "Q:\\skills\\pdf\\references\\a.md");
    for (const path of ["..\\docx\\SKILL.md", "a/..\\..\\x", "R:\\x", "\\x"])
      assert.throws(() => locateFile(skill, path), { code: "outside-skill" }, path);
    for (const path of ["a\\.ENV", ".Git\\config", ".env::$DATA", ".git::$INDEX_ALLOCATION\\config"])
      assert.throws(() => locateFile(skill, path), { code: "never-served" }, path);
  });

  // Windows itself cannot start the stand-in, and there the gateway's own tests run the real taskkill.
  if (process.platform !== "win32") {
    it("a script's whole tree is ended by the system's own taskkill", async () => {
      const { host, path } = createSandbox({ "System32/taskkill.exe": '#!/bin/sh\necho "$@" > "$0.log"\n' });
      chmodSync(path("System32/taskkill.exe"), 0o755);
      new ProcessTree({ ...host, platform: "win32", env: { SystemRoot: path(".") } }, 4242, "run", false).terminate();
      await eventually(() =>
        assert.equal(readFileSync(path("System32/taskkill.exe.log"), "utf8"), "/T /F /PID 4242\n"),
      );
    });
  }
});
