import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installFromNpm, toolCache } from "../support/outside-tools";
import { checkout } from "../support/sandbox";
import { COLLECTION_SKILLS, createCollection, portableLock } from "../support/collection";
import { runIsolated } from "./isolation";

const RECORD = join(checkout, "test", "fixtures", "recorded-skills-lock.json");

/** It does not start on Node 20. */
export async function npxSkills(sandbox, ...args) {
  const prefix = join(toolCache, "nodejs-22");
  if (!existsSync(join(prefix, "bin", "node"))) {
    execFileSync("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "nodejs=22"], {
      stdio: "inherit",
    });
  }
  const program = join(installFromNpm("skills@1.7.4"), "skills", "bin", "cli.mjs");
  const { stdout, stderr } = await runIsolated(sandbox, [join(prefix, "bin", "node"), program, ...args], {
    env: { DO_NOT_TRACK: "1" },
  });
  return stdout + stderr;
}

function assertInstalled(sandbox, said) {
  for (const name of COLLECTION_SKILLS) assert.ok(existsSync(sandbox.path(`.agents/skills/${name}/SKILL.md`)), said);
}

const ourLock = {
  name: "lock ours, read by npx skills",
  async run() {
    const { sandbox, sources } = createCollection();
    for (const [name, source] of Object.entries(sources)) await sandbox.cli(["add", source, "--skill", name, "--yes"]);
    const written = portableLock(sandbox);
    rmSync(sandbox.path(".agents"), { recursive: true });
    assertInstalled(sandbox, await npxSkills(sandbox, "experimental_install"));
    assert.deepEqual(portableLock(sandbox), written);
    return "restored, and the lock is unchanged";
  },
};

const theirLock = {
  name: "lock of npx skills, read by us",
  async run() {
    const { sandbox, sources } = createCollection();
    for (const [name, source] of Object.entries(sources))
      await npxSkills(sandbox, "add", source, "--skill", name, "-y", "-a", "codex");
    const written = portableLock(sandbox);
    if (process.argv.includes("--record")) writeFileSync(RECORD, `${JSON.stringify(written, null, 2)}\n`);
    assert.deepEqual(written, JSON.parse(readFileSync(RECORD, "utf8")));
    assert.equal((await sandbox.cli(["update"])).code, 0);
    rmSync(sandbox.path(".agents"), { recursive: true });
    assertInstalled(sandbox, (await sandbox.cli(["add", "--yes"])).stderr);
    assert.deepEqual(portableLock(sandbox), written);
    return "restored, and the lock is unchanged";
  },
};

export const LOCK_FILES = [ourLock, theirLock];
