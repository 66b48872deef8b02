import { Encoder } from "./encoder";
import { VectorCache } from "./vector-cache";
import { cosines, type Vector } from "./vectors";
import { contentWords } from "./words";

/** Below this cosine, the nearest word is more often a look-alike than a translation. */
const TRANSLATION_BAR = 0.86;

export interface MeaningFiles {
  modelFolder: string;
  kernels: string;
  vectors: string;
  dimensions: number;
}

export interface Comparison {
  /** The request's cosine with each summary. */
  similarities: Float32Array;
  /** A word of the request → the summaries' word that means the same. */
  translations: Map<string, string>;
}

/** The vectors of skills' summaries, and of the words in them. This is all the heavy work of routing by meaning. */
export class Meanings {
  private readonly cache: VectorCache;
  private readonly wordsBySummary = new Map<string, string[]>();
  private readonly complete = new Set<string>();
  private loaded: Encoder | undefined;

  constructor(private readonly files: MeaningFiles) {
    this.cache = new VectorCache(files.vectors, files.dimensions);
    this.cache.refresh();
  }

  /** Those of `summaries` that `learn` has yet to see, in this process or another. */
  unlearned(summaries: readonly string[]): string[] {
    const doubtful = summaries.filter((summary) => !this.complete.has(summary));
    if (doubtful.length > 0) this.cache.refresh();
    for (const summary of doubtful) if (this.lacking(summary).length === 0) this.complete.add(summary);
    return doubtful.filter((summary) => !this.complete.has(summary));
  }

  async learn(summary: string): Promise<void> {
    const texts = this.lacking(summary);
    if (texts.length > 0) await this.cache.add(texts, this.encoder().embed(texts));
  }

  /** Every summary must have been learned. Nothing of the request is kept. */
  compare(request: string, foreignWords: readonly string[], summaries: readonly string[]): Comparison {
    const encoder = this.encoder();
    const [ofRequest, ...ofWords] = encoder.embed([request, ...foreignWords]);
    const [similarities] = cosines(encoder.machine, [ofRequest!], this.vectorsOf(summaries));
    const translations = new Map<string, string>();
    if (ofWords.length > 0) {
      const vocabulary = [...new Set(summaries.flatMap((summary) => this.wordsIn(summary)))];
      cosines(encoder.machine, ofWords, this.vectorsOf(vocabulary)).forEach((row, position) => {
        const nearest = row.reduce((best, cosine, at) => (cosine > row[best]! ? at : best), 0);
        if (row[nearest]! >= TRANSLATION_BAR) translations.set(foreignWords[position]!, vocabulary[nearest]!);
      });
    }
    return { similarities: similarities!, translations };
  }

  private lacking(summary: string): string[] {
    return [summary, ...this.wordsIn(summary)].filter((text) => !this.cache.get(text));
  }

  private vectorsOf(texts: readonly string[]): Vector[] {
    return texts.map((text) => this.cache.get(text)!);
  }

  private wordsIn(summary: string): string[] {
    if (!this.wordsBySummary.has(summary)) this.wordsBySummary.set(summary, contentWords(summary));
    return this.wordsBySummary.get(summary)!;
  }

  private encoder(): Encoder {
    return (this.loaded ??= new Encoder(this.files.modelFolder, this.files.kernels));
  }
}
