#!/usr/bin/env node
// Lists the links in Markdown files that lead nowhere.
const { existsSync, readFileSync } = require("node:fs");
const { dirname, resolve } = require("node:path");

const words = process.argv.slice(2);

async function works(target, file) {
  if (!/^\w+:/.test(target)) return existsSync(resolve(dirname(file), decodeURI(target)));
  if (!words.includes("--web") || !target.startsWith("http")) return true;
  const response = await fetch(target, { method: "HEAD" }).catch(() => undefined);
  return response?.ok;
}

async function main() {
  let broken = 0;
  for (const file of words.filter((word) => word !== "--web")) {
    for (const [, target] of readFileSync(file, "utf8").matchAll(/\]\(([^)#\s]+)/g)) {
      if (await works(target, file)) continue;
      console.log(`${file}: ${target}`);
      broken += 1;
    }
  }
  console.log(`${broken} broken`);
  process.exitCode = broken > 0 ? 1 : 0;
}

main();
