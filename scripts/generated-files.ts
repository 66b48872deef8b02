import { join } from "node:path";
import { compileFunction } from "node:vm";
import { buildSync } from "esbuild";
import * as z from "zod";
import manifest from "../package.json";
import { settingsSchema } from "../src/core/config/schema";
import { evalsFileSchema, triggersFileSchema } from "../src/core/evals/suite/schemas";
import { inputSchemaOf } from "../src/model-tools/tool";
import { CHAT_TOOLS } from "../src/model-tools/offered";
import type { PaletteCommand } from "../src/vscode/commands/command";
import { referencePage } from "./reference-page";

/** Every file that follows from the definitions in `src`, by path. A test fails when one is out of date. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const contributes = { ...manifest.contributes, ...commandsAndMenus(), languageModelTools: chatTools() };
  return {
    "package.json": asJson({ ...manifest, contributes }),
    "docs/reference.md": await referencePage(contributes.commands),
    "schemas/skilldeck.schema.json": schemaFile(settingsSchema),
    "schemas/evals.schema.json": schemaFile(evalsFileSchema),
    "schemas/triggers.schema.json": schemaFile(triggersFileSchema),
  };
}

function commandsAndMenus(): { commands: { command: string; title: string }[]; menus: Record<string, object[]> } {
  const menus: Record<string, object[]> = { commandPalette: [] };
  const commands = paletteCommands().map(({ id, title, icon, needsTrust, hidden, menu }) => {
    const command = `skilldeck.${id}`;
    if (menu) (menus[menu.id] ??= []).push({ command, when: menu.when, group: menu.group });
    if (hidden) menus.commandPalette!.push({ command, when: "false" });
    const enablement = `config.skilldeck.enabled${needsTrust ? " && isWorkspaceTrusted" : ""}`;
    return hidden ? { command, title, icon } : { command, title, category: "Skilldeck", icon, enablement };
  });
  return { commands, menus };
}

/** The tables import `vscode`, which exists only inside an editor, so they are loaded with an empty module for it. */
function paletteCommands(): PaletteCommand[] {
  const entryPoints = [join(__dirname, "../src/vscode/commands/all.ts")];
  const { outputFiles } = buildSync({
    entryPoints,
    bundle: true,
    platform: "node",
    external: ["vscode"],
    write: false,
  });
  const loaded = { exports: { COMMANDS: [] } };
  compileFunction(outputFiles[0]!.text, ["module", "require"])(
    loaded,
    (id: string) => process.getBuiltinModule(id) ?? {},
  );
  return loaded.exports.COMMANDS;
}

function chatTools(): object[] {
  return CHAT_TOOLS.map((tool) => ({
    name: tool.name,
    toolReferenceName: tool.name,
    displayName: tool.title,
    userDescription: tool.description.split(". ")[0],
    modelDescription: tool.description,
    icon: "$(library)",
    tags: ["skills"],
    canBeReferencedInPrompt: true,
    when: "config.skilldeck.enabled",
    inputSchema: inputSchemaOf(tool),
  }));
}

function schemaFile(schema: z.ZodType): string {
  return asJson({
    ...z.toJSONSchema(schema, { io: "input", target: "draft-7" }),
    allowComments: true,
    allowTrailingCommas: true,
  });
}

function asJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
