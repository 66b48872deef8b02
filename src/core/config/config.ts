import { existsSync } from "node:fs";
import { join } from "node:path";
import { readTextIfPresent, sha256 } from "../system/disk";
import { messageOf, quietly } from "../system/errors";
import { type Host, stateFolder } from "../system/host";
import { InvalidFileError, parseJsonFile } from "../system/json";
import { ancestors } from "../system/paths";
import type { Settings } from "./schema";
import { type Trust, trustFile } from "./trust";

export const PROJECT_CONFIG_NAMES = ["skilldeck.json", "parasite-skill.json", ".parasite-skill.json"];
const MAX_CONFIG_BYTES = 1024 * 1024;

export interface ConfigLayer {
  file: string;
  scope: "user" | "project";
  digest: string;
  /** The user's own file always is. A project's may only narrow until the person trusts this very text. */
  trusted: boolean;
  settings: Settings;
}

export interface ConfigProblem {
  file: string;
  line: number;
  message: string;
}

export interface Config {
  /** The project's files from the nearest outwards, then the user's. A nearer file never hides a farther one. */
  layers: ConfigLayer[];
  trust: Trust;
  /** What could not be read. While there is any, no script runs. */
  problems: ConfigProblem[];
  /** Keys that are ignored, and that look like a mistake. */
  warnings: ConfigProblem[];
}

export function userConfigFile(host: Host): string {
  return join(stateFolder(host), "config.json");
}

export function configFileIn(folder: string): string | undefined {
  return PROJECT_CONFIG_NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/** Never throws: what cannot be read becomes a problem, and the rest still applies. */
export function readConfig(host: Host, projectFolder: string, restricted: boolean): Config {
  const problems: ConfigProblem[] = [];
  const warnings: ConfigProblem[] = [];
  const store = trustFile(host);
  const trust = (restricted ? undefined : attempt(store.path, problems, () => store.read())) ?? {
    configs: {},
    links: {},
  };
  const files = [...ancestors(projectFolder).flatMap((folder) => configFileIn(folder) ?? []), userConfigFile(host)];
  const layers = files.flatMap((file, index): ConfigLayer[] => {
    const text = attempt(file, problems, () => readTextIfPresent(file, MAX_CONFIG_BYTES));
    if (text === undefined) return [];
    const scope = index === files.length - 1 ? "user" : "project";
    const digest = sha256(text);
    const trusted = scope === "user" || trust.configs[file] === digest;
    return [{ file, scope, digest, trusted, settings: parseSettings(file, text, { problems, warnings }) }];
  });
  return { layers, trust, problems, warnings };
}

/** The value from the nearest of `layers` that has one. */
export function nearest<T>(layers: readonly ConfigLayer[], pick: (settings: Settings) => T | undefined): T | undefined {
  return layers.map(({ settings }) => pick(settings)).find((value) => value !== undefined);
}

export function describeConfigProblem({ file, line, message }: ConfigProblem): string {
  return `${file}:${line}: ${message}`;
}

/** Runs `read`, and turns its failure into one of `problems`. */
export function attempt<T>(file: string, problems: ConfigProblem[], read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    const [line, message] = error instanceof InvalidFileError ? [error.line, error.reason] : [1, messageOf(error)];
    if (!problems.some((known) => known.file === file && known.message === message))
      problems.push({ file, line, message });
    return undefined;
  }
}

function parseSettings(file: string, text: string, { problems, warnings }: Omit<Config, "layers" | "trust">): Settings {
  // Building the schema is a twentieth of a short command's time, so it waits until there is a file to check.
  /* eslint-disable @typescript-eslint/no-require-imports */
  const { settingsSchema } = require("./schema") as typeof import("./schema");
  const { likelyTypos } = require("./typos") as typeof import("./typos");
  /* eslint-enable @typescript-eslint/no-require-imports */
  warnings.push(...(quietly(() => likelyTypos(text)) ?? []).map((typo) => ({ file, ...typo })));
  const whole = attempt(file, problems, () => parseJsonFile(file, text, settingsSchema));
  if (whole) return whole;
  // One wrong value costs its own key and no other.
  const readable = settingsSchema
    .keyof()
    .options.map((key) =>
      attempt(file, problems, () => parseJsonFile(file, text, settingsSchema.pick({ [key]: true } as never))),
    );
  return Object.assign({}, ...readable) as Settings;
}
