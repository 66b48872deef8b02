import { join } from "node:path";
import * as z from "zod";
import { MAIN_CLIENTS } from "../../core/known-clients/all";
import type { Project } from "../../core/project/project";
import { ecosystemPage, projectConfigSummary, ruleFiles } from "../../core/reports/ecosystem";
import { ecosystemGraph } from "../../core/reports/graph";
import { cleanerFor, inventoryFor } from "../../core/reports/inventory";
import { writeReports } from "../../core/reports/pages";
import { backupState } from "../../core/sync/status";
import { type Caller, isModel } from "../../core/system/caller";
import { VERSION } from "../../core/system/host";
import { listOwnSkill } from "../clients/own-skill";
import { listRegistrations } from "../clients/registration";
import { dryRun } from "../fields";
import { autoGc, gcStatus } from "../ledger/gc";
import { defineOperation } from "../operation";
import { forSharing, outFolder } from "./reports";

/** The keys are parasite-skill's. A model gets the public form, and nothing is written for it. */
export const exportInventory = defineOperation({
  name: "exportInventory",
  description: "Write the whole inventory as ECOSYSTEM.md and ecosystem.json",
  input: z.object({ public: forSharing, out: outFolder, dryRun }),
  changes: true,
  async run(project, input, caller) {
    const [isPublic, writes] = [input.public || isModel(caller), !input.dryRun && !isModel(caller)];
    const swept = writes ? await autoGc.run(project, {}, caller) : undefined;
    const inventory = await inventoryFor(project, isPublic, caller);
    const local = <T>(value: T): T | undefined => (isPublic ? undefined : value);
    const { copies } = await listOwnSkill.run(project, {}, caller);
    const { targets } = await listRegistrations.run(project, {}, caller);
    const { root, remote, ...backup } = await backupState(project, caller);
    const clean = cleanerFor(project, isPublic);
    const setup = clean({
      clients: MAIN_CLIENTS.map(({ id, label }) => {
        const copy = copies.find(({ clients }) => clients.includes(id));
        return { id, label, installed: copy !== undefined, mode: copy?.mode ?? null, path: local(copy?.path) };
      }),
      extensions: [],
      gc: await retentionSummary(project, caller),
      sync: { ...backup, root: local(root), remote: local(remote) },
      mcp: targets.map(({ id, label, registered, state, file }) => ({
        id,
        label,
        registered,
        state,
        file: local(file),
      })),
      rules: { global: ruleFiles(project, isPublic), per_client: local(copies.map(({ path }) => path)) ?? [] },
      project_config: projectConfigSummary(project, isPublic),
    });
    const tools = inventory.skills.flatMap(({ name: skill, tools }) =>
      tools.map(({ path, description, ...tool }) => ({ ...tool, skill })),
    );
    const ecosystem = {
      kind: "parasite-skill-ecosystem",
      version: VERSION,
      generated_at: project.host.now().toISOString(),
      counts: {
        skills: inventory.skills.length,
        sets: inventory.sets.length,
        clients_installed: setup.clients.filter(({ installed }) => installed).length,
        extensions: 0,
        mcp_registered: setup.mcp.filter(({ registered }) => registered).length,
        rule_files: setup.rules.global.length,
        callable_tools: tools.length,
      },
      skills: inventory.skills.map(({ files, tools, ...skill }) => skill),
      sets: Object.fromEntries(inventory.sets.map(({ name, ...set }) => [name, set])),
      agents: Object.fromEntries(inventory.profiles.map(({ name, ...profile }) => [name, profile])),
      tools,
      ...setup,
      graph: ecosystemGraph(inventory),
      public: isPublic || undefined,
      note: isPublic
        ? "Names and descriptions, without paths, addresses or secrets."
        : "Names, descriptions and paths, without secrets.",
    };
    const folder = input.out ?? project.registry();
    const saved = { markdown: join(folder, "ECOSYSTEM.md"), json: join(folder, "ecosystem.json") };
    const reports = new Map([
      [saved.markdown, ecosystemPage(inventory, setup)],
      [saved.json, `${JSON.stringify(ecosystem, null, 2)}\n`],
    ]);
    if (!isModel(caller)) await writeReports(project, reports, input.dryRun);
    return { ecosystem, saved, swept, dry_run: !writes };
  },
});

async function retentionSummary(project: Project, caller: Caller): Promise<object | null> {
  const { policy, last_sweep_ms, next_sweep_ms, stale } = await gcStatus.run(project, {}, caller);
  if (!policy) return null;
  const { ageDays = null, keep = null, auto, intervalDays = null, ledger } = policy;
  const ledgerLimits = ledger && { age_days: ledger.ageDays ?? null, keep: ledger.keep ?? null };
  return {
    age_days: ageDays,
    keep,
    auto,
    interval_days: intervalDays,
    ledger: ledgerLimits,
    last_sweep_ms,
    next_sweep_ms,
    stale,
  };
}
