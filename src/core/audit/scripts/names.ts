import type { Node } from "@vscode/tree-sitter-wasm";
import type { Rule } from "../rules";

/** Bounds that keep a crafted script from making resolution slow. */
export const MAX_DEPTH = 12;
const MAX_MEANINGS = 8;

export interface Call {
  positional: Node[];
  /** The text of the arguments. */
  text: string;
}

/** A rule, the full names of the functions that it covers, and what else must hold of the call. */
export type CallRule = [Rule, RegExp, ((call: Call) => boolean)?];

/**
 * What each identifier of a script may stand for: `sp` for `subprocess`. Scopes and order are ignored and every
 * meaning is kept, so binding a name a second time hides nothing.
 */
export class Names {
  private readonly meanings = new Map<string, string[]>();

  bind(identifier: string, meanings: string[]): void {
    const known = this.meanings.get(identifier) ?? [];
    this.meanings.set(identifier, [...new Set([...known, ...meanings])].slice(0, MAX_MEANINGS));
  }

  /** Adds meanings, and keeps the one that the identifier has as a global. */
  assign(identifier: string, meanings: string[]): void {
    const named = meanings.filter((meaning) => !meaning.startsWith("?"));
    if (named.length > 0) this.bind(identifier, [...this.of(identifier), ...named]);
  }

  of(identifier: string): string[] {
    return this.meanings.get(identifier) ?? [identifier];
  }
}

/** `names` are what the callee may stand for. `?` stands for a value of which nothing is known. */
export function ruleFor(rules: readonly CallRule[], names: readonly string[], call: Call): Rule | undefined {
  return rules.find(([, pattern, holds]) => names.some((name) => pattern.test(name)) && (holds?.(call) ?? true))?.[0];
}
