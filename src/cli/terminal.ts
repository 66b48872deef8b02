import { getEventListeners } from "node:events";
import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import yoctoSpinner, { type Spinner } from "yocto-spinner";
import type { Caller, Question } from "../core/system/caller";
import { formatNumber } from "../core/system/text";
import { printable } from "./style";

/** Work that ends sooner than this shows no spinner. */
const QUIET_MS = 300;
/** Winding up after Ctrl-C normally takes under a second. This limit is for a busy machine, where it could lose records. */
const WIND_UP_MS = 3000;
/** Asking about a descriptor is cheaper than `process.stdin.isTTY`, which sets up a stream. */
const [STDIN, STDERR] = [0, 2];

const EXIT_CODES = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 };
const SHOW_CURSOR = "\u001b[?25h";

/**
 * The person at the command line: progress, questions and Ctrl-C.
 *
 * A signal handler runs only when the event loop gets a turn, so it would make Ctrl-C wait for synchronous work. There
 * is therefore none until the command has something to wind up, and until then the system ends the process at once.
 * Every stored change survives that. Work shows that it must wind up by listening to `caller.signal`, as a script does.
 */
export class Terminal {
  readonly caller: Caller;
  /** The exit code that a signal calls for, once one has come. */
  interrupted: number | undefined;
  private readonly started = Date.now();
  private readonly interruption = new AbortController();
  private catchesSignals = false;
  private spinner: Spinner | undefined;

  constructor(agreed: boolean) {
    const attached = isatty(STDIN) && isatty(STDERR);
    const { signal } = this.interruption;
    signal.addEventListener = (...listening: Parameters<AbortSignal["addEventListener"]>): void => {
      this.catchSignals();
      AbortSignal.prototype.addEventListener.apply(signal, listening);
    };
    // The libraries that lock and write files add handlers of their own as they load.
    process.on("newListener", (event: string) => {
      if (event in EXIT_CODES) queueMicrotask(() => this.catchesSignals || process.removeAllListeners(event));
    });
    this.caller = {
      surface: "cli",
      terminal: attached,
      signal,
      progress: ({ message, done, total }) =>
        this.showProgress(total ? `${message} ${formatNumber(done ?? 0)}/${formatNumber(total)}` : message),
      confirm:
        agreed || attached
          ? async (question) => (agreed && !question.inPerson) || (attached && this.ask(question))
          : undefined,
    };
  }

  /** From now on, a signal cancels the work and gives it a moment to end. */
  catchSignals(): void {
    if (this.catchesSignals) return;
    this.catchesSignals = true;
    for (const [name, code] of Object.entries(EXIT_CODES)) {
      process.on(name, () => {
        this.interrupted = code;
        this.stopProgress();
        const someoneListens = getEventListeners(this.interruption.signal, "abort").length > 0;
        this.interruption.abort();
        setTimeout(() => process.exit(code), someoneListens ? WIND_UP_MS : 200).unref();
      });
    }
  }

  write(stream: "stdout" | "stderr", text: string): void {
    this.stopProgress();
    process[stream].write(process[stream].isTTY ? printable(text.replaceAll("\r\n", "\n")) : text);
  }

  stopProgress(): void {
    this.spinner?.stop();
    this.spinner = undefined;
  }

  private showProgress(text: string): void {
    if (!isatty(STDERR) || Date.now() - this.started < QUIET_MS) return;
    if (!this.spinner) {
      this.spinner = yoctoSpinner({ handleSignals: false }).start();
      // The spinner hides the cursor, and a process that a signal ends could not bring it back.
      writeSync(STDERR, SHOW_CURSOR);
    }
    this.spinner.text = printable(text);
  }

  private async ask({ title, detail }: Question): Promise<boolean> {
    if (detail) this.write("stderr", `${detail}\n\n`);
    this.stopProgress();
    const { createInterface } = await import("node:readline/promises");
    const reader = createInterface({ input: process.stdin, output: process.stderr });
    // Ctrl-C and Ctrl-D reject the question, and both mean no.
    const answer = await reader.question(`${printable(title)} [y/N] `).catch(() => "");
    reader.close();
    return /^y(?:es)?$/i.test(answer.trim());
  }
}
