#!/usr/bin/env node
/**
 * The `skilldeck` command, dist/cli.js. It chooses a program and starts it from V8's code cache. Every run pays for
 * what this file imports, so it imports almost nothing.
 *
 * To give a command a light program of its own, add `WORD: "src/…/main.ts"` to COMMAND_ENTRIES in esbuild.mjs. When
 * WORD is the first argument, that program runs in place of src/main.ts, with its own code cache, and reads
 * `process.argv` itself. The general parser is not loaded, except to answer `WORD --help`.
 */
import { join } from "node:path";
import { VERSION } from "../core/system/host";
import { runWithCodeCache } from "./code-cache";

/** The keys of COMMAND_ENTRIES, which the build fills in. */
declare const PROGRAMS: string[];

const argv = process.argv.slice(2);
const has = (...flags: string[]): boolean => flags.some((flag) => argv.includes(flag));

if (argv.length === 1 && has("--version", "-v")) {
  console.log(VERSION);
} else {
  const word = /^[a-z]{1,20}$/.test(argv[0] ?? "") ? argv[0]! : "main";
  const asksHelp = has("--help", "-h", "--version", "-v");
  runWithCodeCache(join(__dirname, `cli-${PROGRAMS.includes(word) && !asksHelp ? word : "main"}.js`), {
    name: word,
    // Help runs too little of a command's code to stand for it, and a preview must write nothing.
    maySave: !asksHelp && !has("--dry-run"),
  });
}
