// Builds dist/. With --watch, it builds again after each edit, with source maps and without minifying.
import { readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { argv } from "node:process";
import * as esbuild from "esbuild";
import { require } from "tsx/cjs/api";

const { copyAssets } = require("./scripts/assets.ts", import.meta.url);
const { writeNotices } = require("./scripts/notices.ts", import.meta.url);

/** Each line becomes dist/NAME.js, a bundle for Node. */
const NODE_ENTRIES = {
  extension: "src/extension.ts",
  "hook-library": "src/core/hooks/with-library.ts",
  "index-worker": "src/core/routing/index-worker.ts",
  "semantic-worker": "src/core/semantic/worker.ts",
  "semantic-builder": "src/core/semantic/builder.ts",
};

/** The programs that the `skilldeck` command chooses among (see src/cli/launch.ts). Each becomes dist/cli-NAME.js. */
const COMMAND_ENTRIES = {
  main: "src/main.ts",
  hook: "src/cli/hook.ts",
};

const watching = argv.includes("--watch");
const shared = { bundle: true, outdir: "dist", minify: !watching, sourcemap: watching };

const forNode = {
  ...shared,
  platform: "node",
  target: "node20.19",
  external: ["vscode"],
  // jsonc-parser's `main` is a UMD file whose requires esbuild cannot follow.
  mainFields: ["module", "main"],
  define: { "import.meta.url": "moduleUrl" },
};
const MODULE_URL = 'const moduleUrl = require("node:url").pathToFileURL(__filename).href;';

/** Turns `import()` of one of Node's own modules into a `require`. A bundle has nothing else left to import. */
const requireBuiltins = {
  name: "require-builtins",
  setup(build) {
    build.onResolve({ filter: /^(?:node:|[a-z_]+(?:\/promises)?$)/ }, ({ path, kind }) =>
      kind === "dynamic-import" && isBuiltin(path) ? { path, namespace: "builtin" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};

/** Escapes what esbuild leaves unescaped in regular expressions. ASCII needs no decoding, and half the memory. */
const asciiOnly = {
  name: "ascii-only",
  setup(build) {
    const escape = (text) =>
      /^\\[ -~]/.test(text) ? text : `\\u${text.at(-1).charCodeAt(0).toString(16).padStart(4, "0")}`;
    build.onEnd(({ metafile }) => {
      for (const file of Object.keys(metafile?.outputs ?? {}))
        writeFileSync(file, readFileSync(file, "utf8").replace(/\\\\|\\?[\x80-\uffff]/g, escape));
    });
  },
};

const builds = [
  { ...forNode, entryPoints: NODE_ENTRIES, banner: { js: MODULE_URL } },
  {
    ...forNode,
    entryPoints: COMMAND_ENTRIES,
    entryNames: "cli-[name]",
    // The launcher runs each of these as a script, which has neither a module's variables nor `import()`.
    banner: { js: `(function (exports, require, module, __filename, __dirname) { ${MODULE_URL}` },
    footer: { js: "})" },
    plugins: watching ? [requireBuiltins] : [requireBuiltins, asciiOnly],
    // A tagged template can see its own source text, which `asciiOnly` would change.
    supported: { "template-literal": false },
  },
  {
    ...forNode,
    entryPoints: { cli: "src/cli/launch.ts" },
    define: { PROGRAMS: JSON.stringify(Object.keys(COMMAND_ENTRIES)) },
  },
  {
    ...shared,
    entryPoints: { webview: "webview/main.tsx" },
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    loader: { ".ttf": "file" },
  },
];

copyAssets();
if (watching) {
  for (const build of builds) await (await esbuild.context({ ...build, logLevel: "info" })).watch();
} else {
  const results = await Promise.all(builds.map((build) => esbuild.build({ ...build, metafile: true })));
  writeNotices(results.map(({ metafile }) => metafile));
}
