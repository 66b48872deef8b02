import type { Problem } from "../skills/skill";

/** Replaces `remove` whole lines, from the 1-based `line` on, with `insert`. */
export interface LineEdit {
  line: number;
  remove: number;
  insert: string[];
}

export type Change =
  | { kind: "edit"; edit: LineEdit }
  | { kind: "save-as-utf-8" }
  | { kind: "rename-file"; to: string }
  | { kind: "rename-folder"; to: string };

export type Fix = { title: string } & Change;

export interface Finding extends Problem {
  fix?: Fix;
}

export function replaceLines(title: string, line: number, remove: number, ...insert: string[]): Fix {
  return { title, kind: "edit", edit: { line, remove, insert } };
}

/** Every byte outside the edited lines stays as it is, whatever its encoding. New lines end as the file's first does. */
export function applyEdit(bytes: Buffer, { line, remove, insert }: LineEdit): Buffer {
  const text = bytes.toString("latin1");
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const ending = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  lines.splice(line - 1, remove, ...insert.map((added) => Buffer.from(added + ending).toString("latin1")));
  return Buffer.from(lines.join(""), "latin1");
}
