import { getEventListeners } from "node:events";
import { createInterface } from "node:readline/promises";
import yoctoSpinner, { type Spinner } from "yocto-spinner";
import type { Caller, Question } from "../core/system/caller";
import { formatNumber } from "../core/system/text";
import { printable } from "./style";

/** Work that ends sooner than this shows no spinner. */
const QUIET_MS = 300;
/** How long a command has to wind up after Ctrl-C. A script gets one second to end, and is then recorded. */
const WIND_UP_MS = 3000;

/** The person at the command line: progress, questions and Ctrl-C. */
export class Terminal {
  readonly caller: Caller;
  /** The exit code that a signal calls for, once one has come. */
  interrupted: number | undefined;
  private readonly started = performance.now();
  private spinner: Spinner | undefined;

  constructor(agreed: boolean) {
    const attached = Boolean(process.stdin.isTTY && process.stderr.isTTY);
    const interruption = new AbortController();
    for (const [signal, code] of [
      ["SIGINT", 130],
      ["SIGTERM", 143],
      ["SIGHUP", 129],
    ] as const) {
      process.on(signal, () => {
        this.interrupted = code;
        this.stopProgress();
        const someoneListens = getEventListeners(interruption.signal, "abort").length > 0;
        interruption.abort();
        setTimeout(() => process.exit(code), someoneListens ? WIND_UP_MS : 200).unref();
      });
    }
    this.caller = {
      surface: "cli",
      terminal: attached,
      signal: interruption.signal,
      progress: ({ message, done, total }) =>
        this.showProgress(total ? `${message} ${formatNumber(done ?? 0)}/${formatNumber(total)}` : message),
      confirm:
        agreed || attached
          ? async (question) => (agreed && !question.inPerson) || (attached && this.ask(question))
          : undefined,
    };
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
    if (!process.stderr.isTTY || performance.now() - this.started < QUIET_MS) return;
    this.spinner ??= yoctoSpinner({ handleSignals: false }).start();
    this.spinner.text = printable(text);
  }

  private async ask({ title, detail }: Question): Promise<boolean> {
    if (detail) this.write("stderr", `${detail}\n\n`);
    this.stopProgress();
    const reader = createInterface({ input: process.stdin, output: process.stderr });
    // Ctrl-C and Ctrl-D reject the question, and both mean no.
    const answer = await reader.question(`${printable(title)} [y/N] `).catch(() => "");
    reader.close();
    return /^y(?:es)?$/i.test(answer.trim());
  }
}
