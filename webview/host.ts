import { useEffect, useRef, useState } from "preact/hooks";
import type { Action, Answers, FromPage, InputOf, Progress, Query, ToPage } from "../src/protocol/messages";

type Message<Kind extends ToPage["kind"]> = Extract<ToPage, { kind: Kind }>;

export interface Answer<Value> {
  /** The latest answer. It stays while a newer one is on its way, so nothing flickers. */
  value?: Value;
  error?: string;
  /** Set while a slow answer is on its way. */
  progress?: Progress;
}

/** The editor hands this out only once, so the pages in the editor area take it from here. */
export const editor = acquireVsCodeApi();
const waiting = new Map<number, (answer: Message<"answer">) => void>();
// An answer that was meant for the page before a reload must not match a new ticket.
let tickets = Date.now();

listen("answer", (answer) => {
  waiting.get(answer.ticket)?.(answer);
  waiting.delete(answer.ticket);
});

export function post(message: FromPage): void {
  editor.postMessage(message);
}

/** Returns a function that stops listening. */
export function listen<Kind extends ToPage["kind"]>(kind: Kind, handle: (message: Message<Kind>) => void): () => void {
  const listener = ({ data }: MessageEvent<ToPage>): void => {
    if (data.kind === kind) handle(data as Message<Kind>);
  };
  window.addEventListener("message", listener);
  return () => window.removeEventListener("message", listener);
}

/** Resolves when the action has ended, however it went: the editor reports failures. */
export async function act<Name extends Action>(name: Name, input: InputOf<Name>): Promise<void> {
  await answerTo({ kind: "action", ticket: ++tickets, name, input });
}

/** For a query that the user answers in the editor. It resolves to undefined if they cancel. */
export async function askOnce<Name extends Query>(
  name: Name,
  input: InputOf<Name>,
): Promise<Answers[Name] | undefined> {
  return (await answerTo({ kind: "query", ticket: ++tickets, name, input })).value as Answers[Name] | undefined;
}

/**
 * Asks again whenever `input` changes or the host reports a change, and not at all without an `input`. One question is
 * out at a time, so fast typing costs the host only the latest request.
 */
export function useAnswer<Name extends Query>(name: Name, input: InputOf<Name> | undefined): Answer<Answers[Name]> {
  const [answer, setAnswer] = useState<Answer<Answers[Name]>>({});
  const queue = useRef({ busy: false, ticket: 0, next: input }).current;

  async function ask(): Promise<void> {
    queue.next = input;
    if (queue.busy) return;
    queue.busy = true;
    while (queue.next) {
      const asked = queue.next;
      queue.next = undefined;
      queue.ticket = ++tickets;
      const { value, error } = await answerTo({ kind: "query", ticket: queue.ticket, name, input: asked });
      setAnswer({ value: value as Answers[Name], error });
    }
    queue.busy = false;
  }

  useEffect(() => {
    void ask();
    return listen("stale", () => void ask());
  }, [JSON.stringify(input)]);
  useEffect(
    () =>
      listen("progress", ({ ticket, progress }) => {
        if (ticket === queue.ticket && queue.busy) setAnswer((before) => ({ ...before, progress }));
      }),
    [],
  );
  return answer;
}

/** Like `useState`, but the value outlives a reload of the window. */
export function useRemembered<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => (editor.getState()?.[key] as Value | undefined) ?? initial);
  const remember = (next: Value): void => {
    editor.setState({ ...editor.getState(), [key]: next });
    setValue(next);
  };
  return [value, remember];
}

function answerTo(message: FromPage & { ticket: number }): Promise<Message<"answer">> {
  return new Promise((resolve) => {
    waiting.set(message.ticket, resolve);
    post(message);
  });
}
