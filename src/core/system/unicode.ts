/** Unicode's stream-safe format allows 30 combining marks in a row. The two half-width signs decompose into marks. */
const OVERLONG_MARKS = /([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+/gu;

/**
 * `String.normalize` for untrusted text. Sorting a run of combining marks takes time that grows with the square of its
 * length, so a run that is longer than any language needs is cut short first.
 */
export function normalize(text: string, form: "NFC" | "NFD" | "NFKC"): string {
  return /[\u0080-\uffff]/.test(text) ? text.replace(OVERLONG_MARKS, "$1").normalize(form) : text;
}
