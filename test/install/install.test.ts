import assert from "node:assert/strict";
import { existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { sync as spawnSync } from "cross-spawn";
import { checkout, createSandbox, skill, temporaryFolder } from "../support/sandbox";

/** As from a user's shell: `npm test` passes its own settings down in the environment. */
const shell = Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^npm_(?!config_registry)/.test(key)));

function run(command, args, cwd, env = shell) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, `${command} ${args.join(" ")}\n${stdout}\n${stderr}`);
  return stdout;
}

function install(source, { global }) {
  const prefix = join(temporaryFolder(), "with space");
  mkdirSync(prefix);
  if (!global) writeFileSync(join(prefix, "package.json"), "{}");
  run(
    "npm",
    ["install", "--no-audit", "--no-fund", ...(global ? ["--global", "--prefix", prefix] : []), source],
    prefix,
  );
  const modules = join(prefix, global && process.platform !== "win32" ? "lib" : "", "node_modules");
  const bin = global ? join(prefix, process.platform === "win32" ? "" : "bin") : join(modules, ".bin");
  return { folder: join(modules, "skilldeck"), command: join(bin, "skilldeck") };
}

function assertWorks({ folder, command }) {
  const sandbox = createSandbox(
    skill("release-notes", "Drafts release notes from merged pull requests.", { body: "Group the changes by area." }),
  );
  const payload = JSON.parse(
    run(command, ["compose", "draft the release notes", "--json"], sandbox.folder, sandbox.env),
  );
  assert.deepEqual(
    payload.selectedSkills.map(({ name }) => name),
    ["release-notes"],
  );
  assert.match(JSON.stringify(payload), /Group the changes by area/);
  assert.ok(lstatSync(folder).isDirectory());
  assert.ok(existsSync(join(folder, "dist", "grammars", "tree-sitter.wasm")));
  assert.deepEqual(
    readdirSync(folder).filter((name) => /^(src|test|node_modules|examples|media)$/.test(name)),
    [],
  );
}

describe("installed outside the checkout, `skilldeck compose` works", function () {
  this.timeout(10 * 60_000);
  let repository;

  // The files as they are now, committed or not.
  before(() => {
    repository = temporaryFolder();
    run("git", ["init", "--quiet"], repository);
    const git = [`--git-dir=${join(repository, ".git")}`, "-c", "user.name=Test", "-c", "user.email=test@example.com"];
    run("git", [...git, "--work-tree=.", "add", "--all"], checkout);
    run("git", [...git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message=Snapshot"], repository);
  });

  it("from the tarball that `npm pack` makes", () => {
    const clone = temporaryFolder();
    run("git", ["clone", "--quiet", repository, "."], clone);
    symlinkSync(join(checkout, "node_modules"), join(clone, "node_modules"), "junction");
    run("npm", ["pack"], clone);
    assertWorks(
      install(
        join(
          clone,
          readdirSync(clone).find((name) => name.endsWith(".tgz")),
        ),
        { global: true },
      ),
    );
  });

  it("from a git URL, in a project", () => assertWorks(install(`git+${pathToFileURL(repository)}`, { global: false })));

  it("from a git URL, globally", () => assertWorks(install(`git+${pathToFileURL(repository)}`, { global: true })));
});
