// The scripts that a shell command starts are worked out before it runs, and kept until it ends. By then the shell may
// be in another folder, and the skill may have changed.
import type { Host } from "../system/host";
import type { HookEvent } from "./event";
import type { Judgement } from "./guard/judge";
import { readScratch, removeScratch, scratchFile, writeScratch } from "./scratch";

export interface PendingCall extends Pick<Judgement, "scripts" | "loads"> {
  /** In epoch milliseconds. Absent if the user was asked, since the time for the answer is no part of the run. */
  started?: number;
}

export function savePendingCall(host: Host, event: HookEvent, command: string, call: PendingCall): void {
  writeScratch(fileOf(host, event, command), call);
}

export function hasPendingCall(host: Host, event: HookEvent, command: string): boolean {
  return readScratch(fileOf(host, event, command)) !== undefined;
}

export function takePendingCall(host: Host, event: HookEvent, command: string): PendingCall | undefined {
  const file = fileOf(host, event, command);
  const call = readScratch<PendingCall>(file);
  removeScratch(file);
  return call;
}

/** Most clients give a call no id, so the command stands for it. Its length and its start are enough. */
function fileOf(host: Host, { dialect, conversation }: HookEvent, command: string): string {
  return scratchFile(host, "calls", [dialect.id, conversation, command.length, command.slice(0, 2000)].join("\n"));
}
