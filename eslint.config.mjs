import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const surfaces = { regex: "^vscode$|/(cli|mcp|vscode|protocol)/", message: "Only a surface may import a surface." };
const operations = { regex: "/operations/", message: "Operations call the core, never the reverse." };
const runners = { regex: "/(gateway|model|agents)/|child_process", message: "This folder never runs anything." };
const toolkit = { regex: "webview-ui-toolkit", message: "Use the wrappers in webview/controls." };
const host = { regex: "/src/(?!protocol/)|^node:|^vscode$", message: "The page knows only the protocol." };
const editor = { regex: "^vscode$|/vscode/", message: "The CLI and the MCP server run without the editor." };

function forbid(files, ...patterns) {
  return { files, rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default defineConfig(
  { ignores: ["dist", "out", ".test-tools", "examples", "test/fixtures"] },
  js.configs.recommended,
  ts.configs.strict,
  {
    rules: {
      eqeqeq: "error",
      // Typed arrays and checked lookups index constantly, and a guard on each would hide the logic.
      "@typescript-eslint/no-non-null-assertion": "off",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
      "no-restricted-syntax": [
        "error",
        {
          selector: 'ImportDeclaration[source.value="zod"] > ImportSpecifier[imported.name="z"]',
          message: 'Write `import * as z from "zod"`: the named import adds 290 kB to each bundle.',
        },
      ],
    },
  },
  {
    files: ["src/**", "webview/**", "scripts/**", "bench/**"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["src/core/**", "src/operations/**"],
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...["env", "cwd", "stdout", "stderr"].map((property) => ({ object: "process", property })),
      ],
    },
  },
  forbid(["src/operations/**"], surfaces),
  forbid(["src/core/**"], surfaces, operations),
  forbid(["src/core/{skills,routing,compose,audit,reports}/**"], surfaces, operations, runners),
  forbid(["src/{cli,mcp}/**"], editor),
  forbid(["webview/**"], host, toolkit),
  forbid(["webview/controls/**"], host),
);
