import { applyEdits, modify } from "jsonc-parser";
import * as z from "zod";
import { userConfigFile } from "../config/config";
import type { Project } from "../project/project";
import { writeUserFile } from "../project/user-files";
import { readTextIfPresent, withLock } from "../system/disk";
import { parseJsonFile } from "../system/json";

const MAX_CONFIG_BYTES = 1024 * 1024;

/** Returns the step that saves the setting. A config that cannot be edited fails here, before any long work. */
export function prepareSwitch(project: Project, enabled: boolean): () => Promise<void> {
  const file = userConfigFile(project.host);
  editedConfig(file, enabled);
  return async () => {
    await withLock(file, async () => {
      const text = editedConfig(file, enabled);
      if (text !== undefined) await writeUserFile(project, file, text);
    });
    project.changed(file);
  };
}

/** Undefined if it needs no change. Comments and layout stay. */
function editedConfig(file: string, enabled: boolean): string | undefined {
  const text = readTextIfPresent(file, MAX_CONFIG_BYTES) || "{}\n";
  const { semantic = false } = parseJsonFile(file, text, z.object({ semantic: z.unknown().optional() }));
  if (semantic === enabled) return undefined;
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +(?=")/m.exec(text)?.[0].length ?? 2 };
  return applyEdits(text, modify(text, ["semantic"], enabled, { formattingOptions, getInsertionIndex: () => 0 }));
}
