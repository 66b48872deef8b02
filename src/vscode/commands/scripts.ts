import { showTab } from "../sidebar";
import { operationCommand, type PaletteCommand } from "./command";

export const scriptCommands: PaletteCommand[] = [
  {
    id: "reviewScripts",
    title: "Review Scripts",
    operations: ["listTools", "runAudit", "verifyTools", "approveTools", "acceptBaseline"],
    run: () => showTab({ tab: "audit" }),
  },
  operationCommand({
    id: "repairLedger",
    title: "Repair the Ledger",
    operation: "mendLedger",
    show: () => "Any unreadable lines were moved to a file beside the ledger.",
  }),
  operationCommand({
    id: "trust",
    title: "Trust Project Config and Links…",
    needsTrust: true,
    operation: "trustProject",
    show: ({ configs, links }, { project: { name } }) =>
      configs.length + links.length > 0
        ? `"${name}" is trusted as it stands.`
        : `"${name}" has nothing that waits for trust.`,
  }),
  operationCommand({
    id: "untrust",
    title: "Stop Trusting Project",
    needsTrust: true,
    operation: "revokeTrust",
    show: (_, { project }) =>
      `The config of "${project.name}" can now only narrow yours, and its outside links are not followed.`,
  }),
];
