import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { basename, sep } from "node:path";
import { ledgerFile } from "../../core/ledger/file";
import { describeTotals } from "../../core/ledger/retention";
import { describeMigration, findOldData, isPending, migrate } from "../../core/migrate/migrate";
import { stateFolder } from "../../core/system/host";
import { nextStep } from "../../core/system/next-step";
import { ancestors } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { autoGc, gcStatus, UNTRUSTED_POLICY } from "../ledger/gc";
import { ledgerStatistics } from "../ledger/ledger";
import { type Check, listed } from "./check";

export const stateCheck: Check = async (project) => {
  const folder = [stateFolder(project.host), project.registry()].find((path) => !isWritable(path));
  if (!folder)
    return {
      ok: true,
      detail: "Skilldeck can write to the folder where it keeps your switches, approvals and records.",
    };
  return {
    ok: false,
    detail: `${folder} cannot be written, so no switch or approval is kept and no script runs.`,
    next: "Free some space, correct its permissions, or set the environment variable SKILLDECK_HOME to another folder.",
  };
};

function isWritable(folder: string): boolean {
  try {
    const nearest = ancestors(folder).find((path) => existsSync(path))!;
    // With the separator, a file in the folder's place fails too.
    accessSync(nearest + sep, constants.W_OK);
    const { blocks, bavail } = statfsSync(nearest);
    // Some network disks report no size at all.
    return blocks === 0 || bavail > 0;
  } catch {
    return false;
  }
}

/** Runs the automatic sweep first, so Doctor need not. */
export const gcCheck: Check = async (project, caller) => {
  const removed = await autoGc.run(project, {}, caller);
  const { policy, stale, ignored } = await gcStatus.run(project, {}, caller);
  const sentences = [
    !policy && "No limit is set, so every record is kept.",
    removed && `Removed ${describeTotals(removed)}.`,
    policy && !removed && `Older or more than your limits allow: ${describeTotals(stale)}.`,
    ignored.length > 0 && UNTRUSTED_POLICY,
  ];
  const isWaiting = stale.agent_files + stale.ledger_entries > 0;
  return {
    ok: true,
    detail: sentences.filter(Boolean).join(" "),
    ...(isWaiting && {
      next: "Remove them.",
      next_steps: [nextStep("collectGarbage", undefined, "Remove the Old Records")],
    }),
  };
};

export const ledgerCheck: Check = async (project, caller) => {
  const { total, corrupt, corrupt_lines } = await ledgerStatistics.run(project, {}, caller);
  if (corrupt === 0) {
    return {
      ok: true,
      detail:
        total > 0
          ? `The ledger of script runs holds ${count(total, "record")}, and has no damaged line.`
          : "No script run is recorded yet.",
    };
  }
  const file = ledgerFile(project.registry());
  const findings = corrupt_lines.map((line) => ({
    subject: basename(file),
    message: "This line is damaged.",
    file,
    line,
  }));
  return {
    ok: false,
    detail: `${count(corrupt, "line")} of the ledger cannot be read. The other records are intact.`,
    next: "Move those lines to a file beside the ledger.",
    next_steps: [nextStep("mendLedger")],
    ...listed(findings, ({ subject, line }) => `${subject}:${line}`),
  };
};

/** An offer, and never a failure. */
export const migrateCheck: Check = async (project) => {
  const migration = await migrate(project, findOldData(project), true);
  if (!isPending(migration)) return { ok: true, detail: "There is nothing to import from another tool." };
  return {
    ok: true,
    detail: `parasite-skill has data here: ${describeMigration(migration)}.`,
    next: "Import it. The originals stay as they are.",
    next_steps: [nextStep("migrateData")],
    ...listed(
      migration.sources.map((message) => ({ subject: basename(message), message })),
      ({ message }) => message,
    ),
  };
};
