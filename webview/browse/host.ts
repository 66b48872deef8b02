import { useState } from "preact/hooks";
import type { BrowseHost } from "../../src/protocol/panels";
import { hostAs, markStale } from "../panel/host";

export const host = hostAs<BrowseHost>();

/** Says whether an action is under way, and runs one. The editor reports its failure, and the page then loads again. */
export function useAction(): [busy: boolean, run: (action: () => Promise<void>) => Promise<void>] {
  const [busy, setBusy] = useState(false);
  async function run(action: () => Promise<void>): Promise<void> {
    setBusy(true);
    await action();
    setBusy(false);
    markStale();
  }
  return [busy, run];
}
