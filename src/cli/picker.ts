import { UserError } from "../core/system/errors";
import { oneLine, shorten } from "../core/system/text";
import { printable } from "./style";

const VISIBLE_OPTIONS = 12;
const HINT_LENGTH = 70;

export interface PickerOption {
  value: string;
  label: string;
  hint?: string;
  selected?: boolean;
}

/** Lets the person at a terminal tick options. A list that is longer than its window can be narrowed by typing. */
export async function pickSeveral(title: string, choices: PickerOption[]): Promise<string[]> {
  const { autocompleteMultiselect, isCancel, multiselect } = await import("@clack/prompts");
  const settings = {
    message: title,
    options: choices.map(({ value, label, hint }) => ({
      value,
      label: printable(oneLine(label)),
      hint: hint && printable(shorten(oneLine(hint), HINT_LENGTH)),
    })),
    initialValues: choices.filter(({ selected }) => selected).map(({ value }) => value),
    maxItems: VISIBLE_OPTIONS,
    required: false,
    output: process.stderr,
  };
  const answer = await (choices.length > VISIBLE_OPTIONS ? autocompleteMultiselect(settings) : multiselect(settings));
  if (isCancel(answer)) throw new UserError("declined", "Cancelled. Nothing was changed.");
  return answer;
}
