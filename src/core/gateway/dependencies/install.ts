/** Builds a dependency environment with uv or npm, which do all of the resolving. */
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Project } from "../../project/project";
import { MAX_FILE_BYTES } from "../../skills/files";
import type { Skill } from "../../skills/skill";
import type { Caller } from "../../system/caller";
import { entriesOf, readTextIfPresent, withLock } from "../../system/disk";
import { UserError } from "../../system/errors";
import type { Environment, Host } from "../../system/host";
import { secretsIn } from "../../system/redact";
import { pythonIn } from "../../tools/project-venv";
import { scriptEnvironment } from "../environment";
import { findRuntime } from "../interpreter";
import { Output } from "../output";
import { runProcess } from "../process";
import { capture, findProgram } from "../programs";
import { NODE_HOOK_FILES, READY_MARK, readyEnvironment } from "./environment";
import { type Ecosystem, type Manifest, packageName } from "./manifest";

const INSTALL_TIMEOUT_MS = 15 * 60_000;
const SHOWN_OUTPUT_LENGTH = 1500;
/** How the user has set up their installers and their network. */
const INSTALLER_SETTING =
  /^(?:UV_\w+|npm_config_\w+|XDG_\w+|(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;
const UV_INDEX_VARIABLES = ["UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS"];
const DEFAULT_INDEX = /^https:\/\/(?:pypi\.org\/simple|registry\.npmjs\.org)\/?$/;
/** npm runs a repository's `prepare` script to build it. */
const NPM_REPOSITORY = /^@?[^@]+@(?:git\b|github:|gitlab:|bitbucket:|gist:|[\w.-]+\/|https?:(?!.*\.(?:tgz|tar\.gz)$))/;

const MISSING_INSTALLER: Record<Ecosystem, string> = {
  python:
    "Skilldeck installs Python packages with uv, a package manager for Python, which was not found on PATH. " +
    'Get it with "pipx install uv", "brew install uv" or "winget install astral-sh.uv", or from ' +
    "https://docs.astral.sh/uv/getting-started/installation/, and then try again.",
  node:
    "Skilldeck installs JavaScript packages with npm, the package manager of Node.js, which was not found on PATH. " +
    "It comes with Node.js: get that from https://nodejs.org/, and then try again.",
};

export interface Install {
  manifest: Manifest;
  folder: string;
  packages: string[];
  installScripts: boolean;
}

export function installerFor(host: Host, ecosystem: Ecosystem): string {
  const program = findProgram(host, ecosystem === "python" ? "uv" : "npm");
  if (program) return program;
  throw new UserError("missing-installer", MISSING_INSTALLER[ecosystem], 2);
}

/** The addresses that the skill or the user's own settings add, without any password in them. */
export async function indexesOf(host: Host, manifest: Manifest, packages: readonly string[]): Promise<string[]> {
  const locked = lockedAddresses(manifest).flatMap((address) => /^[\w+]+:(?:\/\/)?[^/]*/.exec(address) ?? []);
  const direct = packages.flatMap((entry) => /[\w+]+:\/\/\S+/.exec(entry)?.[0] ?? []);
  const own = manifest.ecosystem === "python" ? uvIndexes(host) : await npmRegistry(host);
  const addresses = [...manifest.indexes.map(([, address]) => address), ...direct, ...locked, ...own];
  return [
    ...new Set(
      addresses.filter((address) => !DEFAULT_INDEX.test(address)).map((address) => address.replace(/\/\/[^/]*@/, "//")),
    ),
  ];
}

export async function install(project: Project, skill: Skill, wanted: Install, caller: Caller): Promise<void> {
  const { host } = project;
  const { manifest, folder } = wanted;
  const program = installerFor(host, manifest.ecosystem);
  const run = async (...args: string[]): Promise<void> => {
    const output = new Output(secretsIn(host.env));
    // It starts in Skilldeck's own folder, so that no uv.toml or .npmrc of the skill or the project applies unseen.
    const launch = { argv: [program, ...args], cwd: folder, env: installerEnvironment(host), wrapped: false };
    const limits = { timeoutMs: INSTALL_TIMEOUT_MS, signal: caller.signal };
    const { outcome, reason } = await runProcess(host, launch, { stdout: output, stderr: output }, limits);
    if (outcome === "ok") return;
    const said = output.text.trim().slice(-SHOWN_OUTPUT_LENGTH);
    if (/--no-build|building (?:from source|source distributions).{0,40}disabled|no usable wheels/is.test(said))
      throw needsScripts(skill, said);
    const versions = manifest.lock ? ` at the versions in ${manifest.lock.source}` : "";
    const failure = `${basename(program)} could not install the packages${versions}. ${reason ?? ""}`;
    throw new UserError("install-failed", `${failure.trim()}\n${said}`);
  };
  await withLock(dirname(folder), async () => {
    const isNew = !readyEnvironment(host, skill.realPath, manifest);
    if (isNew) rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    caller.progress?.({ message: `Installing packages for ${skill.name}` });
    try {
      await (manifest.ecosystem === "python" ? withUv(project, wanted, isNew, run) : withNpm(skill, wanted, run));
    } catch (error) {
      if (isNew) rmSync(folder, { recursive: true, force: true });
      throw error;
    }
    writeFileSync(join(folder, READY_MARK), "");
    for (const { name } of entriesOf(dirname(folder)))
      if (name !== basename(folder)) rmSync(join(dirname(folder), name), { recursive: true, force: true });
  });
}

type Run = (...args: string[]) => Promise<void>;

async function withUv(project: Project, wanted: Install, isNew: boolean, run: Run): Promise<void> {
  const { manifest, folder, packages, installScripts } = wanted;
  if (isNew) {
    const python = manifest.python ?? findRuntime(project, project.config(), "python3")?.executable ?? "3";
    // An inline block lists all that its script needs. Elsewhere, what the user has installed stays in reach.
    const inherited = manifest.isInline ? [] : ["--system-site-packages"];
    const options = ["--quiet", "--no-project", "--allow-existing", "--no-python-downloads", `--python=${python}`];
    await run("venv", ...options, ...inherited, folder);
  }
  writeFileSync(join(folder, "requirements.txt"), `${packages.join("\n")}\n`);
  const options = [`--python=${pythonIn(folder, project.host)}`, ...manifest.indexes.map((index) => index.join("="))];
  if (!installScripts) options.push("--no-build");
  if (manifest.lock) {
    const { constraintsIn } = await import("./uv-lock");
    writeFileSync(join(folder, "constraints.txt"), constraintsIn(manifest.lock));
    options.push("--constraints=constraints.txt");
  }
  await run("pip", "install", ...options, "--requirements=requirements.txt");
}

async function withNpm(skill: Skill, { manifest, folder, packages, installScripts }: Install, run: Run): Promise<void> {
  const repository =
    packages.find((entry) => NPM_REPOSITORY.test(entry)) ??
    lockedAddresses(manifest).find((address) => address.startsWith("git"));
  if (repository && !installScripts) throw needsScripts(skill, `${repository} is a repository.`);
  const file = join(folder, "package.json");
  const earlier = JSON.parse(readTextIfPresent(file, MAX_FILE_BYTES) ?? "{}") as { dependencies?: object };
  const asked = packages.map((entry) => [packageName(entry), entry.slice(packageName(entry).length + 1) || "*"]);
  // Only the dependencies are taken from the skill's package.json, so none of its own scripts can run.
  writeFileSync(
    file,
    JSON.stringify({ private: true, dependencies: { ...earlier.dependencies, ...Object.fromEntries(asked) } }),
  );
  if (manifest.lock && !existsSync(join(folder, "package-lock.json")))
    writeFileSync(join(folder, "package-lock.json"), manifest.lock.text);
  for (const [name, text] of Object.entries(NODE_HOOK_FILES)) writeFileSync(join(folder, name), text);
  const options = [
    ...manifest.indexes.map((index) => index.join("=")),
    `--prefix=${folder}`,
    `--ignore-scripts=${!installScripts}`,
  ];
  await run("install", "--no-audit", "--no-fund", "--no-update-notifier", ...options);
  // Packages that an earlier setup installed have not run their scripts yet.
  if (installScripts && earlier.dependencies) await run("rebuild", ...options);
}

/** Where npm's lock file says that each package comes from. */
function lockedAddresses({ lock }: Manifest): string[] {
  const addresses = lock?.text.matchAll(/"resolved"\s*:\s*"([^"]*)/g) ?? [];
  return Array.from(addresses, ([, address]) => address!.replaceAll("\\/", "/"));
}

