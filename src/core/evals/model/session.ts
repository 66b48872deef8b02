import { estimateTokenCount } from "tokenx";
import type { ChatModel, ChatReply, ChatRequest } from "../../model/chat-model";
import type { Caller } from "../../system/caller";
import { messageOf } from "../../system/errors";
import { count } from "../../system/text";
import type { Checkpoint } from "./checkpoint";

/** After this many failures in a row the endpoint counts as dead, and nothing more is sent to it. */
const MAX_FAILURES_IN_A_ROW = 5;

/** A call that got no usable answer. It says nothing about the skill. */
export class LostCall extends Error {}

export interface PaidReply extends ChatReply {
  /** An estimate where the back end counts none. */
  totalTokens: number;
  /** How long it took when it was paid for, if that was in an earlier attempt. */
  savedMs: number;
}

/** One job's use of a model: each answer is saved as it comes, and none is paid for twice. */
export class Session {
  readonly calls = { made: 0, reused: 0 };
  private readonly losses: string[] = [];
  private failuresInARow = 0;

  constructor(
    readonly model: ChatModel,
    readonly checkpoint: Checkpoint,
    readonly caller: Caller,
    private readonly concurrency: number,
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
    { timeoutMs, isUsable }: { timeoutMs?: number; isUsable?(reply: ChatReply): boolean } = {},
  ): Promise<PaidReply> {
    const { signal } = this.caller;
    signal?.throwIfAborted();
    const key = [attempt, request.messages, request.tools];
    const saved = this.checkpoint.get(key) as PaidReply | undefined;
    if (saved) {
      this.calls.reused++;
      return saved;
    }
    if (this.failuresInARow >= MAX_FAILURES_IN_A_ROW) throw this.lose(this.losses.at(-1)!);
    const deadline = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
    const started = performance.now();
    this.calls.made++;
    const either = AbortSignal.any([signal, deadline].filter((part) => part !== undefined));
    const reply = await this.model.reply({ ...request, signal: either }).catch((error: unknown) => {
      signal?.throwIfAborted();
      this.failuresInARow++;
      throw this.lose(deadline?.aborted ? `The model did not answer within ${timeoutMs} ms.` : messageOf(error));
    });
    this.failuresInARow = 0;
    if (isUsable?.(reply) === false) throw this.lose("The model did not answer in the form that it was asked for.");
    const totalTokens = reply.totalTokens || estimateTokenCount(JSON.stringify([request, reply]));
    this.checkpoint.set(key, { ...reply, totalTokens, savedMs: performance.now() - started });
    return { ...reply, totalTokens, savedMs: 0 };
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

  /** Ends the job, and returns what the person should know. After a loss, the next attempt pays only for that. */
  finish(): string[] {
    const notes = this.calls.reused > 0 ? [`Reused ${count(this.calls.reused, "answer")} from an unfinished run.`] : [];
    if (!this.lost) this.checkpoint.discard();
    else
      notes.unshift(`Lost ${count(this.losses.length, "model call")}. ${this.losses[0]} Run it again to retry those.`);
    return notes;
  }

  private lose(reason: string): LostCall {
    this.losses.push(reason);
    return new LostCall(reason);
  }
}
