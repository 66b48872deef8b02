// What the hooks cost as whole processes, and how often the offer on a prompt is right.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claudeCode } from "../../src/core/hooks/dialects/command-hooks";
import { textOf } from "../../src/core/hooks/dialects/dialect";
import { readEvent } from "../../src/core/hooks/event";
import { respond } from "../../src/core/hooks/respond";
import * as withLibrary from "../../src/core/hooks/with-library";
import { formatNumber } from "../../src/core/system/text";
import { type PoolSkill, readPool, readRows, resize } from "../support/data";
import { percent, printTable, quantile } from "../support/report";
import { checkout, unpack, type Workspace } from "../support/workspace";

const ROUNDS = 21;
const SIZES = [150, 10_000];
const REQUEST = "the checkout page is slow on mobile, find out why and fix it";
const HOOK = [join(checkout, "dist", "cli.js"), "hook", "--client", claudeCode.id];

export async function run(dataFolder: string): Promise<void> {
  const pool = readPool(dataFolder);
  await measureOffers(dataFolder, pool);
  await measureSpeed(pool);
}

async function prepared(skills: PoolSkill[]): Promise<Workspace> {
  const workspace = unpack(skills);
  await withLibrary.prepareOffers({ host: workspace.host, clientId: claudeCode.id, folder: workspace.folder });
  return workspace;
}

function promptEvent({ folder }: Workspace, conversation: string, prompt: string): object {
  return { hook_event_name: "UserPromptSubmit", session_id: conversation, cwd: folder, prompt };
}

async function measureOffers(dataFolder: string, pool: PoolSkill[]): Promise<void> {
  const file = join(dataFolder, "typed-libraries.json");
  const libraries = JSON.parse(readFileSync(file, "utf8")) as Record<string, string[]>;
  const results: { library: string; gold: string[]; isFollowUp: boolean; offered: string[]; bytes: number }[] = [];
  for (const [library, names] of Object.entries(libraries)) {
    const workspace = await prepared(pool.filter(({ name }) => names.includes(name)));
    const offer = async (conversation: string, prompt: string): Promise<string> => {
      const event = readEvent(claudeCode, promptEvent(workspace, conversation, prompt), workspace.host)!;
      return textOf(
        await respond(workspace.host, event, () => withLibrary),
        "json.hookSpecificOutput.additionalContext",
      );
    };
    const rows = readRows(dataFolder, "typed.jsonl").filter((row) => row.library === library);
    for (const [index, { query, gold, tags }] of rows.entries()) {
      // Each request is the second prompt of its own conversation.
      await offer(String(index), "hello");
      const text = await offer(String(index), query);
      const offered = Array.from(text.matchAll(/^- ([^\s:]+)/gm), ([, name]) => name!);
      results.push({ library, gold, isFollowUp: tags.includes("follow-up"), offered, bytes: Buffer.byteLength(text) });
    }
  }
  const rows = [...Object.keys(libraries), "both"].map((library) => {
    const own = results.filter((result) => library === "both" || result.library === library);
    const needing = own.filter(({ gold }) => gold.length > 0);
    const quiet = (isFollowUp: boolean): string => {
      const some = own.filter((result) => result.gold.length === 0 && result.isFollowUp === isFollowUp);
      return `${percent(some, ({ offered }) => offered.length === 0)} of ${some.length}`;
    };
    const right = percent(needing, ({ gold, offered }) => offered.some((name) => gold.includes(name)));
    return [
      library,
      `${right} of ${needing.length}`,
      quiet(true),
      quiet(false),
      Math.max(...own.map(({ bytes }) => bytes)),
    ];
  });
  const head = ["Library", "Has a right skill", "None for a follow-up", "None for other negatives", "Most bytes"];
  printTable("The offer on typed requests, in percent", [head, ...rows]);
}

async function measureSpeed(pool: PoolSkill[]): Promise<void> {
  const rows: string[][] = [];
  for (const size of SIZES) {
    const workspace = await prepared(resize(pool, size));
    const tool_input = { command: "git status --short && npm test 2>&1 | tail -20" };
    const shell = {
      hook_event_name: "PreToolUse",
      session_id: "0",
      cwd: workspace.folder,
      tool_name: "Bash",
      tool_input,
    };
    // In this order, as in a real conversation. The first run of all saves the code cache.
    const events: Record<string, (round: number) => object> = {
      "First prompt": (round) => promptEvent(workspace, String(round), REQUEST),
      "Later prompt": (round) => promptEvent(workspace, String(round), REQUEST),
      "Unrelated shell command": () => shell,
    };
    for (const [name, eventFor] of Object.entries(events)) {
      // The two take turns, so that a busy moment falls on both alike.
      const pairs = Array.from({ length: ROUNDS }, (_, round) => ({
        bare: timeOf(workspace, ["-e", "0"], {}),
        hook: timeOf(workspace, HOOK, eventFor(round), name.endsWith("prompt")),
      }));
      const [bare, hook] = [pairs.map((pair) => pair.bare), pairs.map((pair) => pair.hook)].map((times) =>
        quantile(times, 0.5),
      ) as [number, number];
      rows.push([name, formatNumber(size), bare.toFixed(0), hook.toFixed(0), (hook / bare).toFixed(2)]);
    }
  }
  printTable("A hook as a whole process, median", [["Event", "Skills", "node -e 0, ms", "Hook, ms", "Ratio"], ...rows]);
}

function timeOf({ folder, host }: Workspace, args: string[], event: object, mustAnswer = false): number {
  const started = performance.now();
  const { status, stdout } = spawnSync(process.execPath, args, {
    cwd: folder,
    env: host.env,
    input: JSON.stringify(event),
  });
  const ms = performance.now() - started;
  // A hook hides its failures, and one that gave up would look fast.
  if (status !== 0 || (mustAnswer && stdout.length === 0)) throw new Error("The hook gave no answer.");
  return ms;
}
