/** One logical line of code, in any language. */
export interface Statement {
  text: string;
  /** Its offset in the file. */
  at: number;
}

const MAX_LENGTH = 1500;
const COMMENT = /^\s*(?:#|\/\/|\*\s|\/\*|REM\s)/;
/** A docstring, and a here-document that is only printed. */
const NEVER_RUN =
  /"""(?<=(?:^|:\n|^#.{0,200}\n)\s{0,40}r?""")[^]{0,8000}?"""|\bcat (?:>&2 )?<<-? ?["']?(\w{1,20})["']?(?: >&2)?\n[^]{0,8000}?\n\t{0,9}\1\b/g;
const GOES_ON = /(?:\\|\||&&| `)\s*$/;
const BRACKET = /(?:=|return) ?@?\{|[()[\]{}]/g;
export const QUOTED = /"(?:[^"\\\n]|\\.){0,300}"|'(?:[^'\\\n]|\\.){0,300}'/g;

/** Joins the lines that an open bracket, a backslash or a pipe holds together, and leaves out comment lines. */
export function statementsOf(code: string, offset = 0): Statement[] {
  const statements: Statement[] = [];
  let [at, depth, goesOn] = [offset, 0, false];
  // Its length is kept, so that offsets hold.
  const blanked = code.replace(NEVER_RUN, (text) => text.replace(/./g, " "));
  for (const line of blanked.split("\n")) {
    for (let start = 0; start < line.length && !COMMENT.test(line.slice(0, 80)); start += MAX_LENGTH) {
      // An escaped line break must not run into the word after it.
      const text = line.slice(start, start + MAX_LENGTH).replace(/\\n/g, "  ");
      const last = statements.at(-1);
      if (last && (depth > 0 || goesOn || /^\s*\.\w+\(/.test(text)) && last.text.length + text.length < MAX_LENGTH)
        last.text += ` ${text.trim()}`;
      else {
        statements.push({ text: text.trim(), at: at + start });
        depth = 0;
      }
      for (const [bracket] of text.replace(QUOTED, "").matchAll(BRACKET)) {
        // A brace opens a statement only as a value. Any other starts a block of statements.
        if (/[)\]}]/.test(bracket)) depth = Math.max(0, depth - 1);
        else if (bracket !== "{" || depth > 0) depth++;
      }
      goesOn = GOES_ON.test(text.slice(-20));
    }
    at += line.length + 1;
  }
  return statements;
}
