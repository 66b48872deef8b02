import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { talk } from "./agents";
import { claudeCatalog, codexCatalog, loadedSkills } from "./real-clients";

/** The real folders of the user's skills that the client has on, relative to the sandbox. */
export async function observeLoading(sandbox, client, { act }) {
  let skills = await loadedSkills[client](sandbox);
  if (client === "opencode" && act) {
    // Its listing has the denied skills too. What it sends to the model does not.
    const sent = await talk(client, sandbox, "none");
    skills = skills.filter(({ name }) => sent.includes(`<name>${name}</name>`));
  }
  const own = (await sandbox.project().library()).skills;
  const folders = skills.flatMap(({ name, file, description }) => {
    if (client === "claude-code") return claudeFolder(sandbox, name, description);
    return [realpathSync(dirname(file))];
  });
  return [...new Set(folders)]
    .filter((folder) => own.some(({ realPath }) => realPath === folder))
    .map((folder) => relative(sandbox.root, folder))
    .sort();
}

/** Claude Code names no folder. Where two could be meant, each one's description tells its place. */
function claudeFolder(sandbox, name, description) {
  const folders = ["~/.claude", ".claude"]
    .map((base) => join(sandbox.path(base), "skills", name))
    .filter((folder) => existsSync(folder));
  const meant =
    folders.find((folder) => readFileSync(join(folder, "SKILL.md"), "utf8").includes(description)) ?? folders[0];
  return meant ? [realpathSync(meant)] : [];
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** The size of the real catalog in the client's own unit, and how many of the user's skills lose something in it. */
export async function observeCatalog(sandbox, client) {
  if (client === "copilot") {
    const [catalog] = /<available_skills>[^]*<\/available_skills>/.exec(await talk(client, sandbox, "none"));
    const entries = catalog.match(/<skill>[^]*?<\/skill>\n/g).filter((entry) => !entry.includes(">builtin<"));
    const bare = /invoke by name\): (.*)/.exec(catalog)?.[1].match(/skill-\d+/g) ?? [];
    return { size: sum(entries.map(({ length }) => length)), cut: bare.length };
  }
  if (client === "claude-code") {
    const { content } = await claudeCatalog(sandbox);
    const settings = sandbox.path(".claude/settings.local.json");
    const { skillOverrides = {} } = existsSync(settings) ? JSON.parse(readFileSync(settings, "utf8")) : {};
    const bare = content.match(/(?<=^- )skill-\d+$/gm) ?? [];
    return {
      size: content.replace(/\p{Script=Han}/gu, "--").length,
      cut: bare.filter((name) => skillOverrides[name] !== "name-only").length,
    };
  }
  const [introduction, catalog] = (await codexCatalog(sandbox)).split("### Available skills\n");
  const lines = catalog.match(/^- .*\n/gm);
  const on = new Set((await loadedSkills.codex(sandbox)).map(({ name }) => name));
  const generated = (await sandbox.project().library()).skills.filter(
    ({ name }) => /^skill-\d+$/.test(name) && on.has(name),
  );
  const sendsDescriptions = introduction.includes("description");
  const isWhole = ({ name, description }) =>
    catalog.includes(`- ${name}: ${sendsDescriptions ? `${description} ` : ""}(file`);
  return {
    size: sum(lines.map((line) => Math.ceil(Buffer.byteLength(line) / 4))),
    cut: generated.filter((skill) => !isWhole(skill)).length,
  };
}
