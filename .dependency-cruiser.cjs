// The layers of docs/architecture.md. Unlike ESLint, this also sees `import()` and imports of types.

/** The core's folders, from the bottom up. A folder may import those in earlier rows only. */
const CORE_LAYERS = [
  ["system"],
  ["config", "known-clients", "model"],
  ["skills"],
  ["examples"],
  ["routing"],
  ["semantic"],
  ["project"],
  ["settings", "ledger", "semantic-setup"],
  ["tools", "usage"],
  ["audit", "clients"],
  ["gateway", "compose", "lint", "sync"],
  ["agents", "install", "reports", "hooks"],
  ["evals", "browse"],
  ["migrate"],
];

/** The rest of `src`, in the same way. */
const LAYERS = [["core"], ["operations"], ["model-tools"], ["protocol"], ["mcp", "engine"], ["cli", "vscode"]];

function layerRules(base, layers) {
  const rules = layers.flatMap((row, level) =>
    row.map((folder) => ({
      name: `layer-of-${folder}`,
      from: { path: `^${base}/${folder}/` },
      to: { path: `^${base}/`, pathNot: `^${base}/(${[folder, ...layers.slice(0, level).flat()].join("|")})/` },
    })),
  );
  const unlisted = { path: `^${base}/[^/]+/`, pathNot: `^${base}/(${layers.flat().join("|")})/` };
  return [...rules, { name: "folder-without-a-layer", from: unlisted, to: {} }];
}

module.exports = {
  forbidden: [
    { name: "no-cycle", from: {}, to: { circular: true } },
    ...layerRules("src", LAYERS),
    ...layerRules("src/core", CORE_LAYERS),
    {
      name: "reading-never-runs-anything",
      from: { path: "^src/core/(skills|routing|compose|audit|reports)/" },
      to: { path: "^src/core/(gateway|model|agents)/|^(node:)?child_process$" },
    },
    {
      name: "only-the-extension-uses-the-editor",
      from: { pathNot: "^src/(vscode/|extension\\.ts)" },
      to: { path: "^vscode$|@types/vscode" },
    },
    {
      name: "the-core-runs-in-the-engine",
      from: { path: "^src/(vscode/|extension\\.ts|engine/(client|connection|refresh)\\.ts)" },
      to: {
        path: "^src/",
        pathNot: [
          "^src/vscode/",
          "^src/engine/(client|connection|refresh)\\.ts",
          "^src/core/system/(caller|errors|host|markdown|paths|text)\\.ts",
          "^src/(core/skills/(spec|templates)|core/model/endpoint|model-tools/parts)\\.ts",
        ],
        dependencyTypesNot: ["type-only"],
      },
    },
    {
      name: "the-page-knows-only-the-protocol",
      from: { path: "^webview/" },
      to: { path: "^src/", pathNot: "^src/protocol/" },
    },
    { name: "the-page-has-no-node", from: { path: "^webview/" }, to: { dependencyTypes: ["core"] } },
    {
      name: "only-controls-use-the-toolkit",
      from: { pathNot: "^webview/controls/" },
      to: { path: "webview-ui-toolkit" },
    },
  ].map((rule) => ({ ...rule, severity: "error" })),
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
