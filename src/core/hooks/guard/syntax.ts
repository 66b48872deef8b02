/**
 * Splits a command line into commands and words, in one pass. The audit's tree-sitter grammars would do it better, but
 * loading them costs more than the whole hook may, and this runs before every shell command of an agent.
 */

/** "powershell" also reads cmd.exe's lines, which are close enough. */
export type Dialect = "posix" | "powershell";

/** A piece of a word. `quoted` text is not split at spaces, and its `~` and `*` mean nothing. */
export type Part = { quoted: boolean } & (
  { text: string } | { variable: string; fallback?: string } | { substitution: Statement[] }
);

export type Word = Part[];

export interface SimpleCommand {
  words: Word[];
  /** The word after `<`. */
  inputFile?: Word;
  /** A here-document or here-string. */
  inputText?: Word;
  /** Whether it reads the output of the statement before it. */
  piped: boolean;
}

export type Statement = SimpleCommand | { subshell: Statement[] };

/** A command line that nests or expands further than any that is written in good faith. */
export class TooTangled extends Error {}

export const MAX_NESTING = 24;

const REDIRECTION = /(?:\d|&|\*)?(?:<<<|<<-?|<&|>&|>>|>\||<(?!\()|>(?!\())/y;
const VARIABLE = /\$(?:env:)?([A-Za-z_]\w*|\d|[@*])/iy;
const CMD_VARIABLE = /%(\w{1,80})%/y;
const PLAIN = /[^\s;&|()<>{}'"`$\\%]+/y;

export function parseCommandLine(text: string, dialect: Dialect, nesting = 0): Statement[] {
  return new Parser(text, dialect).statements(nesting);
}

class Parser {
  private at = 0;
  /** Here-documents whose text starts after the next line break. */
  private readonly pending: { command: SimpleCommand; end: string }[] = [];
  private readonly isPosix: boolean;

  constructor(
    private readonly text: string,
    dialect: Dialect,
  ) {
    this.isPosix = dialect === "posix";
  }

  /** Reads up to `closer`, or to the end of the text. */
  statements(nesting: number, closer?: string): Statement[] {
    if (nesting > MAX_NESTING) throw new TooTangled();
    const statements: Statement[] = [];
    let command: SimpleCommand = { words: [], piped: false };
    const finish = (piped = false): void => {
      if (command.words.length > 0) statements.push(command);
      command = { words: [], piped: piped || (command.piped && command.words.length === 0) };
    };
    while (this.at < this.text.length) {
      const character = this.text[this.at]!;
      if (this.take(closer)) break;
      if (this.take(this.isPosix ? "\\\n" : "`\n")) continue;
      if (this.take("\n")) {
        finish();
        this.readHereDocuments();
      } else if (/\s/.test(character)) this.at++;
      else if (character === "#") this.readUntil("\n", 0);
      else if (this.redirection(command, nesting, closer)) continue;
      else if (this.take("||") || this.take("&&")) finish();
      else if (this.take("|")) finish(true);
      else if (character === "(" && this.isPosix) {
        // `name=(a b)` is a list, and starts nothing.
        const isList = this.text[this.at++ - 1] === "=";
        const subshell = this.statements(nesting + 1, ")");
        if (isList) continue;
        finish();
        statements.push({ subshell });
      } else if (/[;&)]/.test(character) || this.isBrace()) {
        this.at++;
        finish();
      } else command.words.push(this.word(nesting, closer));
    }
    finish();
    return statements;
  }

  /** PowerShell's blocks. A POSIX shell's braces are words, which the caller passes over. */
  private isBrace(): boolean {
    return !this.isPosix && /[{}]/.test(this.text[this.at]!);
  }

  private redirection(command: SimpleCommand, nesting: number, closer?: string): boolean {
    const operator = this.match(REDIRECTION)?.[0].replace(/^0/, "");
    if (!operator) return false;
    while (this.take(" ") || this.take("\t"));
    const target = this.word(nesting, closer);
    if (operator === "<") command.inputFile = target;
    else if (operator === "<<<") command.inputText = target;
    else if (operator.startsWith("<<"))
      this.pending.push({ command, end: target.map((part) => ("text" in part ? part.text : "")).join("") });
    return true;
  }

  private readHereDocuments(): void {
    for (const { command, end } of this.pending.splice(0)) {
      const lines: string[] = [];
      while (this.at < this.text.length) {
        const line = this.readUntil("\n");
        if (line.trim() === end) break;
        lines.push(line);
      }
      command.inputText = [{ text: lines.join("\n"), quoted: true }];
    }
  }

  private word(nesting: number, closer?: string): Word {
    const parts: Word = [];
    while (this.at < this.text.length) {
      const character = this.text[this.at]!;
      const plain = this.match(PLAIN)?.[0];
      if (plain === "@" && !this.isPosix && /^["']\r?\n/.test(this.text.slice(this.at, this.at + 3)))
        parts.push({ text: this.readUntil(`\n${this.text[this.at++]}@`), quoted: true });
      else if (plain) parts.push({ text: plain, quoted: false });
      else if (this.take("<(") || this.take(">(") || (!this.isPosix && parts.length === 0 && this.take("(")))
        parts.push({ substitution: this.statements(nesting + 1, ")"), quoted: true });
      else if (character === closer || /[\s;&|()<>]/.test(character) || this.isBrace()) break;
      else if (this.take("'") || (this.isPosix && this.take("$'")))
        parts.push({ text: this.readUntil("'"), quoted: true });
      else if (this.take('"')) {
        parts.push({ text: "", quoted: true });
        while (this.at < this.text.length && !this.take('"')) parts.push(this.part(nesting, true));
      } else parts.push(this.part(nesting, false));
    }
    // A PowerShell method's bracket ends a word, and must not be read for ever.
    if (parts.length === 0 && this.text[this.at] !== closer && this.text[this.at] !== "\n") this.at++;
    return parts;
  }

  /** An escaped character, an expansion, or else one ordinary character. */
  private part(nesting: number, quoted: boolean): Part {
    const next = this.text[this.at + 1] ?? "";
    const escapes = this.isPosix ? !quoted || /["$`\\\n]/.test(next) : true;
    if (escapes && this.take(this.isPosix ? "\\" : "`")) {
      this.at++;
      return { text: next === "\n" ? "" : next, quoted: true };
    }
    if (this.take("$(")) return { substitution: this.statements(nesting + 1, ")"), quoted };
    if (this.take("`")) return { substitution: this.statements(nesting + 1, "`"), quoted };
    if (this.take("${")) {
      const inside = this.readUntil("}");
      const [, variable = inside, fallback] = /^(?:env:)?(\w+)(?::?[-=](.*)|:?\?.*|%\/)?$/is.exec(inside) ?? [];
      return { variable, fallback, quoted };
    }
    const variable = (this.match(VARIABLE) ?? (this.isPosix ? undefined : this.match(CMD_VARIABLE)))?.[1];
    return variable ? { variable, quoted } : { text: this.text[this.at++]!, quoted };
  }

  private take(expected: string | undefined): boolean {
    if (!expected || !this.text.startsWith(expected, this.at)) return false;
    this.at += expected.length;
    return true;
  }

  private match(sticky: RegExp): RegExpExecArray | undefined {
    sticky.lastIndex = this.at;
    const match = sticky.exec(this.text) ?? undefined;
    if (match) this.at = sticky.lastIndex;
    return match;
  }

  /** The text before `end`. Moves on by `skipped` characters of `end` itself. */
  private readUntil(end: string, skipped = end.length): string {
    const found = this.text.indexOf(end, this.at);
    const read = this.text.slice(this.at, found === -1 ? undefined : found);
    this.at += read.length + skipped;
    return read;
  }
}
