import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Gives the scripted model of the editor whose home folder is `home` its next replies, and returns its records. */
export function scriptModel(home, replies) {
  const fileOf = (name) => join(home, `${name}.jsonl`);
  const read = (name) =>
    existsSync(fileOf(name))
      ? readFileSync(fileOf(name), "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  for (const name of ["requests", "results"]) rmSync(fileOf(name), { force: true });
  writeFileSync(join(home, "script.json"), JSON.stringify(replies));
  return { requests: () => read("requests"), results: () => read("results") };
}
