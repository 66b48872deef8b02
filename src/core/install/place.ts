import { existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isInside } from "../system/paths";
import { type Content, writeContent } from "./content";

export interface Placement {
  folder: string;
  content: Content;
}

/**
 * Puts every folder into `root`, and then calls `record`. If any step fails, all is as it was; if none does, each
 * folder that was replaced goes to `retire`. The work happens in a hidden folder beside the skills, so no client ever meets half a skill.
 */
export async function placeAll<Item extends Placement>(
  root: string,
  placements: Item[],
  { record, retire }: { record(): Promise<void>; retire(replaced: Item, oldCopy: string): Promise<unknown> },
): Promise<void> {
  const firstMade = mkdirSync(root, { recursive: true });
  const staging = mkdtempSync(join(root, ".installing-"));
  const moves: [from: string, to: string][] = [];
  const move = (from: string, to: string): void => {
    renameSync(from, to);
    moves.push([from, to]);
  };
  try {
    placements.forEach(({ content }, position) => writeContent(join(staging, `new-${position}`), content));
    placements.forEach(({ folder }, position) => {
      if (lstatSync(folder, { throwIfNoEntry: false })) move(folder, join(staging, `old-${position}`));
      move(join(staging, `new-${position}`), folder);
    });
    await record();
  } catch (error) {
    for (const [from, to] of moves.reverse()) renameSync(to, from);
    rmSync(staging, { recursive: true });
    for (let folder = root; firstMade && isInside(firstMade, folder); folder = dirname(folder)) rmdirSync(folder);
    throw error;
  }
  for (const [position, placement] of placements.entries()) {
    const oldCopy = join(staging, `old-${position}`);
    if (existsSync(oldCopy)) await retire(placement, oldCopy);
  }
  rmSync(staging, { recursive: true });
}
