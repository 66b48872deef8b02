import { maskSecrets } from "../system/redact";

export const MAX_OUTPUT_LENGTH = 200_000;
/** Read past the limit, so that a secret which lies across it is still seen whole. */
const MARGIN = 8000;
const KEY_START = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/g;

/** One of a script's streams. It passes on whole lines, since a secret may arrive in two pieces. */
export class Output {
  /** Masked, and at most `MAX_OUTPUT_LENGTH` long. */
  text = "";
  /** Of all that the script wrote. */
  length = 0;
  truncated = false;
  private pending = "";
  private readonly secrets: string[];

  constructor(
    secrets: readonly string[],
    private readonly listener?: (text: string) => void,
  ) {
    this.secrets = secrets.flatMap((secret) => secret.split(/[\r\n]+/).filter((line) => line.length >= 8));
  }

  write(chunk: string): void {
    this.length += chunk.length;
    if (this.truncated) return;
    this.pending += chunk;
    if (this.length > MAX_OUTPUT_LENGTH + MARGIN) {
      // What is pending may end in the middle of a secret.
      this.release(this.pending.length, MARGIN / 2);
      this.truncated = true;
    } else if (/[\r\n]/.test(chunk)) {
      this.release(this.readyLength());
    }
  }

  end(): void {
    this.release(this.pending.length);
  }

  /** Up to the last line break that is not inside a private key. */
  private readyLength(): number {
    const key = [...this.pending.matchAll(KEY_START)].at(-1)?.index;
    const keyEnd = key === undefined ? 0 : this.pending.indexOf("-----END", key);
    const isOpen = key !== undefined && (keyEnd === -1 || !this.pending.includes("\n", keyEnd));
    const ready = isOpen ? this.pending.slice(0, key) : this.pending;
    return Math.max(ready.lastIndexOf("\n"), ready.lastIndexOf("\r")) + 1;
  }

  private release(length: number, unsure = 0): void {
    const masked = maskSecrets(this.pending.slice(0, length), this.secrets);
    this.pending = this.pending.slice(length);
    const room = Math.max(0, Math.min(MAX_OUTPUT_LENGTH - this.text.length, masked.length - unsure));
    if (room < masked.length) this.truncated = true;
    const kept = masked.slice(0, room).replace(/[\ud800-\udbff]$/, "");
    this.text += kept;
    if (kept) this.listener?.(kept);
  }
}
