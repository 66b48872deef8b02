/**
 * The index holds 30-bit hashes and no words, which keeps it small and lets a lookup run on the bytes as they were
 * read. V8 keeps integers of that size unboxed.
 */
export function keyOf(term: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  const mixed = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 2;
}

/** Sixteen bits, and never 0, are enough to tell the words of one skill apart. */
export function shortKey(key: number): number {
  return (key % 0xffff) + 1;
}
