import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, quietly } from "../../system/errors";
import type { Environment, Host } from "../../system/host";
import { isInside, realPath } from "../../system/paths";
import type { Sandbox } from "../sandbox";
import { StageApplier, type Withheld } from "./apply";
import { bubblewrapArguments, LINUX_SYSTEM, type Mount } from "./bubblewrap";
import { type Confinement, isFolder, isInsideAny, outermost } from "./confinement";
import { filesUnder, makeAccessible, makeRunFolder, removeRunFolder } from "./run-folder";
import { MACOS_SYSTEM, seatbeltProfile } from "./seatbelt";
import { type Stage, stageFolder, stagePath } from "./staging";

const PREVIEW_INTERVAL_MS = 500;

/** What became of a script's writes, beyond those that simply arrived. */
export interface Aftermath {
  withheld: Withheld[];
  /** The files that it left in its private home and temporary folder, by the paths that it meant. */
  discarded: string[];
}

/** A sandbox that is ready for one script. */
export interface Confined {
  /** The sandbox's program and its arguments. The script's command follows them. */
  argv: string[];
  cwd: string;
  env: Environment;
  /** Whether the script can see this real path of the user's. */
  shows(path: string): boolean;
  /** To call once, when the script has ended. */
  finish(): Promise<Aftermath>;
}

interface Extras {
  /** A folder of Skilldeck's that the script writes directly, and keeps from run to run. */
  cache: string;
  /** The paths that the script's arguments name. */
  named: string[];
}

export async function confine(
  host: Host,
  sandbox: Sandbox,
  confinement: Confinement,
  { cache, named }: Extras,
): Promise<Confined> {
  const run = makeRunFolder(host);
  // This tree mirrors the disk: the script's private `/tmp` is `<run>/private/tmp`, and so on.
  const privateRoot = join(run, "private");
  const home = realPath(host.home) === "/" ? "/tmp" : realPath(host.home);
  for (const path of ["/tmp", home]) mkdirSync(join(privateRoot, path), { recursive: true });
  const visible = [
    ...(sandbox.kind === "bubblewrap" ? LINUX_SYSTEM : MACOS_SYSTEM),
    ...confinement.readable,
    ...confinement.writable,
  ];
  // With its folder there, an output is written and then reported as lost. Otherwise it would look like a missing input.
  for (const folder of named.map(dirname))
    if (isInsideAny(["/tmp", home], folder) && !isInsideAny(visible, folder))
      quietly(() => mkdirSync(join(privateRoot, folder), { recursive: true }));
  const parts = { confinement, cache, run, privateRoot, home };
  const { stages, ...started } = await (sandbox.kind === "bubblewrap" ? onLinux : onMacos)(sandbox.program, parts);
  const appliers = stages.map(
    (stage, index) => new StageApplier(stage, confinement.guarded, join(`${run}-kept`, String(index))),
  );
  const previews = setInterval(() => appliers.forEach((applier) => applier.preview()), PREVIEW_INTERVAL_MS).unref();
  return {
    ...started,
    shows: (path) => isInsideAny(visible, path),
    async finish() {
      const withheld: Withheld[] = [];
      let isNeeded = false;
      clearInterval(previews);
      for (const applier of appliers) {
        const { stage } = applier;
        try {
          makeAccessible(stage.written);
          withheld.push(...(await applier.apply()));
        } catch (error) {
          withheld.push({ path: stage.folder, why: { error: messageOf(error) }, keptAt: stage.written });
          isNeeded = true;
        }
      }
      // bubblewrap leaves an empty file wherever it has mounted one.
      const mounted = visible.filter((path) => existsSync(path));
      const discarded = filesUnder(privateRoot).filter((path) => !isInsideAny(mounted, path));
      if (!isNeeded) removeRunFolder(run);
      return { withheld, discarded };
    },
  };
}

interface Parts {
  confinement: Confinement;
  cache: string;
  run: string;
  privateRoot: string;
  home: string;
}

type Started = Pick<Confined, "argv" | "cwd" | "env"> & { stages: Stage[] };

async function onLinux(bwrap: string, { confinement, cache, run, privateRoot, home }: Parts): Promise<Started> {
  const writable = outermost(confinement.writable);
  const folders = writable.filter(isFolder);
  // Any other grant is staged in a private stand-in for its parent, unless the script has to see the real parent.
  const paths = writable.filter(
    (path) =>
      !folders.includes(path) &&
      dirname(path) !== "/" &&
      !isInsideAny([...LINUX_SYSTEM, ...confinement.readable], dirname(path)),
  );
  const stages = [
    ...(await Promise.all(folders.map((folder, index) => stageFolder(bwrap, folder, join(run, String(index)))))),
    ...paths.map((path) => stagePath(path, join(privateRoot, dirname(path)))),
  ];
  const empty = outermost(["/tmp", home, ...paths.map(dirname)]).map((path): Mount => [
    path,
    ["--bind", join(privateRoot, path)],
  ]);
  const options = bubblewrapArguments(
    {
      ...confinement,
      readable: confinement.readable.filter((path) => !isInsideAny(paths, path)),
      writable: [...writable.filter((path) => !paths.includes(path)), cache],
    },
    { empty, staged: stages.flatMap(({ mounts }) => mounts) },
  );
  return { argv: [bwrap, ...options], cwd: "/", env: { HOME: home, TMPDIR: "/tmp" }, stages };
}

/** macOS has no mounts to give a script, but it can forbid a name that does not exist yet, so nothing is staged. */
async function onMacos(program: string, { confinement, cache, privateRoot, home }: Parts): Promise<Started> {
  const { cwd, readable, writable } = confinement;
  // Links let `~/notes` reach a granted folder, although `~` is now the private home.
  for (const path of outermost([...readable, ...writable]).filter((granted) => isInside(home, granted))) {
    mkdirSync(dirname(join(privateRoot, path)), { recursive: true });
    if (!existsSync(join(privateRoot, path))) symlinkSync(path, join(privateRoot, path));
  }
  const env = { HOME: join(privateRoot, home), TMPDIR: join(privateRoot, "tmp") };
  const profile = seatbeltProfile({ ...confinement, writable: [...writable, cache, env.HOME, env.TMPDIR] });
  return { argv: [program, "-p", profile], cwd: cwd === "/tmp" ? env.TMPDIR : cwd, env, stages: [] };
}
