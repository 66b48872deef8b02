import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { formatNumber } from "../../src/core/system/text";
import { readPool, readRows, resize } from "../support/data";
import { printTable } from "../support/report";
import { checkout, unpack } from "../support/workspace";

const [SKILLS, REQUESTS, EDIT_EVERY, SAMPLE_EVERY] = [1000, 5000, 10, 1000];

/** The resident memory of the MCP server while it answers requests and its skills are edited. It needs `ps`. */
export async function run(dataFolder: string): Promise<void> {
  const [skills, rows] = [resize(readPool(dataFolder), SKILLS), readRows(dataFolder)];
  const { folder, skillsFolder, host } = unpack(skills);
  const server = new StdioClientTransport({
    command: process.execPath,
    args: [join(checkout, "dist", "cli.js"), "mcp"],
    cwd: folder,
    env: host.env as Record<string, string>,
  });
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(server);
  const samples = [["Requests", "MiB"]];
  for (let sent = 1; sent <= REQUESTS; sent++) {
    if (sent % EDIT_EVERY === 0) {
      const { name, text } = skills[(sent / EDIT_EVERY) % SKILLS]!;
      writeFileSync(join(skillsFolder, name, "SKILL.md"), `${text}\n## Notes\n\nedit${sent}\n`);
    }
    const request = `${rows[sent % rows.length]!.query} ticket${sent}`;
    await client.callTool({ name: sent % 2 ? "compose" : "use_skill", arguments: { request } });
    if (sent % SAMPLE_EVERY !== 0) continue;
    const kibibytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(server.pid)]));
    samples.push([formatNumber(sent), (kibibytes / 1024).toFixed(0)]);
  }
  await client.close();
  printTable(`The MCP server over ${formatNumber(SKILLS)} skills, with an edit every ${EDIT_EVERY} requests`, samples);
}
