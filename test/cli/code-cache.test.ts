import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { checkout, temporaryFolder } from "../support/sandbox";

/** The real launcher, in front of a program that prints one word. */
function installLauncher() {
  const [dist, home] = [temporaryFolder(), temporaryFolder()];
  fs.copyFileSync(join(checkout, "dist", "cli.js"), join(dist, "cli.js"));
  const program = join(dist, "cli-main.js");
  const print = (word) => fs.writeFileSync(program, `(function () { console.log("${word}"); })`);
  const run = (...args) => {
    const env = { SystemRoot: process.env.SystemRoot, HOME: home, USERPROFILE: home };
    const result = spawnSync(process.execPath, [join(dist, "cli.js"), ...args], { env, encoding: "utf8" });
    assert.deepEqual([result.status, result.stderr], [0, ""]);
    return result.stdout.trim();
  };
  const cachesIn = (folder) =>
    fs.readdirSync(folder, { recursive: true }).flatMap((name) => (name.endsWith(".cache") ? join(folder, name) : []));
  print("one");
  return { dist, home, program, print, run, cachesIn };
}

describe("the command's code cache", () => {
  it("is saved by a command's first run, and kept by its second", () => {
    const { dist, run, cachesIn } = installLauncher();
    run("list");
    const [cache, ...others] = cachesIn(dist);
    assert.deepEqual(others, []);
    const { ino } = fs.statSync(cache);
    assert.equal(run("list"), "one");
    assert.equal(fs.statSync(cache).ino, ino);
  });

  it("is not loaded for other text of the same length and date", () => {
    const { program, print, run } = installLauncher();
    fs.utimesSync(program, 1, 1);
    run("list");
    print("two");
    fs.utimesSync(program, 1, 1);
    assert.equal(run("list"), "two");
  });

  it("is replaced when it is cut short", () => {
    const { dist, run, cachesIn } = installLauncher();
    run("list");
    const [cache] = cachesIn(dist);
    const cut = fs.statSync(cache).size - 100;
    fs.truncateSync(cache, cut);
    assert.equal(run("list"), "one");
    assert.ok(fs.statSync(cache).size > cut);
  });

  it("is not saved by help or a preview", () => {
    const { dist, home, run, cachesIn } = installLauncher();
    run("list", "--help");
    run("remove", "--dry-run");
    assert.deepEqual([...cachesIn(dist), ...cachesIn(home)], []);
  });

  if (process.platform === "win32") return;

  it("is not loaded from a file that others can write", () => {
    const { dist, run, cachesIn } = installLauncher();
    run("list");
    const [cache] = cachesIn(dist);
    fs.chmodSync(cache, 0o666);
    run("list");
    assert.equal(fs.statSync(cache).mode & 0o777, 0o600);
  });

  it("goes to the state folder when the program's folder is not the user's alone", () => {
    const { dist, home, run, cachesIn } = installLauncher();
    fs.chmodSync(dist, 0o777);
    assert.equal(run("list"), "one");
    assert.deepEqual([cachesIn(dist).length, cachesIn(home).length], [0, 1]);
  });
});
