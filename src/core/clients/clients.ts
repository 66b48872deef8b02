import type { Client } from "./client";
import { careti } from "./known/careti";
import { claudeCode } from "./known/claude-code";
import { cline } from "./known/cline";
import { codex } from "./known/codex";
import { copilot } from "./known/copilot";
import { cursor } from "./known/cursor";
import { gemini } from "./known/gemini";
import { opencode } from "./known/opencode";
import { OTHER_CLIENTS } from "./known/others";
import { vscode } from "./known/vscode";
import { windsurf } from "./known/windsurf";

/** The clients that are shown when none is installed. */
export const MAIN_CLIENTS = [vscode, copilot, claudeCode, codex, gemini, opencode, cline, careti, cursor, windsurf];

export const CLIENTS: Client[] = [...MAIN_CLIENTS, ...OTHER_CLIENTS];
