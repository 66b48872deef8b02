import type { Choice, Row } from "../doctor/rows";
import { DOCTOR_VIEW, doctorView } from "../doctor/view";
import { inViewTitle, type PaletteCommand } from "./command";

export const doctorCommands: PaletteCommand[] = [
  {
    id: "doctor",
    title: "Doctor",
    icon: "$(pulse)",
    menu: inViewTitle("navigation@1"),
    operations: ["runDoctor"],
    run: () => doctorView().open(),
  },
  {
    id: "doctor.checkAgain",
    title: "Check Again",
    icon: "$(refresh)",
    hidden: true,
    menu: inDoctorTitle("navigation@1"),
    run: () => doctorView().open(),
  },
  {
    id: "doctor.close",
    title: "Close Doctor",
    icon: "$(close)",
    hidden: true,
    menu: inDoctorTitle("navigation@2"),
    run: () => doctorView().close(),
  },
  {
    id: "doctor.choose",
    title: "Follow a Row of Doctor",
    hidden: true,
    run: (_, choice) => doctorView().choose(choice as Choice),
  },
  {
    id: "doctor.fix",
    title: "Fix…",
    icon: "$(wrench)",
    hidden: true,
    menu: { id: "view/item/context", when: `view == ${DOCTOR_VIEW} && viewItem == fixable`, group: "inline" },
    run: (_, row) => doctorView().choose((row as Row).fix!),
  },
];

function inDoctorTitle(group: string): PaletteCommand["menu"] {
  return { id: "view/title", when: `view == ${DOCTOR_VIEW}`, group };
}
