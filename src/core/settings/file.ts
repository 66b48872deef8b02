import { existsSync, rmSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import * as z from "zod";
import type { Project } from "../project/project";
import {
  editUserFile,
  MAX_USER_FILE_BYTES,
  readUserFile,
  refuseOutsideLink,
  refuseUnwritable,
} from "../project/user-files";
import { readTextIfPresent, sha256, writeAtomically } from "../system/disk";
import { messageOf, UserError } from "../system/errors";
import { InvalidFileError, parseJsonFile } from "../system/json";
import { isLink } from "../system/paths";
import { decodeText } from "../system/text";
import { backupFile, type EditedFile, journalFile } from "./journal";
import { patchJson } from "./json-text";
import { parseToml, patchToml } from "./toml-text";
import { fingerprint, isTable, type Table, valueAt } from "./values";

export const MAX_SETTINGS_BYTES = MAX_USER_FILE_BYTES;

/** A client's JSON or TOML file. A missing one is empty. */
export function readSettings(file: string): Table {
  return parse(file, readTextIfPresent(file, MAX_SETTINGS_BYTES) ?? "");
}

/** Of files that the client merges, the one to write to. */
export function fileToWrite(candidates: string[]): string | undefined {
  return candidates.findLast((file) => existsSync(file) || isLink(file)) ?? candidates[0];
}

/**
 * Lets `change` alter a client's settings in place, and saves them with the file's comments, order and encoding as they
 * were. A backup goes in the state folder. A link is written through, and a file that is read-only or does not parse is left alone.
 * Returns whether anything changed.
 */
export async function editSettings(
  project: Project,
  file: string,
  change: (settings: Table) => void,
  dryRun: boolean,
): Promise<boolean> {
  refuseOutsideLink(project, file);
  const store = journalFile(project.host);
  const preview = await plan(file, readUserFile(file), store.read().files[file], change);
  if (preview) refuseUnwritable(project, file);
  if (dryRun || !preview) return preview !== undefined;
  return store.update(async ({ files }) => {
    const known = files[file];
    const oldBackup = known?.backup === undefined ? undefined : readUserFile(known.backup);
    let edit: Edit | undefined;
    await editUserFile(project, file, async (before) => {
      edit = await plan(file, before, known, change);
      if (!edit) return before;
      const isUndone = !edit.after || oldBackup?.equals(edit.after);
      if (before && !isUndone) {
        edit.record.backup = backupFile(project.host, file);
        await writeAtomically(edit.record.backup, before, { mode: 0o600 });
      }
      return edit.after;
    });
    if (!edit) return false;
    // The old backup may be a `.bak` beside the file, where release 0.1.0 put it.
    if (known?.backup && known.backup !== edit.record.backup) rmSync(known.backup, { force: true });
    if (edit.after) files[file] = edit.record;
    else Reflect.deleteProperty(files, file);
    return true;
  });
}

/** Applies `change` to a file's text, and keeps its byte order mark and encoding. */
export async function rewriteText(
  file: string,
  bytes: Buffer,
  change: (text: string, newline: string) => string | Promise<string>,
): Promise<Buffer> {
  const encode = (text: string): Buffer => {
    if (bytes[0] === 0xfe) return Buffer.from(`\ufeff${text}`, "utf16le").swap16();
    if (bytes[0] === 0xff) return Buffer.from(`\ufeff${text}`, "utf16le");
    return Buffer.from(bytes[0] === 0xef ? `\ufeff${text}` : text);
  };
  const text = legacyHookDecode(bytes, "utf-8");
  if (!encode(text).equals(bytes)) throw leftAlone(`${file} is not UTF-8.`);
  return encode(await change(text, text.includes("\r\n") ? "\r\n" : "\n"));
}

interface Edit {
  /** Undefined if the file is to go. */
  after: Buffer | undefined;
  record: EditedFile;
}

async function plan(
  file: string,
  before: Buffer | undefined,
  known: EditedFile | undefined,
  change: (settings: Table) => void,
): Promise<Edit | undefined> {
  const [was, wanted] = changed(file, before ? decodeText(before) : "", change);
  const containers = [...(known?.containers ?? []), ...newContainers(was, wanted, [])];
  for (const keys of containers.toSorted((left, right) => right.length - left.length)) {
    const parent = valueAt(wanted, keys.slice(0, -1));
    if (isTable(parent) && isEmpty(parent[keys.at(-1)!])) Reflect.deleteProperty(parent, keys.at(-1)!);
  }
  if (fingerprint(was) === fingerprint(wanted)) return undefined;

  const patch = file.endsWith(".toml") ? patchToml : patchJson;
  const after =
    takenBack(file, before, wanted, known) ??
    (await rewriteText(file, before ?? Buffer.alloc(0), (text, newline) => patch(text, wanted, newline)));
  if (fingerprint(parse(file, decodeText(after))) !== fingerprint(wanted))
    throw leftAlone(`${file} is laid out in a way that Skilldeck cannot edit safely.`);
  const record = {
    made: !before || (known?.made ?? false),
    containers: containers.filter((keys) => valueAt(wanted, keys) !== undefined),
    digest: sha256(after),
  };
  // A link and the file behind it are the user's, even if Skilldeck once made a file in that place.
  const isNeedless = record.made && !isLink(file) && /^[\s{}]*$/.test(decodeText(after));
  return { after: isNeedless ? undefined : after, record };
}

/** The backup, if this change takes back Skilldeck's last one and nobody has edited the file since. */
function takenBack(
  file: string,
  current: Buffer | undefined,
  wanted: Table,
  known: EditedFile | undefined,
): Buffer | undefined {
  if (!current || !known?.backup || known.digest !== sha256(current)) return undefined;
  const backup = readUserFile(known.backup);
  return backup && fingerprint(parse(file, decodeText(backup))) === fingerprint(wanted) ? backup : undefined;
}

function changed(file: string, text: string, change: (settings: Table) => void): [Table, Table] {
  try {
    const wanted = parse(file, text);
    change(wanted);
    return [parse(file, text), wanted];
  } catch (error) {
    throw leftAlone(error instanceof InvalidFileError ? error.message : `${file}: ${messageOf(error)}`);
  }
}

function newContainers(was: unknown, now: Table, keys: string[]): string[][] {
  return Object.entries(now).flatMap(([key, value]) => {
    const [old, path] = [valueAt(was, [key]), [...keys, key]];
    if (typeof value !== "object" || path.length > 2) return [];
    return [...(old === undefined ? [path] : []), ...(isTable(value) ? newContainers(old, value, path) : [])];
  });
}

function isEmpty(value: unknown): boolean {
  return (isTable(value) || Array.isArray(value)) && Object.keys(value).length === 0;
}

function parse(file: string, text: string): Table {
  if (file.endsWith(".toml")) return parseToml(file, text);
  return parseJsonFile(file, text, z.custom<Table>(isTable, "it should hold one JSON object."));
}

function leftAlone(cause: string): UserError {
  return new UserError("invalid-client-file", `${cause} It was left alone: correct it, and try again.`, 2);
}
