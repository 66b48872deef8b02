import { join } from "node:path";
import { toolsFor } from "../../compose/material";
import { skillElement, toolLine } from "../../compose/render";
import { runTool } from "../../gateway/run";
import type { LoopTool } from "../../model/tool-loop";
import type { Library } from "../../project/library";
import type { Project } from "../../project/project";
import { bundledFiles, locateFile, readBundledText } from "../../skills/files";
import { openSkill } from "../../skills/read";
import type { Skill } from "../../skills/skill";
import type { Caller } from "../../system/caller";
import { hasCode } from "../../system/errors";
import { isInside } from "../../system/paths";
import { maskMachine } from "../../system/redact";
import { paragraphs } from "../../system/text";
import { loopTool, SKILL_TOOLS } from "./tools";

const MAX_NAMED_FILES = 100;

/** What the model under test gets of a skill: everything but its tests, which hold the answers. */
export class SkillAccess {
  /** The scripts that were refused for want of an approval. */
  readonly unapproved = new Set<string>();
  private scripts: Promise<unknown> = Promise.resolve();

  /** `shown` gives the text and files, and may be a snapshot. Scripts are always those of `skill`, as approved. */
  constructor(
    private readonly project: Project,
    private readonly library: Library,
    private readonly caller: Caller,
    private readonly skill: Skill,
    readonly shown: Skill = skill,
  ) {}

  async instructions(): Promise<string> {
    const paths = bundledFiles(this.shown).filter(({ path }) => !this.isTest(join(this.shown.realPath, path)));
    const files = paths.slice(0, MAX_NAMED_FILES).map(({ path }) => `- ${path}`);
    const tools = (await toolsFor(this.project, this.library, this.skill)).map(toolLine);
    const element = skillElement(this.skill.name, [
      openSkill(this.shown).body.trim(),
      files.length > 0 ? ["Files, read with read_skill_file:", ...files].join("\n") : "",
      tools.length > 0 ? ["Tools, run with skill_tools_run:", ...tools].join("\n") : "",
    ]);
    return maskMachine(element, this.project.privateValues());
  }

  /** Scripts start in `scratch`. */
  tools(scratch: string): LoopTool[] {
    return [
      loopTool("read_skill_file", SKILL_TOOLS.read_skill_file, ({ path }) => {
        if (this.isTest(locateFile(this.shown, path))) throw new Error("The skill's tests are not available.");
        return maskMachine(readBundledText(this.shown, path), this.project.privateValues());
      }),
      loopTool("skill_tools_run", SKILL_TOOLS.skill_tools_run, ({ name, args, json_args: jsonArgs }) => {
        // One at a time, so that ten runs do not put one question to the person ten times.
        const result = this.scripts.then(() => this.run(name, { args, jsonArgs }, scratch));
        this.scripts = result.catch(() => undefined);
        return result;
      }),
    ];
  }

  private async run(
    name: string,
    given: { args?: string | string[]; jsonArgs?: object },
    folder: string,
  ): Promise<string> {
    const caller = this.unapproved.has(name) ? { ...this.caller, confirm: undefined } : this.caller;
    const request = { name, ...given, pickedBy: "model" as const, via: "evals" as const, skill: this.skill, folder };
    const result = await runTool(this.project, request, caller).catch((error: unknown) => {
      if (hasCode(error, "not-approved", "approval-changed")) this.unapproved.add(name);
      throw error;
    });
    const text = paragraphs([`Exit status ${result.status}.`, result.stdout, result.stderr, ...result.notes]);
    const masked = maskMachine(text.replaceAll(folder, "."), this.project.privateValues());
    if (!result.ok) throw new Error(masked);
    return masked;
  }

  private isTest(file: string): boolean {
    return ["evals", "evals.json"].some((name) => isInside(join(this.shown.realPath, name), file));
  }
}
