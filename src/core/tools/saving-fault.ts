import { MAX_FILE_BYTES } from "../skills/files";
import { readBytes } from "../system/disk";
import { quietly } from "../system/errors";
import type { Tool } from "./tool";

/** A way of saving the script that its interpreter cannot read, and reports in words that hide the cause. */
export function savingFault({ file, path, language }: Tool): string | undefined {
  if (language === "powershell") return undefined;
  const text = quietly(() => readBytes(file, MAX_FILE_BYTES).toString("latin1")) ?? "";
  if (/^(?:\xff\xfe|\xfe\xff)/.test(text)) return `${path} is saved as UTF-16. Save it as UTF-8.`;
  if (language !== "shell") return undefined;
  if (text.startsWith("\xef\xbb\xbf")) return `${path} starts with a byte order mark. Save it without one.`;
  return /^[^\n]*\r\n/.test(text) ? `${path} has Windows line endings (CRLF). Save it with LF.` : undefined;
}
