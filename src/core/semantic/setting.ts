import type { Config } from "../config/config";

/** Only the user's own config turns routing by meaning on. A project's may turn it off. */
export function routesByMeaning({ layers }: Config): boolean {
  return (
    layers.some(({ scope, settings }) => scope === "user" && settings.semantic) &&
    layers.every(({ settings }) => settings.semantic !== false)
  );
}
