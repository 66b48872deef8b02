import { Project } from "../../src/core/project";
import { readLibraries, readPool, readRows } from "../support/data";
import { percent, printTable } from "../support/report";
import { unpack } from "../support/workspace";

export async function run(dataFolder: string): Promise<void> {
  const libraries = readLibraries(dataFolder);
  const names = new Set([...libraries.values()].flat());
  const { host, folder } = unpack(readPool(dataFolder).filter(({ name }) => names.has(name)));
  const library = await new Project(host, folder).library();
  const results = readRows(dataFolder)
    .filter((row) => row.library !== "all")
    .map(({ query, gold, library: id }) => {
      const among = libraries.get(id)!.map((name) => library.find(name));
      const { matches, nearest } = library.index.route(query, among, 3);
      const rank = [...matches, ...nearest].findIndex(({ skill }) => gold.includes(skill.name));
      return { gold, rank, answered: matches.length > 0 };
    });
  const positives = results.filter(({ gold }) => gold.length > 0);
  const negatives = results.filter(({ gold }) => gold.length === 0);
  printTable("Accuracy", [
    ["Measure", "Skilldeck"],
    ["Right first", percent(positives, ({ rank }) => rank === 0)],
    ["Right in the top three", percent(positives, ({ rank }) => rank >= 0)],
    ['Says "no match" when it should', percent(negatives, ({ answered }) => !answered)],
    ["Right first and answered", percent(positives, ({ rank, answered }) => rank === 0 && answered)],
  ]);
}
