/** Pages through a script's long output. The rest is kept in memory, so that the script need not run again. */
import { randomUUID } from "node:crypto";
import * as z from "zod";
import { endOfPiece, nextPageCall, PAGE_LENGTH, pageOf } from "../core/compose/pages";
import type { Workspace } from "../core/project/workspace";
import { UserError } from "../core/system/errors";
import { count } from "../core/system/text";
import { offset } from "../operations/requests/load";
import { defineTool } from "./tool";

const MAX_KEPT_STREAMS = 20;
/** The room for the sentences that say how to get the rest. */
const MORE_ROOM = 600;

const kept = new WeakMap<Workspace, Map<string, string>>();

export const readScriptOutputTool = defineTool({
  name: "read_script_output",
  title: "Read a Script's Output",
  description: "Get the next page of a long output from skill_tools_run, without running the script again.",
  input: z.object({ id: z.string().describe("The id that skill_tools_run gave in `more`."), offset }),
  readOnly: true,
  async run(workspace, { id, offset = 0 }) {
    const text = kept.get(workspace)?.get(id);
    if (text === undefined) {
      const reason = `Only the last ${MAX_KEPT_STREAMS} long outputs are kept, and none after a restart.`;
      throw new UserError("unknown-output", `There is no output with that id. ${reason}`);
    }
    return pageOf(text, offset, "read_script_output", { id });
  },
});

/** A run's result as JSON. A long one stays valid JSON, with the start of each stream and how to get the rest. */
export function pagedResult(workspace: Workspace, result: { stdout: string; stderr: string }): string {
  const json = JSON.stringify(result);
  if (json.length <= PAGE_LENGTH) return json;
  const { stdout, stderr } = result;
  const room = Math.max(0, PAGE_LENGTH - MORE_ROOM - JSON.stringify({ ...result, stdout: "", stderr: "" }).length);
  // Errors get a third of the room, and whatever the output does not need.
  const shownErrors = startOf(stderr, Math.max(room / 3, room - JSON.stringify(stdout).length));
  const shown = { stdout: startOf(stdout, room - JSON.stringify(shownErrors).length), stderr: shownErrors };
  const more = Object.entries({ stdout, stderr }).flatMap(([stream, text]) => {
    const end = shown[stream as keyof typeof shown].length;
    if (end === text.length) return [];
    const call = nextPageCall("read_script_output", { id: keep(workspace, text) }, end);
    return `${stream} has ${count(text.length - end, "more character")}. ${call}`;
  });
  return more.length === 0 ? json : JSON.stringify({ ...result, ...shown, truncated: true, more });
}

/** The start of `text` that takes at most `room` characters as JSON, where one character can take six. */
function startOf(text: string, room: number): string {
  let length = Math.max(0, Math.floor(room));
  for (;;) {
    const start = text.slice(0, endOfPiece(text, 0, length));
    const size = JSON.stringify(start).length;
    if (size <= room || !start) return start;
    length = Math.max(0, Math.floor((start.length * room) / size));
  }
}

function keep(workspace: Workspace, text: string): string {
  const streams = kept.get(workspace) ?? new Map<string, string>();
  const id = randomUUID().slice(0, 8);
  kept.set(workspace, new Map([...streams.set(id, text)].slice(-MAX_KEPT_STREAMS)));
  return id;
}
