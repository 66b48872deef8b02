import { estimateTokenCount } from "tokenx";
import { Agent } from "../../agents/headless/agent";
import type { ChatModel, ChatReply, ChatRequest } from "../../model/chat-model";
import type { Caller } from "../../system/caller";
import { hasCode, messageOf, UserError } from "../../system/errors";
import { count } from "../../system/text";
import type { Run } from "../run/results";
import type { Checkpoint } from "./checkpoint";

const CALLS_AT_ONCE = 10;
/** Each is a process of several hundred megabytes. */
const AGENTS_AT_ONCE = 3;
/** After this many failures in a row the endpoint counts as dead, and nothing more is sent to it. */
const MAX_FAILURES_IN_A_ROW = 5;
/** After one of these, every further call would fail in the same way. */
const LASTING_FAILURES = ["model-missing", "model-signed-out", "model-unauthorized"];

type Priced = Pick<ChatReply, "totalTokens" | "costUsd">;

/** A call that got no usable answer. It says nothing about the skill. */
export class LostCall extends Error {}

interface PaidReply extends ChatReply {
  /** An estimate where the back end counts none. */
  totalTokens: number;
  /** How long it took when it was paid for, if that was in an earlier attempt. */
  savedMs: number;
}

/** One job's use of a model or an agent: each answer is saved as it comes, and none is paid for twice. */
export class Session {
  readonly calls = { made: 0, reused: 0 };
  readonly usage: NonNullable<Run["usage"]> = { tokens: 0, cost_usd: null, unreported: 0 };
  /** Why the first lost call was lost. */
  failure: Run["failure"] = null;
  private readonly losses: string[] = [];
  private failuresInARow = 0;

  constructor(
    readonly model: ChatModel,
    readonly checkpoint: Checkpoint,
    readonly caller: Caller,
    private readonly concurrency = model instanceof Agent ? AGENTS_AT_ONCE : CALLS_AT_ONCE,
    readonly judge: ChatModel = model,
  ) {}

  get lost(): boolean {
    return this.losses.length > 0;
  }

  /**
   * `attempt` tells apart the repeats of one request. Throws a LostCall where the model fails. An answer that is not
   * usable is lost too, and not saved, so that the next attempt asks again.
   */
  async ask(
    attempt: unknown,
    request: Omit<ChatRequest, "signal">,
    options: { model?: ChatModel; timeoutMs?: number; isUsable?(reply: ChatReply): boolean } = {},
  ): Promise<PaidReply> {
    const { model = this.model, timeoutMs, isUsable } = options;
    let isNew = false;
    const paid = await this.pay([model.name, attempt, request.messages, request.tools], async (signal) => {
      isNew = true;
      const deadline = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
      const started = performance.now();
      const either = AbortSignal.any([signal, deadline].filter((part) => part !== undefined));
      const reply = await model.reply({ ...request, signal: either }).catch((error: unknown) => {
        throw deadline?.aborted
          ? new UserError("model-timeout", `The model did not answer within ${timeoutMs} ms.`)
          : error;
      });
      if (isUsable?.(reply) === false)
        throw new LostCall(
          reply.text.trim()
            ? "The model did not answer in the form that it was asked for."
            : "The model's answer was empty.",
        );
      const totalTokens = reply.totalTokens || estimateTokenCount(JSON.stringify([request, reply]));
      return { ...reply, totalTokens, savedMs: performance.now() - started };
    });
    return isNew ? { ...paid, savedMs: 0 } : paid;
  }

  /** Returns what `call` gave for `key`, now or in an earlier attempt at this job. Throws a LostCall where it fails. */
  async pay<Result extends Priced>(key: unknown, call: (signal?: AbortSignal) => Promise<Result>): Promise<Result> {
    const { signal } = this.caller;
    signal?.throwIfAborted();
    let result = this.checkpoint.get(key) as Result | undefined;
    if (result) this.calls.reused++;
    else {
      if (this.failuresInARow >= MAX_FAILURES_IN_A_ROW) throw this.lose(this.losses.at(-1)!);
      this.calls.made++;
      result = await call(signal).catch((error: unknown) => {
        signal?.throwIfAborted();
        // An answer in the wrong form shows that the model is alive.
        if (error instanceof LostCall) this.failuresInARow = 0;
        else this.failuresInARow += hasCode(error, ...LASTING_FAILURES) ? MAX_FAILURES_IN_A_ROW : 1;
        this.failure ??= { code: error instanceof UserError ? error.code : "model-failed", message: messageOf(error) };
        throw this.lose(messageOf(error));
      });
      this.failuresInARow = 0;
      this.checkpoint.set(key, result);
    }
    this.usage.tokens += result.totalTokens ?? 0;
    if (result.costUsd) this.usage.cost_usd = (this.usage.cost_usd ?? 0) + result.costUsd;
    if (!result.totalTokens) this.usage.unreported++;
    return result;
  }

  /** Works through `items` a few at a time, with progress. An item whose call is lost gives that LostCall. */
  async each<Item, Result>(
    message: string,
    items: readonly Item[],
    work: (item: Item) => Promise<Result>,
  ): Promise<(Result | LostCall)[]> {
    const results: (Result | LostCall)[] = [];
    const errors: unknown[] = [];
    const queue = items.entries();
    let done = 0;
    const worker = async (): Promise<void> => {
      for (const [index, item] of queue) {
        try {
          results[index] = await work(item);
        } catch (error) {
          if (error instanceof LostCall) results[index] = error;
          else errors.push(error);
        }
        // The others finish what they began, so that an answer already on its way is saved.
        if (errors.length > 0) return;
        this.caller.progress?.({ message, done: ++done, total: items.length });
      }
    };
    if (items.length > 0) this.caller.progress?.({ message, done, total: items.length });
    await Promise.all(Array.from({ length: this.concurrency }, worker));
    if (errors.length > 0) throw errors[0];
    return results;
  }

  /** Ends the job, and returns what the person should know. */
  finish(): string[] {
    this.forget();
    return this.notes();
  }

  /** Drops the saved answers. After a loss they stay, so that the next attempt pays only for what was lost. */
  forget(): void {
    if (!this.lost) this.checkpoint.discard();
  }

  notes(): string[] {
    const lost = `Lost ${count(this.losses.length, "model call")}. ${this.losses[0]} Run it again to retry those.`;
    const reused = `Reused ${count(this.calls.reused, "answer")} from an unfinished run.`;
    return [...(this.lost ? [lost] : []), ...(this.calls.reused > 0 ? [reused] : [])];
  }

  private lose(reason: string): LostCall {
    this.losses.push(reason);
    return new LostCall(reason);
  }
}
