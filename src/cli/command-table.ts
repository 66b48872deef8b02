import type { Command } from "./command";

/** Each first word, under its heading in the help, with the files in `commands/` that define it. */
export const COMMAND_GROUPS: Record<string, Record<string, string[]>> = {
  Skills: {
    list: ["skills"],
    show: ["skills"],
    enable: ["switches"],
    disable: ["switches"],
    new: ["manage"],
    remove: ["manage"],
    restore: ["manage"],
    init: ["manage"],
    scan: ["skills"],
    validate: ["validate"],
    add: ["add"],
    update: ["add"],
    doctor: ["doctor"],
  },
  Requests: { route: ["route"], compose: ["compose"], plan: ["compose"], sets: ["sets"], semantic: ["semantic"] },
  Scripts: { tools: ["tools", "tools-audit", "tools-ledger", "tools-docs"], trust: ["trust"] },
  Clients: {
    why: ["clients"],
    budget: ["clients"],
    mcp: ["mcp", "mcp-registration"],
    install: ["own-skill"],
    refresh: ["own-skill"],
    uninstall: ["own-skill"],
    history: ["usage"],
    trace: ["usage"],
  },
  Models: { llm: ["llm"], agents: ["agents"] },
  Tests: { evals: ["evals"], pack: ["pack"] },
  Reports: {
    export: ["reports"],
    refs: ["reports"],
    wikis: ["reports"],
    graph: ["reports"],
    link: ["reports"],
    sync: ["sync"],
    migrate: ["migrate"],
  },
};

const FILES = new Map(Object.values(COMMAND_GROUPS).flatMap((group) => Object.entries(group)));

export const FIRST_WORDS = [...FILES.keys()];

/** Only the code of the command that was typed is loaded, which keeps start-up short. */
export async function loadCommands(words: readonly string[]): Promise<Command[]> {
  const commands: Command[] = [];
  for (const word of words) {
    for (const file of FILES.get(word) ?? []) {
      const module = await load(file);
      commands.push(...module.filter(({ name }) => name.split(" ")[0] === word));
    }
  }
  return commands;
}

async function load(file: string): Promise<Command[]> {
  try {
    return ((await import(`./commands/${file}.ts`)) as { commands: Command[] }).commands;
  } catch (error) {
    if (/Module not found in bundle|Cannot find module/.test(String(error))) return [];
    throw error;
  }
}
