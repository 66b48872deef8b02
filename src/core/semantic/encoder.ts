import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Machine, type Quantized } from "./machine";
import { Tokenizer, type TokenizerFile } from "./tokenizer";
import { type Vector, vectorOf } from "./vectors";
import { Weights } from "./weights";

/** Time grows with the length of a text, and routing gains nothing from more than this. */
const MAX_TOKENS = 128;
/** RoBERTa counts positions from here. */
const FIRST_POSITION = 2;

interface ModelConfig {
  hidden_size: number;
  num_attention_heads: number;
  num_hidden_layers: number;
  layer_norm_eps: number;
}

interface Dense {
  weights: Quantized;
  bias: number;
}

interface Norm {
  gain: number;
  bias: number;
}

type Layer = Record<"query" | "key" | "value" | "mix" | "expand" | "contract", Dense> &
  Record<"afterAttention" | "afterFeeding", Norm>;

/** An XLM-RoBERTa sentence encoder. It blocks its thread, so it runs only in the worker and the builder. */
export class Encoder {
  readonly machine: Machine;
  readonly width: number;
  private readonly config: ModelConfig;
  private readonly tokenizer: Tokenizer;
  private readonly weightsFile: string;
  private readonly afterEmbedding: Norm;
  private readonly layers: Layer[];

  constructor(modelFolder: string, kernelsFile: string) {
    const readJson = (name: string): unknown => JSON.parse(readFileSync(join(modelFolder, name), "utf8"));
    this.machine = new Machine(new WebAssembly.Module(readFileSync(kernelsFile)));
    this.config = readJson("config.json") as ModelConfig;
    this.width = this.config.hidden_size;
    this.tokenizer = new Tokenizer(readJson("tokenizer.json") as TokenizerFile);
    this.weightsFile = join(modelFolder, "model.safetensors");
    [this.afterEmbedding, this.layers] = Weights.use(this.weightsFile, this.machine, (file) => [
      readNorm(file, "embeddings"),
      Array.from({ length: this.config.num_hidden_layers }, (_, depth) => readLayer(file, `encoder.layer.${depth}`)),
    ]);
  }

  /** The texts go through the layers together, which is faster for short ones and changes no vector. */
  embed(texts: readonly string[]): Vector[] {
    const { machine, width } = this;
    const sequences = texts.map((text) => this.tokenizer.encode(text, MAX_TOKENS));
    const starts = [0];
    for (const { length } of sequences) starts.push(starts.at(-1)! + length);
    return machine.temporarily(() => {
      const state = this.lookUp(sequences);
      for (const layer of this.layers) machine.temporarily(() => this.apply(layer, state, starts));
      // The model is trained to sum a text up in its first token.
      return sequences.map((_, text) => vectorOf(machine.floats(state + starts[text]! * width * 4, width)));
    });
  }

  private lookUp(sequences: number[][]): number {
    const { machine, width } = this;
    const ids = sequences.flat();
    const places = sequences.flatMap((sequence) => sequence.map((_, place) => FIRST_POSITION + place));
    const [state, positions, types] = Weights.use(this.weightsFile, machine, (file) => [
      file.rows("embeddings.word_embeddings.weight", ids),
      file.rows("embeddings.position_embeddings.weight", places),
      file.rows("embeddings.token_type_embeddings.weight", [0]),
    ]);
    const [sums, type] = [machine.floats(positions, ids.length * width), machine.floats(types, width)];
    for (let at = 0; at < sums.length; at++) sums[at]! += type[at % width]!;
    this.addAndNormalize(state, positions, ids.length, this.afterEmbedding);
    return state;
  }

  /** `starts` has the first row of each text, and then the number of rows. */
  private apply(layer: Layer, state: number, starts: number[]): void {
    const { machine, width } = this;
    const rows = starts.at(-1)!;
    const through = ({ weights, bias }: Dense, input: number): number =>
      machine.linear(machine.quantize(input, machine.allocateQuantized(rows, weights.width)), weights, bias);

    const [queries, keys, values] = [
      through(layer.query, state),
      through(layer.key, state),
      through(layer.value, state),
    ];
    const shares = machine.allocate((MAX_TOKENS + 4) * 4);
    const heads = this.config.num_attention_heads;
    starts.slice(1).forEach((end, text) => {
      const [offset, length] = [starts[text]! * width * 4, end - starts[text]!];
      machine.kernels.attend(queries + offset, keys + offset, values + offset, length, width, heads, shares);
    });
    this.addAndNormalize(state, through(layer.mix, queries), rows, layer.afterAttention);

    const expanded = through(layer.expand, state);
    machine.kernels.gelu(expanded, rows * layer.expand.weights.rows);
    this.addAndNormalize(state, through(layer.contract, expanded), rows, layer.afterFeeding);
  }

  private addAndNormalize(state: number, change: number, rows: number, { gain, bias }: Norm): void {
    this.machine.kernels.addAndNormalize(state, change, rows, this.width, gain, bias, this.config.layer_norm_eps);
  }
}

function readLayer(file: Weights, layer: string): Layer {
  const dense = (part: string): Dense => ({
    weights: file.quantized(`${layer}.${part}.weight`),
    bias: file.floats(`${layer}.${part}.bias`),
  });
  return {
    query: dense("attention.self.query"),
    key: dense("attention.self.key"),
    value: dense("attention.self.value"),
    mix: dense("attention.output.dense"),
    afterAttention: readNorm(file, `${layer}.attention.output`),
    expand: dense("intermediate.dense"),
    contract: dense("output.dense"),
    afterFeeding: readNorm(file, `${layer}.output`),
  };
}

function readNorm(file: Weights, part: string): Norm {
  return { gain: file.floats(`${part}.LayerNorm.weight`), bias: file.floats(`${part}.LayerNorm.bias`) };
}
