import { statSync, utimesSync } from "node:fs";
import { quietly } from "../system/errors";
import type { Host } from "../system/host";
import type { Moment } from "./dialects/dialect";
import { scratchFile, writeScratch } from "./scratch";

/**
 * Notes that a client has really called a hook, which is the only proof that its registration works. The note is a
 * file's modification time, because setting that is much quicker than writing the file.
 */
export function noteFiring(host: Host, clientId: string, moment: Moment): void {
  const file = fileOf(host, clientId, moment);
  if (!lastFiring(host, clientId, moment)) writeScratch(file, { clientId, moment });
  quietly(() => utimesSync(file, host.now(), host.now()));
}

/** An ISO time. */
export function lastFiring(host: Host, clientId: string, moment: Moment): string | undefined {
  return quietly(() => statSync(fileOf(host, clientId, moment), { throwIfNoEntry: false }))?.mtime.toISOString();
}

function fileOf(host: Host, clientId: string, moment: Moment): string {
  return scratchFile(host, "fired", `${clientId}\n${moment}`);
}
