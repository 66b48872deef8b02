#!/usr/bin/env node
// Compiling the command's two megabytes of code takes longer than routing among 10,000 skills. The build saves V8's
// compiled form, and this starts from it where it was made for the same engine.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

const program = join(__dirname, "cli-main.js");

export const cacheFile = join(__dirname, `cli-${process.platform}-${process.arch}-${process.versions.v8}.cache`);

export const script = new Script(readFileSync(program, "utf8"), {
  filename: program,
  cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
});

script.runInThisContext()(exports, require, module, program, __dirname);
