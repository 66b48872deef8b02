import { existsSync } from "node:fs";
import { constants, setPriority } from "node:os";
import { json } from "node:stream/consumers";
import { lock } from "proper-lockfile";
import { builderLock, type BuildJob } from "./background";
import { Meanings } from "./meanings";

async function build(): Promise<void> {
  const { files, summaries } = (await json(process.stdin)) as BuildJob;
  const options = builderLock(files.modelFolder);
  // Throws if another builder holds it. It is released when the process ends.
  await lock(files.modelFolder, options);
  setPriority(constants.priority.PRIORITY_LOW);
  const meanings = new Meanings(files);
  for (const summary of meanings.unlearned(summaries)) {
    if (!existsSync(options.lockfilePath)) return;
    await meanings.learn(summary);
  }
}

build().catch(() => (process.exitCode = 1));
