import type { Node } from "@vscode/tree-sitter-wasm";
import { type CallRule, MAX_DEPTH, Names, ruleFor } from "./names";
import { childrenOf, field, nodesOf, type Reading } from "./reading";

const FS = "^(?:fs|fs-extra|graceful-fs)(?:[./]promises)?\\.";
const LOADER = /^(?:require|import|process\.getBuiltinModule)$/;
const ENDINGS = ["", ".js", ".cjs", ".mjs", ".ts", ".node", "/index.js"];

/** The first that matches counts. */
const RULES: CallRule[] = [
  [
    "dynamic-code",
    /^(?:eval|Function|vm\.(?:runIn\w+|Script|compileFunction)|(?:child_process|globalThis)\.<computed>)$/,
  ],
  ["shell-command", /^(?:child_process\.exec(?:Sync)?|shelljs\.exec|(?:zx|execa|bun|Bun)\.\$)$/],
  ["shell-command", /^child_process\.(?:spawn|execFile)/, ({ text }) => /\bshell: ?(?!false| )/.test(text)],
  ["runs-program", /^(?:child_process\.(?:spawn|execFile|fork)(?:Sync)?|execa(?:\.execa\w*)?|cross-spawn(?:\.sync)?)$/],
  ["runs-program", /^(?:Bun\.spawn(?:Sync)?|Deno\.(?:Command|run))$/],
  ["native-code", /^process\.(?:dlopen|binding)$/],
  ["privilege", /^process\.sete?uid$/],
  ["other-code", LOADER, ({ positional }) => literal(positional[0]) === undefined],
  [
    "network",
    /^(?:fetch|WebSocket|XMLHttpRequest|EventSource|node-fetch|ws(?:\.(?:WebSocket)?(?:Server)?)?|undici\.(?:fetch|request))$/,
  ],
  ["network", /^(?:https?|http2|net|tls|dgram)\.(?:get|request|connect|Socket|create(?:Connection|Server|Socket))$/],
  ["network", /^(?:axios|got|ky)(?:\.(?:get|post|put|patch|delete|request|create))?$|\bpage\.goto$/],
  ["network", /^(?:openai|@anthropic-ai\/sdk)(?:\.(?:OpenAI|Anthropic))?$/],
  ["file-delete", new RegExp(`${FS}(?:rm|rmdir|unlink|remove|emptyDir)(?:Sync)?$|^rimraf\\b`)],
  ["file-write", new RegExp(`${FS}(?:(?:write|append|copy|output)File|createWriteStream|writeJson)(?:Sync)?$`)],
  ["file-write", new RegExp(`${FS}(?:cp|copy|move|rename|mkdir|symlink|link|chmod|chown|truncate)(?:Sync)?$`)],
  ["file-write", new RegExp(`${FS}open(?:Sync)?$`), ({ positional }) => /[wa+]/.test(literal(positional[1]) ?? "")],
  ["file-write", /^(?:Bun\.write|Deno\.write\w*File\w*)$|\.(?:writeFile|toFile)$/],
];

