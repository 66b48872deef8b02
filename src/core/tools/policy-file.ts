import { readFileSync } from "node:fs";
import { applyEdits, modify } from "jsonc-parser";
import * as z from "zod";
import { userConfigFile } from "../config/config";
import { trustFile } from "../config/trust";
import type { Project } from "../project";
import { readTextIfPresent, sha256, withLock, writeAtomically } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { parseJsonFile } from "../system/json";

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
 * Edits the `tools` block of a config file, and keeps its comments and layout. The edit is the person's own, so a file
 * that was trusted, or is new, is trusted afterwards.
 */
export async function editPolicyFile(
  project: Project,
  file: string,
  editsFor: (block: unknown) => PolicyEdit[],
  dryRun: boolean,
): Promise<PolicyChange> {
  const isUsers = file === userConfigFile(project.host);
  const store = trustFile(project.host);
  const edit = async (): Promise<PolicyChange> => {
    const found = readTextIfPresent(file, MAX_CONFIG_BYTES);
    const before = blockIn(file, found ?? "");
    const text = editsFor(before).reduce(
      (edited, next) => applyEdit(file, edited, next),
      found?.trim() ? found : "{}\n",
    );
    const after = blockIn(file, text);
    const trusted = isUsers || found === undefined || store.read().configs[file] === sha256(found);
    if (!dryRun && JSON.stringify(after) !== JSON.stringify(before)) {
      const usesCrlf = found !== undefined && readFileSync(file).includes("\r");
      await writeAtomically(file, usesCrlf ? text.replaceAll("\n", "\r\n") : text);
      if (trusted && !isUsers) await store.update(({ configs }) => void (configs[file] = sha256(text)));
      project.changed(file);
    }
    return { file, before, after, trusted };
  };
  return dryRun ? edit() : withLock(file, edit);
}

function applyEdit(file: string, text: string, [path, value]: PolicyEdit): string {
  const current = path.reduce((block, key) => (block as Record<string, unknown> | null)?.[key], blockIn(file, text));
  if (value === undefined && (current ?? undefined) === undefined) return text;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length, eol: "\n" };
  try {
    return applyEdits(text, modify(text, ["tools", ...path], value, { formattingOptions }));
  } catch {
    throw new UserError("invalid-file", `"tools" in ${file} has the wrong shape. Fix it, or use --drop-policy.`);
  }
}

function blockIn(file: string, text: string): unknown {
  try {
    return structuredClone(parseJsonFile(file, text, z.object({ tools: z.unknown().optional() })).tools) ?? null;
  } catch (error) {
    throw new UserError("invalid-file", `${messageOf(error)} Nothing was changed.`);
  }
}
