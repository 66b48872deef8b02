import type { Command } from "./command";

type Load = () => Promise<{ commands: Command[] }>;

/** Each first word, under its heading in the help, with the modules that define it. */
export const COMMAND_GROUPS: Record<string, Record<string, Load[]>> = {
  Skills: {
    list: [() => import("./commands/skills")],
    show: [() => import("./commands/skills")],
    enable: [() => import("./commands/switches")],
    disable: [() => import("./commands/switches")],
    new: [() => import("./commands/manage")],
    remove: [() => import("./commands/manage")],
    restore: [() => import("./commands/manage")],
    init: [() => import("./commands/manage")],
    scan: [() => import("./commands/skills")],
    validate: [() => import("./commands/validate")],
    search: [() => import("./commands/browse")],
    sources: [() => import("./commands/browse")],
    add: [() => import("./commands/add")],
    update: [() => import("./commands/add")],
    doctor: [() => import("./commands/doctor")],
  },
  Requests: {
    find: [() => import("./commands/find")],
    route: [() => import("./commands/route")],
    compose: [() => import("./commands/compose")],
    plan: [() => import("./commands/compose")],
    sets: [() => import("./commands/sets")],
    examples: [() => import("./commands/examples")],
    semantic: [() => import("./commands/semantic")],
  },
  Scripts: {
    tools: [
      () => import("./commands/tools"),
      () => import("./commands/tools-audit"),
      () => import("./commands/tools-ledger"),
      () => import("./commands/tools-docs"),
    ],
    trust: [() => import("./commands/trust")],
  },
  Clients: {
    connect: [() => import("./commands/connect")],
    disconnect: [() => import("./commands/connect")],
    hook: [() => import("./commands/connect")],
    why: [() => import("./commands/clients")],
    budget: [() => import("./commands/clients")],
    mcp: [() => import("./commands/mcp"), () => import("./commands/mcp-registration")],
    install: [() => import("./commands/own-skill")],
    refresh: [() => import("./commands/own-skill")],
    uninstall: [() => import("./commands/own-skill")],
    history: [() => import("./commands/usage")],
    trace: [() => import("./commands/usage")],
  },
  Models: { llm: [() => import("./commands/llm")], agents: [() => import("./commands/agents")] },
  Tests: { evals: [() => import("./commands/evals")], pack: [() => import("./commands/pack")] },
  Reports: {
    export: [() => import("./commands/reports")],
    refs: [() => import("./commands/reports")],
    wikis: [() => import("./commands/reports")],
    graph: [() => import("./commands/reports")],
    link: [() => import("./commands/reports")],
  },
  "Backup and moving": {
    sync: [() => import("./commands/sync")],
    migrate: [() => import("./commands/migrate")],
  },
};

/** What `--help` shows. `help --all` has the rest. */
export const EVERYDAY_COMMANDS = [
  "connect",
  "list",
  "find",
  "search",
  "add",
  "update",
  "new",
  "disable",
  "why",
  "doctor",
  "tools approve",
  "tools history",
  "evals run",
];

const MODULES = new Map(Object.values(COMMAND_GROUPS).flatMap((group) => Object.entries(group)));

export const FIRST_WORDS = [...MODULES.keys()];

/** Only the code of the command that was typed is loaded, which keeps start-up short. */
export async function loadCommands(words: readonly string[]): Promise<Command[]> {
  const commands: Command[] = [];
  for (const word of words) {
    for (const load of MODULES.get(word) ?? []) {
      commands.push(...(await load()).commands.filter(({ name }) => name.split(" ")[0] === word));
    }
  }
  return commands;
}
