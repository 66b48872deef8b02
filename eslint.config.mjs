import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const USE_USER_FILES = "Write a file outside the state folder through src/core/project/user-files.ts.";
const WRITING_FUNCTIONS = ["writeFile", "appendFile", "copyFile", "cp", "truncate"]
  .flatMap((name) => [name, `${name}Sync`])
  .concat("createWriteStream");

/** These write Skilldeck's own files: state, caches, records and temporary folders. */
const WRITE_OWN_FILES = [
  "src/cli/code-cache.ts",
  "src/core/{system/disk,system/stored,settings/file,audit/scan-cache,browse/catalog,clients/launcher}.ts",
  "src/core/{examples/store,hooks/scratch,install/merge,tools/snapshots,usage/activity,usage/transcript}.ts",
  "src/core/{routing,semantic,ledger,gateway,evals/model,evals/records,agents/headless}/**",
  "src/operations/{clients/usage,models/agents}.ts",
];
/** These create what is not there yet, or move whole folders, and each has its own guard against losing a file. */
const CREATE_OR_MOVE = [
  "src/core/{install/content,install/create,skills/trash,sync/pull,sync/repository}.ts",
  "src/operations/skills/manage.ts",
];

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
  { files: ["*.cjs"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["src/**"],
    ignores: ["src/core/project/user-files.ts", ...WRITE_OWN_FILES, ...CREATE_OR_MOVE],
    rules: {
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            {
              regex: "^(node:)?fs(/promises)?$",
              importNames: [...WRITING_FUNCTIONS, "default", "promises"],
              message: USE_USER_FILES,
            },
            { regex: "/disk$", importNames: ["writeAtomically"], message: USE_USER_FILES },
            { regex: "^write-file-atomic$", message: USE_USER_FILES },
          ],
        },
      ],
    },
  },
  {
    files: ["src/**", "webview/**", "scripts/**", "bench/**"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["src/core/**", "src/operations/**", "src/model-tools/**"],
    rules: {
      "no-console": "error",
      "no-restricted-properties": [
        "error",
        ...["env", "cwd", "stdout", "stderr"].map((property) => ({ object: "process", property })),
      ],
    },
  },
);
