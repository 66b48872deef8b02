import { count } from "../../core/system/text";
import { operationCommand, type PaletteCommand } from "./command";

export const movedProjectCommands: PaletteCommand[] = [
  operationCommand({
    id: "carryOverState",
    title: "Carry Over from the Project's Earlier Folder",
    operation: "carryOverState",
    show: ({ from, switches, agreed }) =>
      `Carried ${count(switches.length, "switch", "switches")} over from ${from}${agreed ? ", with its trust and approvals" : ""}.`,
  }),
];
