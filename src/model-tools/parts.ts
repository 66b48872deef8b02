import { splitText } from "../core/compose/pages";

/** Copilot Chat replaces a text part of more than 8,192 characters with the path of a file. */
const CHAT_PART_LENGTH = 8000;

/** A tool's answer as the text parts of a result in VS Code's chat. Joined, they are the answer again. */
export function chatParts(text: string): string[] {
  return splitText(text, CHAT_PART_LENGTH);
}
