import type { Node } from "@vscode/tree-sitter-wasm";
import { MAX_DEPTH, Names, ruleFor } from "./names";
import { PYTHON_RULES } from "./python-rules";
import { childrenOf, field, type Reading } from "./reading";

/** Picking a member of one of these by a computed name can reach anything. */
const POWERFUL_MODULE = /^(?:os|subprocess|builtins|__builtins__)$/;
const HOLDS_A_PATH = new Set(["argument_list", "binary_operator", "assignment", "keyword_argument"]);

export function readPython(root: Node, reading: Reading): void {
  const names = new Names();
  const starred: string[] = [];
  const search = /\bsys\.path\b/.test(root.text) ? "anywhere" : "nearby";

  function resolve(node: Node | undefined, depth = 0): string[] {
    if (!node || depth > MAX_DEPTH) return ["?"];
    const member = (owner: Node | undefined, name: string): string[] =>
      resolve(owner, depth + 1).map((meaning) => `${meaning}.${name}`.replace(/^(?:builtins|__builtins__)\./, ""));
    switch (node.type) {
      case "identifier": {
        // Python itself folds look-alike letters in names.
        const name = node.text.normalize("NFKC");
        return [...names.of(name), ...starred.map((module) => `${module}.${name}`)];
      }
      case "attribute":
        return member(field(node, "object"), field(node, "attribute")!.text.normalize("NFKC"));
      case "parenthesized_expression":
        return resolve(childrenOf(node)[0], depth + 1);
      case "call": {
        const callee = resolve(field(node, "function"), depth + 1);
        const [first, second] = childrenOf(field(node, "arguments"));
        if (callee.includes("getattr")) return member(first, literal(second) ?? "<computed>");
        return [
          (callee.some((name) => /^(?:__import__|importlib\.import_module)$/.test(name)) && literal(first)) || "?",
        ];
      }
      default:
        return ["?"];
    }
  }

  for (const statement of reading.nodes(root, "import_statement", "import_from_statement")) {
    const from = field(statement, "module_name")?.text;
    if (from) reading.imports.push({ paths: modulePaths(from), search });
    if (from && statement.lastNamedChild?.type === "wildcard_import" && starred.length < MAX_DEPTH) starred.push(from);
    for (const item of statement.childrenForFieldName("name")) {
      const name = (field(item, "name") ?? item!).text;
      const full = from ? `${from}${from.endsWith(".") ? "" : "."}${name}` : name;
      const alias = field(item, "alias")?.text;
      if (alias || from) names.bind(alias ?? name, [full.replace(/^builtins\./, "")]);
      reading.imports.push({ paths: modulePaths(full), search });
    }
  }
  for (const definition of childrenOf(root)) {
    if (definition.type === "function_definition") names.bind(field(definition, "name")!.text, ["?"]);
  }
  for (const assignment of reading.nodes(root, "assignment")) {
    const target = field(assignment, "left");
    if (target?.type === "identifier") names.assign(target.text, resolve(field(assignment, "right")));
  }

  for (const node of reading.nodes(root, "call")) {
    const [callee, list] = [field(node, "function")!, field(node, "arguments")];
    const all = childrenOf(list);
    const call = { positional: all.filter(({ type }) => type !== "keyword_argument"), text: list?.text ?? "" };
    const meanings = resolve(callee);
    const isComputed = meanings.includes("getattr") && literal(all[1]) === undefined;
    const reachesAnything = isComputed && resolve(all[0]).some((name) => POWERFUL_MODULE.test(name));
    const rule = reachesAnything ? "dynamic-code" : ruleFor(PYTHON_RULES, meanings, call);
    if (rule) reading.flag(rule, field(callee, "attribute") ?? callee);
    if (rule === "shell-command" || rule === "runs-program") embedCommand(all[0], reading);
    const imported = meanings.some((name) => /^(?:__import__|importlib\.import_module)$/.test(name)) && literal(all[0]);
    if (imported) reading.imports.push({ paths: modulePaths(imported), search });
    // `Thread(target=os.system)` calls it just the same.
    for (const argument of meanings.includes("isinstance") ? [] : all) {
      const passed = ruleFor(PYTHON_RULES, resolve(field(argument, "value") ?? argument), { positional: [], text: "" });
      if (passed === "shell-command" || passed === "runs-program" || passed === "dynamic-code")
        reading.flag(passed, argument);
    }
  }
  for (const node of root.text.includes("environ") ? reading.nodes(root, "attribute", "identifier") : []) {
    const isUse = node.type === "attribute" || !/^(?:dotted_name|aliased_import)$/.test(node.parent?.type ?? "");
    if (isUse && resolve(node).includes("os.environ") && !isAssignedTo(node)) reading.flag("environment", node);
  }
  const written = reading.writesFiles();
  for (const node of reading.nodes(root, "string")) {
    const text = stringText(node);
    if (/[./]|id_/.test(text) && HOLDS_A_PATH.has(node.parent?.type ?? "")) reading.checkPath(text, node, { written });
  }
}

/** `a.b` loads `a/__init__.py` too. A leading dot is the script's folder, and each further one a folder above. */
function modulePaths(module: string): string[] {
  const dots = /^\.*/.exec(module)![0].length;
  const up = "../".repeat(Math.max(0, dots - 1));
  const parts = module.slice(dots).split(".").filter(Boolean);
  const folders = parts.map((_, index) => up + parts.slice(0, index + 1).join("/"));
  if (folders.length === 0) return [`${up}__init__.py`];
  return [
    ...folders.map((folder) => `${folder}/__init__.py`),
    ...[".py", ".pyc", ".so"].map((end) => folders.at(-1) + end),
  ];
}

function embedCommand(command: Node | undefined, reading: Reading): void {
  if (!command) return;
  const isString = (node: Node): boolean => node.type === "string";
  const quote = (word: Node): string => (isString(word) ? `'${stringText(word).replaceAll("'", "")}'` : "_");
  const words = command.type === "list" ? childrenOf(command).map(quote).join(" ") : "";
  const text = isString(command) ? stringText(command) : words;
  if (text) reading.embedded.push({ language: "shell", text, at: command.startIndex });
}

function isAssignedTo(node: Node): boolean {
  const holder = node.parent;
  return holder?.type === "subscript" && field(holder.parent, "left")?.id === holder.id;
}

/** The value of a string that is whole in the source. */
function literal(node: Node | undefined): string | undefined {
  const isPlain = node?.type === "string" && !childrenOf(node).some(({ type }) => type === "interpolation");
  return isPlain ? stringText(node) : undefined;
}

function stringText(node: Node): string {
  return node.text.replace(/^\w{0,3}("""|'''|"|')([^]*)\1$/, "$2");
}
