/** Runs the Windows builds of Node, Python and PowerShell on Linux, under Wine. What it installs is kept for next time. */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, win32 } from "node:path";
import which from "which";
import { aptGet } from "../support/machine";
import { toolCache } from "../support/outside-tools";
import { temporaryFolder } from "../support/sandbox";

const PACKAGES = ["nodejs=22", "python=3.12", "powershell=7"];
const OUTPUT_POLL_MS = 500;

export class Wine {
  /** The Linux folder that Windows programs see as `C:\`. */
  readonly drive: string;
  private readonly prefix: string;
  private readonly env: NodeJS.ProcessEnv;

  constructor() {
    mkdirSync(toolCache, { recursive: true });
    this.prefix = join(realpathSync(toolCache), "wine");
    this.drive = join(this.prefix, "drive_c");
    this.env = {
      PATH: process.env.PATH,
      // Wine links Documents and Desktop into the home folder, and writes menus there.
      HOME: temporaryFolder(),
      LC_ALL: "C.UTF-8",
      WINEPREFIX: this.prefix,
      WINEDEBUG: "-all",
      WINEPATH: "C:\\tools;C:\\tools\\powershell",
    };
  }

  install(): void {
    if (!has("wine")) {
      console.log("Installing Wine…");
      aptGet(["update"]);
      aptGet(["install", "--yes", "--no-install-recommends", "wine", "wine64"]);
    }
    if (!has("wine")) throw new Error("Wine is missing, and could not be installed through apt.");
    this.doOnce("booted", () => {
      console.log("Setting up Wine…");
      execFileSync("wineboot", ["--init"], { env: this.env, stdio: "ignore" });
      execFileSync("wine", ["winecfg", "-v", "win10"], { env: this.env, stdio: "ignore" });
      // Wine shows all of Linux as the drive Z:, which the tests have no business with.
      rmSync(join(this.prefix, "dosdevices", "z:"), { force: true });
    });
    this.doOnce("installed", () => {
      if (!has("micromamba")) throw new Error("micromamba is needed to fetch the Windows programs from conda-forge.");
      console.log(`Installing ${PACKAGES.join(", ")} for Windows…`);
      const where = ["--prefix", join(this.drive, "tools"), "--platform", "win-64", "--channel", "conda-forge"];
      execFileSync("micromamba", ["create", "--yes", "--quiet", ...where, ...PACKAGES], { stdio: "inherit" });
    });
  }

  /** What Windows programs call a path under `drive`. */
  windowsPath(path: string): string {
    return win32.join("C:\\", relative(this.drive, path));
  }

  /** Runs Windows' Node, and resolves to its exit code. Its output goes through a file, since it cannot use a Linux pipe. */
  async node(args: string[], cwd: string, variables: NodeJS.ProcessEnv): Promise<number | null> {
    const file = join(temporaryFolder(), "output");
    const output = openSync(file, "a");
    let shown = 0;
    const showMore = (): void => {
      const more = readFileSync(file).subarray(shown);
      shown += more.length;
      process.stdout.write(more);
    };
    const timer = setInterval(showMore, OUTPUT_POLL_MS);
    try {
      const env = { ...this.env, ...variables };
      const [code] = await once(
        spawn("wine", ["node", ...args], { cwd, env, stdio: ["ignore", output, output] }),
        "exit",
      );
      return code;
    } finally {
      clearInterval(timer);
      closeSync(output);
      showMore();
    }
  }

  /** Ends every process of this copy of Windows, and of no other. */
  stop(): void {
    spawnSync("wineserver", ["--kill"], { env: this.env });
  }

  private doOnce(name: string, work: () => void): void {
    const finished = join(this.prefix, name);
    if (existsSync(finished)) return;
    work();
    writeFileSync(finished, "");
  }
}

function has(program: string): boolean {
  return which.sync(program, { nothrow: true }) !== null;
}
