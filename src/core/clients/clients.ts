import type { Client } from "./client";
import { careti } from "./known/careti";
import { claudeCode } from "./known/claude-code";
import { cline } from "./known/cline";
import { codex } from "./known/codex";
import { copilot } from "./known/copilot";
import { cursor } from "./known/cursor";
import { gemini } from "./known/gemini";
import { opencode } from "./known/opencode";
import { vscode } from "./known/vscode";
import { windsurf } from "./known/windsurf";

export const CLIENTS: Client[] = [
  vscode,
  copilot,
  claudeCode,
  codex,
  gemini,
  opencode,
  cline,
  careti,
  cursor,
  windsurf,
];
