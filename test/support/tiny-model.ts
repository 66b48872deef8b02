import { once } from "node:events";
import { createServer } from "node:http";
import { sha256 } from "../../src/core/system/disk";

export const WIDTH = 64;
export const HEADS = 4;
export const EPSILON = 1e-5;
const INNER = 32;

/** The tiny model knows that the words of each line mean the same, and nothing else. */
const SYNONYMS = [
  ["invoice", "invoices", "bill", "facture", "发票"],
  ["photo", "photos", "snapshot", "cliché"],
  ["database", "datastore"],
  ["garden", "jardin"],
];
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

export const VOCABULARY = [
  ...["<s>", "<pad>", "</s>", "<unk>", "▁", ...LETTERS],
  ...SYNONYMS.flat().map((word) => `▁${word}`),
];

/** Every tensor of an XLM-RoBERTa with two layers, as `{shape, values}`. `valueOf(name, row, column)` fills them. */
export function tensorsOf(valueOf) {
  const shapes = {
    "embeddings.word_embeddings.weight": [VOCABULARY.length, WIDTH],
    "embeddings.position_embeddings.weight": [130, WIDTH],
    "embeddings.token_type_embeddings.weight": [2, WIDTH],
  };
  const add = (part, ...shape) => Object.assign(shapes, { [`${part}.weight`]: shape, [`${part}.bias`]: [shape[0]] });
  add("embeddings.LayerNorm", WIDTH);
  for (const layer of ["encoder.layer.0", "encoder.layer.1"]) {
    for (const part of ["self.query", "self.key", "self.value", "output.dense"])
      add(`${layer}.attention.${part}`, WIDTH, WIDTH);
    add(`${layer}.attention.output.LayerNorm`, WIDTH);
    add(`${layer}.intermediate.dense`, INNER, WIDTH);
    add(`${layer}.output.dense`, WIDTH, INNER);
    add(`${layer}.output.LayerNorm`, WIDTH);
  }
  return Object.fromEntries(
    Object.entries(shapes).map(([name, shape]) => {
      const [rows, columns = 1] = shape;
      const values = Float32Array.from({ length: rows * columns }, (_, at) =>
        valueOf(name, Math.floor(at / columns), at % columns),
      );
      new Uint32Array(values.buffer).forEach((bits, at, all) => (all[at] = bits & 0xffff0000));
      return [name, { shape, values }];
    }),
  );
}

/** With these weights a text's vector is the average of its tokens', in which a known word outweighs any letters. */
function averaging(name, row, column) {
  if (name.includes("word_embeddings")) {
    const meaning = SYNONYMS.findIndex((words) => words.includes(VOCABULARY[row].slice(1)));
    const axis = meaning === -1 ? SYNONYMS.length + LETTERS.indexOf(VOCABULARY[row]) + 1 : meaning;
    const strength = meaning !== -1 ? 1 : axis > SYNONYMS.length ? 1e-3 : 1e-5;
    return column >> 1 === axis ? strength * (column % 2 ? -1 : 1) : 0;
  }
  if (/layer\.0\.attention\.(self\.value|output\.dense)\.weight/.test(name)) return Number(row === column);
  return Number(name.endsWith("LayerNorm.weight"));
}

/** A model's three files, and the description that pins them. */
export function tinyModel(tensors = tensorsOf(averaging)) {
  const config = { hidden_size: WIDTH, num_attention_heads: HEADS, num_hidden_layers: 2, layer_norm_eps: EPSILON };
  const files = {
    "config.json": Buffer.from(JSON.stringify(config)),
    "tokenizer.json": Buffer.from(
      JSON.stringify({ model: { unk_id: 3, vocab: VOCABULARY.map((piece) => [piece, -5]) } }),
    ),
    "model.safetensors": safetensors(tensors),
  };
  const pins = Object.entries(files).map(([name, bytes]) => [name, { bytes: bytes.length, sha256: sha256(bytes) }]);
  const model = { name: "tests/tiny", revision: "a".repeat(40), license: "MIT", dimensions: WIDTH };
  return { files, model: { ...model, files: Object.fromEntries(pins) } };
}

function safetensors(tensors) {
  const [header, parts] = [{}, []];
  let offset = 0;
  for (const [name, { shape, values }] of Object.entries(tensors)) {
    parts.push(Buffer.from(Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16).buffer));
    header[name] = { dtype: "BF16", shape, data_offsets: [offset, (offset += values.length * 2)] };
  }
  const [text, length] = [Buffer.from(JSON.stringify(header)), Buffer.alloc(8)];
  length.writeBigUInt64LE(BigInt(text.length));
  return Buffer.concat([length, text, ...parts]);
}

/** A hub on loopback, which redirects to its files as the real one does. Set `hub.send` to misbehave. */
export async function serveModel({ model, files }) {
  const server = createServer((request, response) => {
    const name = request.url.split("/").at(-1);
    if (request.url === `/${model.name}/resolve/${model.revision}/${name}`) {
      hub.requested.push(name);
      response.writeHead(302, { location: `/blobs/${name}` }).end();
    } else if (request.url.startsWith("/blobs/")) hub.send(response, files[name], name);
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const hub = {
    url: `http://127.0.0.1:${server.address().port}`,
    requested: [],
    send: (response, bytes) => response.end(bytes),
    close: () => server.close().closeAllConnections(),
  };
  return hub;
}
