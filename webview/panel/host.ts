import { createBirpc } from "birpc";
import { useEffect, useState } from "preact/hooks";
import type { Asynchronous, PanelPage } from "../../src/protocol/panels";
import { type Answer, editor } from "../host";

const staleListeners = new Set<() => void>();

/** Makes every `useLoaded` ask again. */
export function markStale(): void {
  staleListeners.forEach((listener) => listener());
}

const connection = createBirpc<object, PanelPage>(
  { stale: markStale },
  {
    post: (message) => editor.postMessage(message),
    on: (listener) => window.addEventListener("message", ({ data }) => listener(data)),
    timeout: -1,
  },
);

/** The extension host's functions for this page. */
export function hostAs<Host>(): Asynchronous<Host> {
  return connection as Asynchronous<Host>;
}

/** Calls `load` again whenever `keys` change or the host reports a change. Only the latest call's answer counts. */
export function useLoaded<Value>(load: () => Promise<Value>, keys: unknown[]): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value>>({});
  useEffect(() => {
    let latest = 0;
    async function ask(): Promise<void> {
      const ticket = ++latest;
      const next = await load().then(
        (value) => ({ value }),
        (error: unknown) => ({ error: String(error) }),
      );
      if (ticket === latest) setAnswer(next);
    }
    void ask();
    staleListeners.add(ask);
    return () => {
      latest++;
      staleListeners.delete(ask);
    };
  }, keys);
  return answer;
}
