import { existsSync } from "node:fs";
import * as z from "zod";
import { userConfigFile } from "../config/config";
import { trustFile } from "../config/trust";
import type { Project } from "../project/project";
import { writeUserFile } from "../project/user-files";
import { rewriteText } from "../settings/file";
import { patchJson } from "../settings/json-text";
import { readBytes, sha256, withLock } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { isMap, parseJsonFile } from "../system/json";
import { decodeText } from "../system/text";

const MAX_CONFIG_BYTES = 1024 * 1024;

/** A path under the `tools` key, and its new value. Undefined removes it. */
export type PolicyEdit = [path: string[], value: unknown];

export interface PolicyChange {
  file: string;
  /** The `tools` block, or null where there is none. */
  before: unknown;
  after: unknown;
  /** Whether all of the file now holds, and not just the parts that narrow. */
  trusted: boolean;
}

/**
 * Edits the `tools` block of a config file, and keeps the file's comments and layout.
 * The edit is the person's own, so a file that was trusted, or is new, is trusted afterwards.
 */
export function editPolicyFile(
  project: Project,
  file: string,
  editsFor: (block: unknown) => PolicyEdit[],
  dryRun: boolean,
): Promise<PolicyChange> {
  const isUsers = file === userConfigFile(project.host);
  const store = trustFile(project.host);
  const edit = async (): Promise<PolicyChange> => {
    const bytes = existsSync(file) ? readBytes(file, MAX_CONFIG_BYTES) : undefined;
    const text = bytes ? decodeText(bytes) : "";
    const { tools: before = null, ...others } = parse(file, text);
    const after = editsFor(before).reduce(applyEdit, before) ?? null;
    const trusted = isUsers || !bytes || store.read().configs[file] === sha256(text);
    if (!dryRun && JSON.stringify(after) !== JSON.stringify(before)) {
      const wanted = after ? { ...others, tools: after } : others;
      const edited = await rewriteText(file, bytes ?? Buffer.alloc(0), (old, newline) =>
        patchJson(old, wanted, newline),
      );
      await writeUserFile(project, file, edited);
      if (trusted && !isUsers) await store.update(({ configs }) => void (configs[file] = sha256(decodeText(edited))));
      project.changed(file);
    }
    return { file, before, after, trusted };
  };
  return dryRun ? edit() : withLock(file, edit);
}

/** A map that the edit leaves empty goes too. */
function applyEdit(current: unknown, [[key, ...rest], value]: PolicyEdit): unknown {
  if (key === undefined) return value;
  const map = isMap(current) ? current : {};
  const entries = Object.entries({ ...map, [key]: applyEdit(map[key], [rest, value]) });
  const kept = entries.filter(([, item]) => item !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function parse(file: string, text: string): Record<string, unknown> {
  try {
    return parseJsonFile(file, text, z.custom<Record<string, unknown>>(isMap, "it should hold one JSON object."));
  } catch (error) {
    throw new UserError("invalid-file", `${messageOf(error)} Nothing was changed.`);
  }
}
