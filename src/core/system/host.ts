import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { version } from "../../../package.json";

export const VERSION: string = version;

export type Environment = Readonly<Record<string, string | undefined>>;

/** All that the core knows of the machine. Surfaces pass the real thing, and tests a temporary one. */
export interface Host {
  readonly home: string;
  readonly env: Environment;
  readonly platform: NodeJS.Platform;
  /** The folder that holds Skilldeck's own package.json and `dist`. */
  readonly installFolder: string;
  now(): Date;
}

/** The machine that a process runs on. */
export function hostOf({ env, platform }: NodeJS.Process, installFolder: string, home = homedir()): Host {
  return { home, env, platform, installFolder, now: () => new Date() };
}

/** Where the user's config, toggles, trust, approvals and trash live. No flag or project can move it. */
export function stateFolder(host: Pick<Host, "home" | "env">): string {
  return host.env.SKILLDECK_HOME ? resolve(host.env.SKILLDECK_HOME) : join(host.home, ".skilldeck");
}

export type Scope = "global" | "workspace";
