import { maskSecrets } from "../system/redact";

const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|[\w-]{4,12}: [^\n]{0,200}\n){0,40}[A-Za-z0-9+/]{16}/g;
const WORD = /[\w+/.~!@#%^*-]{8,}/g;
const PLACEHOLDER = /x{4}|\*{3}|\.{3}|your|example|placeholder|dummy|sample|redacted|change_?me|replace|[_-]here\b/i;
/** A secret's name, quotes and scheme stand within this many characters of it. */
const CONTEXT = 120;

/**
 * The offsets of credentials in `text`. Masking may err towards hiding, but an alarm may not: so of what `maskSecrets`
 * would hide, this keeps what has a vendor's shape or looks random, and is no placeholder.
 */
export function findSecrets(text: string): number[] {
  const keys = [...text.matchAll(PRIVATE_KEY)].map(({ index }) => index);
  const words = [...text.matchAll(WORD)].filter(({ 0: word, index }) => {
    if (!/[\d_-]|^A[KS]IA|^AIza/.test(word)) return false;
    const isPassword = /:\/\/[^\s/:@]{0,99}:$/.test(text.slice(Math.max(0, index - CONTEXT), index));
    const value = isPassword ? word.slice(0, word.lastIndexOf("@")) : word;
    if (PLACEHOLDER.test(value)) return false;
    if (value.length >= 16 && maskSecrets(value) !== value) return true;
    if (!looksRandom(value)) return false;
    const before = text.slice(Math.max(0, index - CONTEXT), index).replace(/^[^]*\n/, "");
    return (
      !/public\w*\W+$/i.test(before) &&
      !maskSecrets(before + text.slice(index, index + word.length + 1)).includes(value)
    );
  });
  return [...keys, ...words.map(({ index }) => index)];
}

/** Names such as `oauth2_client` change between letters and digits once or twice, and generated keys do all along. */
function looksRandom(value: string): boolean {
  const mixes = value.match(/[A-Za-z]\d|\d[A-Za-z]/g)?.length ?? 0;
  const humps = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return value.length >= 10 && (mixes >= 3 || (mixes >= 1 && value.length >= 16 && mixes + humps >= 5));
}
