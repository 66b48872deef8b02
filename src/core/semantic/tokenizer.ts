/** The part of a tokenizer.json that describes a SentencePiece unigram model. */
export interface TokenizerFile {
  model: { unk_id: number; vocab: [piece: string, logLikelihood: number][] };
}

const WORD_START = "▁";
const MAX_PIECE_LENGTH = 16;
const UNKNOWN_SCORE = -30;

/** XLM-RoBERTa's tokenizer. Hugging Face's own JavaScript one needs over a second and 140 MB to load this vocabulary. */
export class Tokenizer {
  private readonly ids = new Map<string, number>();
  private readonly scores: Float64Array;
  private readonly unknown: number;

  constructor({ model }: TokenizerFile) {
    this.unknown = model.unk_id;
    this.scores = new Float64Array(model.vocab.length);
    model.vocab.forEach(([piece, score], id) => {
      this.ids.set(piece, id);
      this.scores[id] = score;
    });
  }

  /** At most `limit` ids, the marks for start and end included. */
  encode(text: string, limit: number): number[] {
    const start = text.slice(0, limit * MAX_PIECE_LENGTH).normalize("NFKC");
    const ids = [this.ids.get("<s>")!];
    for (const [word] of start.matchAll(/[^\s\p{Cc}\p{Cf}]+/gu)) {
      if (ids.length < limit) ids.push(...this.likeliestPieces(WORD_START + word));
    }
    return [...ids.slice(0, limit - 1), this.ids.get("</s>")!];
  }

  /** Viterbi: `best[end]` is the last step of the likeliest way to spell the word up to `end`. */
  private likeliestPieces(word: string): number[] {
    const best = [{ score: 0, start: 0, id: this.unknown }];
    for (let end = 1; end <= word.length; end++) {
      let step = { score: best[end - 1]!.score + UNKNOWN_SCORE, start: end - 1, id: this.unknown };
      for (let start = Math.max(0, end - MAX_PIECE_LENGTH); start < end; start++) {
        const id = this.ids.get(word.slice(start, end));
        if (id === undefined) continue;
        const score = best[start]!.score + this.scores[id]!;
        if (score > step.score) step = { score, start, id };
      }
      best.push(step);
    }
    const ids: number[] = [];
    for (let end = word.length; end > 0; end = best[end]!.start) {
      const { id } = best[end]!;
      if (id !== this.unknown || ids.at(-1) !== id) ids.push(id);
    }
    return ids.reverse();
  }
}
