import { messageOf } from "../core/system/errors";

/** Background work that many events ask for. It runs once they settle, never twice at once, and reports a failure to `warn`. */
export class Refresh {
  private timer: NodeJS.Timeout | undefined;
  private running: Promise<void> = Promise.resolve();
  private waiting = false;
  private disposed = false;

  constructor(
    private readonly warn: (message: string) => unknown,
    private readonly settleMs: number,
    private readonly work: () => Promise<void>,
  ) {}

  soon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.now(), this.settleMs);
  }

  now(): Promise<void> {
    clearTimeout(this.timer);
    if (this.waiting) return this.running;
    this.waiting = true;
    return (this.running = this.running.then(async () => {
      this.waiting = false;
      if (!this.disposed) await this.work().catch((error: unknown) => this.warn(messageOf(error)));
    }));
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
  }
}
