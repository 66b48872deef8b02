/** An unknown key is ignored, so that a newer release's config still opens. A mistyped `deny` must not pass in silence. */
import { closest, distance } from "fastest-levenshtein";
import { type Node, parseTree } from "jsonc-parser";
import * as z from "zod";
import { lineAt } from "../system/text";
import { settingsSchema } from "./schema";

/** parasite-skill's own keys, which its users' files may have. */
const FOREIGN_KEYS = ["env", "parasite"];
const MAX_TYPOS = 20;

/** The unknown keys that are close to a known one, or that belong one level further in. */
export function likelyTypos(text: string): { line: number; message: string }[] {
  return typosIn(parseTree(text), settingsSchema)
    .slice(0, MAX_TYPOS)
    .map(({ offset, message }) => ({
      line: lineAt(text, offset),
      message,
    }));
}

function typosIn(node: Node | undefined, schema: z.ZodType): { offset: number; message: string }[] {
  const shape = shapeOf(schema);
  if (!shape || node?.type !== "object") return [];
  return node.children!.flatMap(({ offset, children = [] }) => {
    const key = String(children[0]?.value);
    if (Object.hasOwn(shape, key)) return typosIn(children[1], shape[key]!);
    const advice = !FOREIGN_KEYS.includes(key) && !key.startsWith("_") && adviceOn(key, shape);
    return advice ? { offset, message: `"${key}" is not a setting here, so it is ignored. ${advice}` } : [];
  });
}

function adviceOn(key: string, shape: Record<string, z.ZodType>): string | undefined {
  const parent = Object.keys(shape).find((name) => Object.hasOwn(shapeOf(shape[name]!) ?? {}, key));
  if (parent) return `It belongs inside "${parent}".`;
  const meant = closest(key, Object.keys(shape));
  return distance(key, meant) <= (key.length > 4 ? 2 : 1) ? `Did you mean "${meant}"?` : undefined;
}

function shapeOf(schema: z.ZodType): Record<string, z.ZodType> | undefined {
  if (schema instanceof z.ZodOptional) return shapeOf(schema.unwrap() as z.ZodType);
  return schema instanceof z.ZodObject ? schema.shape : undefined;
}
