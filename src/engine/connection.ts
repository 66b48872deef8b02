import type { MessagePort, Worker } from "node:worker_threads";
import { createBirpc } from "birpc";
import { messageOf, UserError } from "../core/system/errors";

type Callback = (...args: unknown[]) => unknown;

/** The functions of the other thread, each of which answers with a promise. */
export type Remote<Functions> = {
  [Name in keyof Functions]: Functions[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** Stands for a function or an AbortSignal among a call's arguments, since neither can be copied to another thread. */
interface Reference {
  id: number;
  /** The keys that lead to it from the list of arguments. */
  path: string[];
  kind: "function" | "signal" | "aborted signal";
}

interface Endpoint {
  /** `target` is a function's name, or the id of a function that was passed as an argument. */
  call(target: string | number, args: unknown[], references: Reference[]): Promise<unknown>;
  abort(id: number): void;
}

export interface Connection<Functions> {
  remote: Functions;
  /** Fails the calls that still wait for an answer. */
  close(reason: Error): void;
}

/**
 * Offers the functions that `serve` returns to the thread at the other end of `port`. Arguments may hold functions and
 * AbortSignals, which work until the call ends; questions, progress, script output, models and cancellation all travel
 * that way. Results must be plain data.
 */
export function connect<Functions extends object>(
  port: MessagePort | Worker,
  serve: (remote: Functions) => object,
): Connection<Functions> {
  const callbacks = new Map<number, Callback>();
  const controllers = new Map<number, AbortController>();
  let lastId = 0;

  const rpc = createBirpc<Endpoint, Endpoint>(
    { call: answer, abort: (id) => controllers.get(id)?.abort() },
    {
      post: (message) => port.postMessage(message),
      on: (listener) => void port.on("message", listener),
      // birpc puts what a function threw in `e`. A plain copy would lose its class, code and next steps.
      serialize: (message) => (message.e ? { ...message, e: packError(message.e) } : message),
      deserialize: (message) => (message.e ? { ...message, e: unpackError(message.e) } : message),
      // A result that cannot be copied then fails its own call, instead of the thread.
      onGeneralError: (_error, method) => method !== undefined,
      timeout: -1,
    },
  );

  async function answer(target: string | number, args: unknown[], references: Reference[]): Promise<unknown> {
    for (const { id, path, kind } of references) {
      const holder = path.slice(0, -1).reduce((value, key) => Reflect.get(value, key) as object, args as object);
      if (kind === "signal") controllers.set(id, new AbortController());
      const value = kind === "function" ? caller(id) : (controllers.get(id)?.signal ?? AbortSignal.abort());
      Reflect.set(holder, path.at(-1)!, value);
    }
    try {
      return await (typeof target === "number" ? callbacks.get(target) : Reflect.get(local, target))?.(...args);
    } finally {
      for (const { id } of references) controllers.delete(id);
    }
  }

  async function call(target: string | number, args: unknown[]): Promise<unknown> {
    const references: Reference[] = [];
    const ended = new AbortController();
    function pack(value: unknown, path: string[]): unknown {
      if (Array.isArray(value)) return value.map((item, index) => pack(item, [...path, String(index)]));
      if (value && Object.getPrototypeOf(value) === Object.prototype)
        return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, pack(item, [...path, key])]));
      if (typeof value === "function") {
        references.push({ id: ++lastId, path, kind: "function" });
        callbacks.set(lastId, value as Callback);
      } else if (value instanceof AbortSignal) {
        const id = ++lastId;
        references.push({ id, path, kind: value.aborted ? "aborted signal" : "signal" });
        value.addEventListener("abort", () => void rpc.abort(id).catch(() => undefined), { signal: ended.signal });
      } else return value;
    }
    try {
      return await rpc.call(target, pack(args, []) as unknown[], references);
    } finally {
      ended.abort();
      for (const { id } of references) callbacks.delete(id);
    }
  }

  function caller(target: string | number): Callback {
    return (...args) => {
      const result = call(target, args);
      // Nobody waits for a report of progress, and an unhandled rejection would end the thread.
      result.catch(() => undefined);
      return result;
    };
  }

  const remote = new Proxy({} as Functions, { get: (_, name: string) => caller(name) });
  const local = serve(remote);
  return { remote, close: (reason) => rpc.$close(reason) };
}

type PackedError = Pick<Error, "name" | "message" | "stack"> & Partial<Pick<UserError, "code" | "nextSteps">>;

function packError(error: unknown): PackedError {
  const { name, stack } = error as Error;
  return {
    name,
    stack,
    message: messageOf(error),
    ...(error instanceof UserError && { code: error.code, nextSteps: error.nextSteps }),
  };
}

function unpackError(packed: PackedError): Error {
  return Object.assign(packed.code ? new UserError(packed.code, packed.message) : new Error(), packed);
}
