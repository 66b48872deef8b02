import type { Node } from "@vscode/tree-sitter-wasm";
import type { Rule } from "../rules";
import { INTERPRETER, rulesForCommand, scriptPathIn } from "./commands";
import { field, type Reading } from "./reading";

const FETCHES = /\b(?:iwr|irm|curl|wget|invoke-(?:webrequest|restmethod)|downloadstring)\b/i;

/** Matched against a command, or a method call from its type or its dot on. The first that matches counts. */
const RULES: [Rule, RegExp][] = [
  [
    "dynamic-code",
    /^(?:iex|invoke-expression)\b|^\[[\w.]*scriptblock\]::create|^(?:powershell|pwsh)\b.* -e(?:nc\w*)? /i,
  ],
  ["privilege", /^start-process\b.*-verb runas|^set-executionpolicy\b/i],
  ["shell-command", /^cmd(?:\.exe)? \/c/i],
  ["runs-program", /^(?:start-process|saps|invoke-command|icm)\b|^\[[\w.]*diagnostics\.process\]::start/i],
  ["native-code", /^add-type\b(?! -assemblyname)|^\[[\w.]*reflection\.assembly\]::load/i],
  ["persistence", /^(?:register-scheduled(?:task|job)|new-service)\b/i],
  ["installs-packages", /^install-(?:module|package|script|psresource)\b/i],
  ["network", /^(?:iwr|irm|invoke-(?:webrequest|restmethod)|start-bitstransfer|send-mailmessage)\b/i],
  ["network", /^(?:new-object (?:-typename )?|\[)[\w.]*net\.(?:webclient|http\.httpclient|sockets\.|webrequest)/i],
  ["file-delete", /^(?:remove-item|ri|del|erase|rd)(?: |$)(?!.*env:)|^\[[\w.]*io\.(?:file|directory)\]::delete/i],
  ["file-write", /^(?:(?:set|add|clear)-content|out-file|(?:new|copy|move|rename)-item|export-c\w+|\w+-archive)\b/i],
  ["file-write", /^\[[\w.]*io\.(?:file|directory)\]::(?:write|append|create|copy|move)/i],
  ["environment", /^\[[\w.]*environment\]::getenvironmentvariable|^(?:get-childitem|gci|dir|ls) env:/i],
];

export function readPowerShell(root: Node, reading: Reading): void {
  for (const node of reading.nodes(root, "command", "invokation_expression")) {
    const text = node.text
      .slice(0, 1000)
      .replaceAll("`", "")
      .replace(/^[&.]\s+/, "");
    const words = text.replace(/["']/g, "").split(/\s+/);
    const rule = RULES.find(([, pattern]) => pattern.test(words.join(" ")))?.[0];
    const isFetched = rule === "dynamic-code" && FETCHES.test(node.parent?.text ?? "");
    const rules = rule ? [isFetched ? "download-then-run" : rule] : rulesForCommand(words);
    for (const found of rules) reading.flag(found, node);
    if (node.type !== "command" || /^write-/i.test(text)) continue;
    for (const word of words) reading.checkPath(word, node, { written: rules.includes("file-write") });
    const name = field(node, "command_name")?.text ?? "";
    const loads = text.length < node.text.length || INTERPRETER.test(name) || /^import-module$/i.test(name);
    const scripts = loads ? words.flatMap((word) => scriptPathIn(word.replace(/\)+$/, "")) ?? []) : [];
    if (scripts.length > 0) reading.imports.push({ paths: scripts, search: "anywhere" });
    else if (name.startsWith("$")) reading.flag("other-code", node);
  }
  for (const node of reading.nodes(root, "redirected_file_name")) {
    if (!/^\s*(?:\$null|&\d)/i.test(node.text)) reading.flag("file-write", node);
  }
  for (const node of reading.nodes(root, "variable")) {
    if (/^\$\{?env:\w*(?:key|token|secret|password)\b/i.test(node.text)) reading.flag("environment", node);
  }
}