/** Also reads TypeScript, whose tree has the same shape where it matters. */
export function readJavaScript(root: Node, reading: Reading): void {
  const names = new Names();

  function resolve(node: Node | undefined, depth = 0): string[] {
    if (!node || depth > MAX_DEPTH) return ["?"];
    const inner = (child: Node | undefined): string[] => resolve(child, depth + 1);
    switch (node.type) {
      case "identifier":
      case "import":
        return names.of(node.text);
      case "member_expression":
        return member(inner(field(node, "object")), field(node, "property")!.text);
      case "subscript_expression":
        return member(inner(field(node, "object")), literal(field(node, "index")) ?? "<computed>");
      case "parenthesized_expression":
      case "sequence_expression":
      case "await_expression":
        return inner(childrenOf(node).at(-1));
      case "call_expression": {
        const callee = inner(field(node, "function"));
        const [first] = childrenOf(field(node, "arguments"));
        if (callee.includes("util.promisify")) return inner(first);
        if (callee.includes("module.createRequire")) return ["require"];
        return [callee.some((name) => LOADER.test(name)) ? moduleName(literal(first) ?? "?") : "?"];
      }
      default:
        return ["?"];
    }
  }

  function bindPattern(pattern: Node | undefined, meanings: string[]): void {
    if (pattern?.type === "identifier") names.assign(pattern.text, meanings);
    for (const part of pattern?.type === "object_pattern" ? childrenOf(pattern) : []) {
      const inner = member(meanings, (field(part, "key") ?? part).text);
      if (part.type === "pair_pattern") bindPattern(field(part, "value"), inner);
      else names.assign(part.text, inner);
      if (inner.includes("process.env")) reading.flag("environment", part);
    }
  }

  function load(specifier: string | undefined): void {
    if (!specifier || !/^[./]/.test(specifier)) return;
    const paths = [...ENDINGS.map((ending) => specifier + ending), specifier.replace(/js$/, "ts")];
    reading.imports.push({ paths, search: "relative" });
  }

  for (const statement of reading.nodes(root, "import_statement", "export_statement")) {
    const source = literal(field(statement, "source"));
    if (source === undefined) continue;
    load(source);
    for (const local of nodesOf(statement, "identifier")) {
      const specifier = local.parent?.type === "import_specifier" ? local.parent : undefined;
      if (specifier && (field(specifier, "alias") ?? local).id !== local.id) continue;
      const meanings = specifier ? member([moduleName(source)], field(specifier, "name")!.text) : [moduleName(source)];
      names.bind(local.text, meanings);
      if (meanings.includes("process.env")) reading.flag("environment", local);
    }
  }
  for (const declaration of childrenOf(root)) {
    if (declaration.type === "function_declaration") names.bind(field(declaration, "name")!.text, ["?"]);
  }
  for (const node of reading.nodes(root, "variable_declarator", "assignment_expression")) {
    bindPattern(field(node, "name") ?? field(node, "left"), resolve(field(node, "value") ?? field(node, "right")));
  }

  for (const node of reading.nodes(root, "call_expression", "new_expression")) {
    const [callee, list] = [field(node, "function") ?? field(node, "constructor")!, field(node, "arguments")];
    const positional = childrenOf(list);
    const meanings = resolve(callee).map((name) => name.replace(/\.(?:call|apply|bind)$/, ""));
    const rule = ruleFor(RULES, meanings, { positional, text: list?.text ?? "" });
    if (rule) reading.flag(rule, field(callee, "property") ?? callee);
    if (meanings.some((name) => LOADER.test(name))) load(literal(positional[0]));
    if (rule === "shell-command" && positional[0] && /string$/.test(positional[0].type)) {
      reading.embedded.push({ language: "shell", text: positional[0].text.slice(1, -1), at: positional[0].startIndex });
    }
  }
  for (const node of root.text.includes("env")
    ? reading.nodes(root, "member_expression", "subscript_expression")
    : []) {
    const isEnvironment = /env["'`\]]*$/.test(node.text.slice(-6)) && resolve(node).some(isEnvironmentName);
    if (isEnvironment && field(node.parent?.parent, "left")?.id !== node.parent?.id) reading.flag("environment", node);
  }
  const written = reading.writesFiles();
  for (const node of reading.nodes(root, "string", "template_string")) {
    if (/[./]|id_/.test(node.text) && /^(?:arguments|binary_expression|variable_declarator)$/.test(node.parent!.type))
      reading.checkPath(node.text.slice(1, -1), node, { written });
  }
}

function isEnvironmentName(name: string): boolean {
  return /^(?:process|Bun|Deno)\.env$/.test(name);
}

function member(owners: string[], name: string): string[] {
  return owners.map((owner) => {
    if (name === "default") return owner;
    return /^(?:globalThis|global|window)$/.test(owner) && name !== "<computed>" ? name : `${owner}.${name}`;
  });
}

function moduleName(specifier: string): string {
  return specifier.replace(/^node:/, "");
}

/** The value of a string that is whole in the source. */
function literal(node: Node | undefined): string | undefined {
  const isPlain = node?.type === "string" || (node?.type === "template_string" && !node.text.includes("${"));
  return isPlain ? node.text.slice(1, -1) : undefined;
}
