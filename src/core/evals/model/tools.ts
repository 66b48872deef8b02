import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import * as z from "zod";
import type { LoopTool } from "../../model/tool-loop";
import { MAX_FILE_BYTES } from "../../skills/files";
import { readTextIfPresent, writeAtomically } from "../../system/disk";
import { describeIssue, problemOf } from "../../system/schema-problems";
import { isInside, realPath } from "../../system/paths";
import { shorten } from "../../system/text";
import { filesIn } from "../files";

const MAX_RESULT_LENGTH = 60_000;

const path = z.string().describe("Relative to the working folder.");

/** How a model reaches skills. The names and arguments are those that it has in a real chat. */
export const SKILL_TOOLS = {
  use_skill: {
    description: "Load a skill's instructions.",
    input: z.object({ name: z.string().describe("The skill's name.") }),
  },
  read_skill_file: {
    description: "Read one of a skill's files.",
    input: z.object({ name: z.string().describe("The skill's name."), path: z.string() }),
  },
  skill_tools_run: {
    description: "Run one of the skill's scripts in the working folder. Its instructions name the tools.",
    input: z.object({
      name: z.string().describe("The tool's name, as <skill>__<script>."),
      args: z.union([z.string(), z.array(z.string())]).optional(),
      json_args: z.looseObject({}).optional().describe("Named arguments, for a tool that has an argsSchema."),
    }),
  },
};

export function loopTool<Input extends z.ZodObject>(
  name: string,
  { description, input }: { description: string; input: Input },
  run: (input: z.output<Input>) => string | Promise<string>,
): LoopTool {
  const { $schema, ...parameters } = z.toJSONSchema(input, { io: "input", target: "draft-7" });
  return {
    name,
    description,
    parameters,
    async call(given) {
      const parsed = input.safeParse(given, { error: problemOf });
      if (!parsed.success) throw new Error(parsed.error.issues.map(describeIssue).join(" "));
      return { text: shorten(await run(parsed.data), MAX_RESULT_LENGTH) };
    },
  };
}

/** File tools that cannot leave `folder`, a real path: not by `..`, an absolute path or a link that a script made. */
export function fileTools(folder: string): LoopTool[] {
  const locate = (typed: string): string => {
    const spelled = typed.replaceAll("\\", "/");
    const file = realPath(join(folder, spelled));
    if (/^(?:[/~]|[A-Za-z]:)/.test(spelled) || !isInside(folder, file) || !relative(folder, file)) {
      throw new Error("Give the path of a file inside the working folder, relative to it.");
    }
    return file;
  };
  const read = (typed: string): string => {
    const file = locate(typed);
    if (!existsSync(file)) throw new Error(`There is no file ${typed}. list_files names them all.`);
    const text = readTextIfPresent(file, MAX_FILE_BYTES) ?? "";
    if (text.includes("\0")) throw new Error(`${typed} is not a text file.`);
    return text;
  };
  const write = async (typed: string, content: string): Promise<string> => {
    await writeAtomically(locate(typed), content, { fsync: false });
    return `Wrote ${typed}.`;
  };
  const list = (): string =>
    filesIn(folder)
      .map((file) => file.path)
      .join("\n") || "The folder is empty.";
  return [
    loopTool("list_files", { description: "List the files in the working folder.", input: z.object({}) }, list),
    loopTool("read_file", { description: "Read a text file.", input: z.object({ path }) }, (input) => read(input.path)),
    loopTool(
      "write_file",
      { description: "Create or replace a text file.", input: z.object({ path, content: z.string() }) },
      (input) => write(input.path, input.content),
    ),
    loopTool(
      "edit_file",
      {
        description: "Replace a passage that occurs once in a text file.",
        input: z.object({ path, old_text: z.string().min(1), new_text: z.string() }),
      },
      (input) => {
        const parts = read(input.path).split(input.old_text);
        if (parts.length !== 2) throw new Error(`old_text occurs ${parts.length - 1} times, and must occur once.`);
        return write(input.path, parts.join(input.new_text));
      },
    ),
  ];
}
