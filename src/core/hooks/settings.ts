import type { Config } from "../config/config";

export interface HookSettings {
  offers: boolean;
  scripts: "ask" | "record";
  learn: boolean;
}

/** Any config can turn offers off. Only the user's own can stop the questions, or have prompts stored. */
export function hookSettings({ layers }: Config): HookSettings {
  const { scripts = "ask", learn = false } = layers.find(({ scope }) => scope === "user")?.settings.hooks ?? {};
  return { offers: layers.every(({ settings }) => settings.hooks?.offers !== false), scripts, learn };
}
