// The scripts that a shell command starts are worked out before it runs, and kept until it ends. By then the shell may
// be in another folder, and the skill may have changed.
import type { Host } from "../system/host";
import type { HookEvent } from "./event";
import type { Judgement } from "./guard/judge";
import { readScratch, removeScratch, scratchFile, writeScratch } from "./scratch";

/** A client sends no event for a command that the user declines, so a note of a run also expires. */
const ANNOUNCED_RUN_MS = 10 * 60_000;

export interface PendingCall extends Pick<Judgement, "scripts" | "loads"> {
  /** In epoch milliseconds. Absent if the user was asked, since the time for the answer is no part of the run. */
  started?: number;
}

interface Announcement {
  client: string;
  time: number;
}

export function savePendingCall(host: Host, event: HookEvent, command: string, call: PendingCall): void {
  writeScratch(fileOf(host, event, command), call);
  const announcement: Announcement = { client: event.dialect.id, time: host.now().getTime() };
  for (const announced of announcementFiles(host, call)) writeScratch(announced, announcement);
}

export function hasPendingCall(host: Host, event: HookEvent, command: string): boolean {
  return readScratch(fileOf(host, event, command)) !== undefined;
}

export function takePendingCall(host: Host, event: HookEvent, command: string): PendingCall | undefined {
  const file = fileOf(host, event, command);
  const call = readScratch<PendingCall>(file);
  for (const done of [file, ...(call ? announcementFiles(host, call) : [])]) removeScratch(done);
  return call;
}

/** The client whose agent is starting this tool with `skilldeck tools run`, which cannot tell that by itself. */
export function clientStarting(host: Host, toolName: string): string | undefined {
  const announced = readScratch<Announcement>(scratchFile(host, "calls", toolName));
  return announced && Math.abs(host.now().getTime() - announced.time) < ANNOUNCED_RUN_MS ? announced.client : undefined;
}

function announcementFiles(host: Host, { scripts }: PendingCall): string[] {
  return scripts.flatMap(({ name, throughGateway }) => (throughGateway ? scratchFile(host, "calls", name) : []));
}

/** Most clients give a call no id, so the command stands for it. Its length and its start are enough. */
function fileOf(host: Host, { dialect, conversation }: HookEvent, command: string): string {
  return scratchFile(host, "calls", [dialect.id, conversation, command.length, command.slice(0, 2000)].join("\n"));
}
