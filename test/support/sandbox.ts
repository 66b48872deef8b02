import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Project } from "../../src/core/project/project";

export const checkout = join(__dirname, "..", "..");
export const cliPath = join(checkout, "dist", "cli.js");

/** A caller who agrees to everything. */
export const person = { surface: "cli" as const, confirm: async () => true };

const made = [];
process.on("exit", () => made.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

export function temporaryFolder() {
  made.push(realpathSync(mkdtempSync(join(tmpdir(), "skilldeck-"))));
  return made.at(-1);
}

export function skillText(name, description, body = "Do the work and report back.", header = "") {
  return `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n${header}---\n\n${body}\n`;
}

/** The files of a workspace skill, to spread into `createSandbox`. `files` are relative to the skill's folder. */
export function skill(name, description, { body, header, files = {}, root = ".agents/skills" } = {}) {
  const all = { "SKILL.md": skillText(name, description, body, header), ...files };
  return Object.fromEntries(Object.entries(all).map(([path, content]) => [`${root}/${name}/${path}`, content]));
}

/**
 * A temporary home and project. `files` maps a path in the project, or in the home if it starts with `~/`, to text, a
 * Buffer, `{base64}`, `{link}` or `{json}`.
 */
export function createSandbox(files = {}, extraEnv = {}) {
  const root = temporaryFolder();
  const [home, folder] = [join(root, "home"), join(root, "project")];
  mkdirSync(home);
  mkdirSync(folder);
  const env = {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    HOME: home,
    USERPROFILE: home,
    ...extraEnv,
  };
  const host = { home, env, platform: process.platform, installFolder: checkout, now: () => new Date() };
  const path = (name) => (name.startsWith("~/") ? join(home, name.slice(2)) : join(folder, name));

  function write(entries) {
    for (const [name, content] of Object.entries(entries)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      if (typeof content === "string" || Buffer.isBuffer(content)) writeFileSync(path(name), content);
      else if ("link" in content) symlinkSync(content.link, path(name));
      else if ("json" in content) writeFileSync(path(name), JSON.stringify(content.json, null, 2));
      else writeFileSync(path(name), Buffer.from(content.base64, "base64"));
    }
  }

  /** Runs the built CLI. Resolves to `{code, stdout, stderr, json}`, whatever the exit code. */
  function cli(args, { cwd = folder, env: more = {}, input = "" } = {}) {
    return new Promise((resolve) => {
      const options = { cwd, env: { ...env, ...more }, maxBuffer: 1 << 28 };
      const child = execFile(process.execPath, [cliPath, ...args], options, (_error, stdout, stderr) =>
        resolve({
          code: child.exitCode,
          stdout,
          stderr,
          get json() {
            return JSON.parse(stdout);
          },
        }),
      );
      child.stdin.on("error", () => undefined).end(input);
    });
  }

  write(files);
  return {
    root,
    home,
    folder,
    env,
    host,
    path,
    write,
    cli,
    project: (options = {}) => new Project(host, folder, options),
  };
}
