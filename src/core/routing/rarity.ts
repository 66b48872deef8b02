import commonWords from "./common-words.json";

const SHARE_OF_RARE_WORD = 0.001;

let shares: Map<string, number> | undefined;

/** The share of public skills that have a word with this stem. bench/common-words.ts measures it. */
export function usualShare(stem: string): number {
  return table().get(stem) ?? SHARE_OF_RARE_WORD;
}

export function isCommonWord(stem: string): boolean {
  return table().has(stem);
}

function table(): Map<string, number> {
  if (shares) return shares;
  shares = new Map();
  for (const { share, stems } of commonWords) for (const stem of stems.split(" ")) shares.set(stem, share);
  return shares;
}
