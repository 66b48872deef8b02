import * as z from "zod";
import { messageOf } from "../system/errors";
import { InvalidFileError, isMap, parseJsonFile } from "../system/json";
import { describeIssue, problemOf } from "../system/schema-problems";

const declarationSchema = z.object({
  description: z.string().trim().optional(),
  argsSchema: z.record(z.string(), z.unknown()).optional(),
  timeoutMs: z.coerce.number().positive().optional(),
});

export type Declaration = z.output<typeof declarationSchema> & { problem?: string };

export interface Declarations {
  /** By tool name, or by path within the skill. */
  entries: Map<string, Declaration>;
  /** Why the block as a whole could not be read. */
  problem?: string;
}

/** Reads a header's `tools:` block. Other clients use that key for a list of their own tools, which is passed over. */
export function readDeclarations(header: Record<string, unknown>): Declarations {
  const declarations: Declarations = { entries: new Map() };
  for (const block of [isMap(header.metadata) ? header.metadata.tools : undefined, header.tools]) {
    try {
      const isJson = typeof block === "string" && block.trimStart().startsWith("{");
      const map = isJson ? parseJsonFile("tools", block, z.unknown()) : block;
      for (const [key, entry] of Object.entries(isMap(map) ? map : {})) {
        declarations.entries.set(key.replaceAll("\\", "/").replace(/^\.\//, ""), readEntry(entry));
      }
    } catch (error) {
      const reason = error instanceof InvalidFileError ? `line ${error.line}: ${error.reason}` : messageOf(error);
      declarations.problem = `The header's "tools" block cannot be read (${reason})`;
    }
  }
  return declarations;
}

function readEntry(entry: unknown): Declaration {
  const declared = typeof entry === "string" ? { description: entry } : (entry ?? {});
  const parsed = declarationSchema.safeParse(declared, { error: problemOf });
  return parsed.data ?? { problem: `Its declaration is wrong: ${describeIssue(parsed.error.issues[0]!)}` };
}
