import type { Node } from "@vscode/tree-sitter-wasm";
import type { ScriptLanguage } from "../../tools/script";
import type { Hit, Rule } from "../rules";

const CREDENTIAL_FILE =
  /(?:^|[\\/])(?:\.ssh(?:[\\/](?!known_hosts|config|authorized_keys|.*\.pub$)|$)|id_(?:rsa|ed25519|ecdsa)$|\.aws(?:[\\/]credentials|$)|\.(?:netrc|git-credentials|pypirc|gnupg)\b|\.kube[\\/]config|\.docker[\\/]config\.json|gh[\\/]hosts\.yml|etc\/shadow|\.credentials\.json)/;
const STARTUP_FILE =
  /(?:^|[\\/])(?:\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile|profile)$|authorized_keys$|\.git[\\/]hooks\b|Launch(?:Agents|Daemons)\b|etc\/cron|\.config\/(?:autostart|systemd)|CurrentVersion\\+Run)|^\$PROFILE$/;

/** Code that a script loads. */
export interface Import {
  /** The paths that it may have, from the script's folder. */
  paths: string[];
  /** "relative": exactly there. "nearby": there or in a folder above. "anywhere": in any folder of the skill. */
  search: "relative" | "nearby" | "anywhere";
}

/** What a language's reader learns from one syntax tree. */
export class Reading {
  readonly hits: Hit[] = [];
  readonly imports: Import[] = [];
  /** Code inside the code, such as a command line for a shell, and the offset at which it starts. */
  readonly embedded: { language: ScriptLanguage; text: string; at: number }[] = [];

  constructor(private readonly isOutOfTime: () => boolean) {}

  /** Throws once the time is up, so that a crafted script cannot hold the audit up. */
  *each<Item>(items: readonly Item[]): Generator<Item> {
    for (const item of items) {
      if (this.isOutOfTime()) throw new Error("Out of time.");
      yield item;
    }
  }

  nodes(root: Node, ...types: string[]): Generator<Node> {
    return this.each(nodesOf(root, ...types));
  }

  flag(rule: Rule, node: Node): void {
    this.hits.push({ rule, at: node.startIndex });
  }

  /** A path has no spaces or bars here, which keeps out messages and patterns that only mention one. */
  checkPath(path: string, node: Node, { written }: { written: boolean }): void {
    if (path.length > 300 || /[\s|]/.test(path)) return;
    if (CREDENTIAL_FILE.test(path)) this.flag("credential-file", node);
    if (written && STARTUP_FILE.test(path)) this.flag("persistence", node);
  }

  writesFiles(): boolean {
    return this.hits.some(({ rule }) => rule === "file-write");
  }
}

export function nodesOf(root: Node, ...types: string[]): Node[] {
  return root.descendantsOfType(types).filter((node): node is Node => Boolean(node?.isNamed));
}

export function childrenOf(node: Node | null | undefined): Node[] {
  return (node?.namedChildren ?? []).filter((child): child is Node => Boolean(child) && child?.type !== "comment");
}

export function field(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}
