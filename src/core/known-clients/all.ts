import { careti } from "./careti";
import { claudeCode } from "./claude-code";
import type { Client } from "./client";
import { cline } from "./cline";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { cursor } from "./cursor";
import { gemini } from "./gemini";
import { opencode } from "./opencode";
import { OTHER_CLIENTS } from "./others";
import { vscode } from "./vscode";
import { windsurf } from "./windsurf";

/** The clients that are shown when none is installed. */
export const MAIN_CLIENTS = [vscode, copilot, claudeCode, codex, gemini, opencode, cline, careti, cursor, windsurf];

export const CLIENTS: Client[] = [...MAIN_CLIENTS, ...OTHER_CLIENTS];
