import * as z from "zod";
import manifest from "../package.json";
import { settingsSchema } from "../src/core/config/schema";
import { evalsFileSchema, triggersFileSchema } from "../src/core/evals/suite/schemas";
import { inputSchemaOf } from "../src/operations/model-tool";
import { CHAT_TOOLS } from "../src/operations/model-tools";
import { referencePage } from "./reference-page";

/** Every file that follows from the definitions in `src`, by path. A test fails when one is out of date. */
export async function generatedFiles(): Promise<Record<string, string>> {
  return {
    "package.json": asJson({ ...manifest, contributes: { ...manifest.contributes, languageModelTools: chatTools() } }),
    "docs/reference.md": await referencePage(),
    "schemas/skilldeck.schema.json": schemaFile(settingsSchema),
    "schemas/evals.schema.json": schemaFile(evalsFileSchema),
    "schemas/triggers.schema.json": schemaFile(triggersFileSchema),
  };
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
