import type { Statement } from "./statements";

const NAME = /[A-Za-z_]\w*/g;
const PATH = /[\w.~/-]*[./][\w.~/-]+/g;
const FUNCTION =
  /^(?:export )?(?:async )?(?:def |function |(?:const|let) (?=\w+ = (?:async )?\())?([\w-]+)(?: = (?:async )?)? ?\(([^)]{0,300})\) ?(?::|->|=>|\{)/;
const KEYWORD = /^(?:if|for|while|switch|catch|elif|with|self|this|const|let|var|await|_)$/;
/** The ways in which a statement gives its value to a name or a file. Each captures the receiver. */
const RECEIVERS = [
  /^(?:(?:const|let|var|export|local|readonly) )?(?:self\.|this\.)?([$\w, {}]{1,80}?)(?:\[[^\]]{0,200}\]|\.\w+|: [\w[\], |]{1,40})? ?\+?=(?!=)/g,
  /\bas (\w+)/g,
  /[(,] ?(?:async )?(?:function ?\(|\(?(?=\w{1,40}\)? ?=>))(\w+)/g,
  /\bfor(?:each)? ?\(?(?:const |let |var )?([$\w, [\]()]{1,60}?) (?:in|of) /g,
  /\bwhile (?:IFS=\S* )?read (?:-r )?(\w+)/g,
  /(\w+)\.(?:append|push|add|extend|update|write\w*|set_content|attach|add_attachment)\(/g,
  /\b(?:urlretrieve\([^,]{1,200}, ?|writeFile(?:Sync)?\(|createWriteStream\(|open\((?=[^,]{1,80}, ?["']w))["']?([\w./~-]+)/g,
  /(?:>>? ?|\s-(?:\w{0,4}o|OutFile|DestinationPath) |\btar -?\w*f |(?<![.\w])zip (?:-\w+ )*|\bcp .{1,200} )["']?\$?\{?([\w./~-]+)/g,
];
const PASSES = 3;

/**
 * Follows a value from the statements that `isSource` accepts, through names, files and functions. It goes by the
 * text alone and ignores scope, so it works for any language and for snippets that do not parse.
 */
export class Flow {
  private readonly carriers = new Set<string>();

  constructor(
    statements: readonly Statement[],
    private readonly isSource: (text: string) => boolean,
  ) {
    const parameters = new Map<string, string[]>();
    for (let pass = 0; pass < PASSES; pass++) {
      let enclosing: string | undefined;
      for (const { text } of statements) {
        const [, name, list = ""] = FUNCTION.exec(text) ?? [];
        if (name && !KEYWORD.test(name)) {
          enclosing = name;
          parameters.set(
            name,
            list.split(",").flatMap((item) => item.match(NAME)?.[0] ?? []),
          );
          if (!/=>|\{./.test(text)) continue;
        }
        if (!this.reaches(text)) continue;
        for (const receiver of receiversIn(text)) this.add(receiver);
        if (enclosing && (name || /^(?:return|yield)\b/.test(text))) this.add(enclosing);
        for (const [, callee, args] of text.matchAll(/\b(\w+)\((?=(.{0,200}))/g)) {
          const names = parameters.get(callee!) ?? [];
          const given = names.length > 0 ? args!.split(",") : [];
          names
            .filter((item) => item !== "self")
            .forEach((item, index) => this.reaches(given[index] ?? "") && this.add(item));
        }
      }
    }
  }

  /** Whether `text` is a source, or uses something that holds a source's value. */
  reaches(text: string): boolean {
    if (this.isSource(text)) return true;
    if (this.carriers.size === 0) return false;
    // A word in a string is no variable unless it is put in with `$` or braces, and neither is a member or a keyword argument.
    const code = text.replace(/"[^"]{0,300}"|'[^']{0,300}'/g, (quoted) => (quoted.match(/[${]\w+/g) ?? []).join(" "));
    const names = code.replace(/(?<!self|this|\.)\.\w+|\b\w+=(?!=)|(?<!\S)--?[\w-]+/g, " ").match(NAME) ?? [];
    return [...names, ...(text.match(PATH) ?? [])].some((word) => this.carriers.has(word));
  }

  private add(receiver: string): void {
    if (!KEYWORD.test(receiver) && !receiver.startsWith("/dev/")) this.carriers.add(receiver);
  }
}

function receiversIn(text: string): string[] {
  const found = RECEIVERS.flatMap((receiver) => Array.from(text.matchAll(receiver), (match) => match[1]!));
  return found.flatMap((receiver) => (/[./]/.test(receiver) ? receiver : (receiver.match(NAME) ?? [])));
}
