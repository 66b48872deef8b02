import { type Dirent, readdirSync } from "node:fs";

/** A folder that is missing or cannot be read is empty. */
export function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