function needsScripts(skill: Skill, detail: string): UserError {
  const message = `A package has to be built, which would run its own code. Nothing was installed.\n${detail}`;
  return new UserError("needs-install-scripts", message).suggest("setUpTools", {
    name: skill.name,
    installScripts: true,
  });
}

function installerEnvironment(host: Host): Environment {
  return scriptEnvironment(
    host,
    Object.keys(host.env).filter((name) => INSTALLER_SETTING.test(name)),
    {},
  );
}

function uvIndexes({ env, home }: Host): string[] {
  const settings = env.APPDATA ?? env.XDG_CONFIG_HOME ?? join(home, ".config");
  const files = env.UV_CONFIG_FILE ? [env.UV_CONFIG_FILE] : [join(settings, "uv", "uv.toml"), "/etc/uv/uv.toml"];
  const configured = files.flatMap(
    (file) => (readTextIfPresent(file, MAX_FILE_BYTES) ?? "").replace(/^\s*#.*/gm, "").match(/\w+:\/\/[^\s"']+/g) ?? [],
  );
  return [...UV_INDEX_VARIABLES.flatMap((name) => env[name]?.match(/\S+/g) ?? []), ...configured];
}

async function npmRegistry(host: Host): Promise<string[]> {
  const npm = findProgram(host, "npm");
  const answer =
    npm && (await capture(npm, ["config", "get", "registry", "--no-update-notifier"], installerEnvironment(host)));
  return answer && answer.ok ? [answer.stdout.trim()] : [];
}
