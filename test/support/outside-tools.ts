import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "./sandbox";

/** Large programs that tests compare against or run in. They are kept between runs. */
export const toolCache = process.env.SKILLDECK_TEST_CACHE ?? join(checkout, ".test-tools");

/** Installs `name@version` from npm once, without its install scripts, and returns its node_modules folder. */
export function installFromNpm(specifier) {
  const folder = join(toolCache, specifier.replace(/\W+/g, "-"));
  const finished = join(folder, "installed");
  if (!existsSync(finished)) {
    mkdirSync(folder, { recursive: true });
    const args = ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--loglevel=error", specifier];
    execFileSync("npm", args, { stdio: "inherit", shell: process.platform === "win32" });
    writeFileSync(finished, "");
  }
  return join(folder, "node_modules");
}

/** Installs uv from PyPI once, and returns the folder that holds the program. */
export function installUv() {
  const folder = join(toolCache, "uv");
  const finished = join(folder, "installed");
  if (!existsSync(finished)) {
    const args = ["-m", "pip", "install", "--quiet", "--upgrade", "--only-binary=:all:", "--target", folder, "uv"];
    execFileSync(process.platform === "win32" ? "python" : "python3", args, { stdio: "inherit" });
    writeFileSync(finished, "");
  }
  return join(folder, "bin");
}
