import assert from "node:assert/strict";
import { join } from "node:path";
import fc from "fast-check";
import { Encoder } from "../../../src/core/semantic/encoder";
import { Tokenizer } from "../../../src/core/semantic/tokenizer";
import { cosines } from "../../../src/core/semantic/vectors";
import { holds } from "../../support/properties";
import { checkout, createSandbox } from "../../support/sandbox";
import { EPSILON, HEADS, tensorsOf, tinyModel, WIDTH } from "../../support/tiny-model";

const dot = (left, right) => [...left].reduce((sum, value, at) => sum + value * right[at], 0);
const cosine = (left, right) => dot(left, right) / Math.sqrt(dot(left, left) * dot(right, right));

/** The textbook forward pass, in doubles. */
function referenceVector(tensors, ids) {
  const row = (name, at) => {
    const { shape, values } = tensors[name];
    return [...values.subarray(at * shape[1], (at + 1) * shape[1])];
  };
  const plus = (left, right) => left.map((value, at) => value + right[at]);
  const dense = (part, x) =>
    [...tensors[`${part}.bias`].values].map((bias, at) => bias + dot(x, row(`${part}.weight`, at)));
  const norm = (part, x) => {
    const mean = x.reduce((sum, value) => sum + value) / WIDTH;
    const centred = x.map((value) => value - mean);
    const spread = Math.sqrt(dot(centred, centred) / WIDTH + EPSILON);
    const [gain, bias] = ["weight", "bias"].map((kind) => tensors[`${part}.LayerNorm.${kind}`].values);
    return centred.map((value, at) => (value / spread) * gain[at] + bias[at]);
  };
  const gelu = (x) => 0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3)));

  let states = ids.map((id, place) => {
    const parts = Object.entries({ word: id, position: place + 2, token_type: 0 });
    return norm(
      "embeddings",
      parts.map(([table, at]) => row(`embeddings.${table}_embeddings.weight`, at)).reduce(plus),
    );
  });
  for (const layer of ["encoder.layer.0", "encoder.layer.1"]) {
    const [queries, keys, values] = ["query", "key", "value"].map((part) =>
      states.map((state) => dense(`${layer}.attention.self.${part}`, state)),
    );
    const size = WIDTH / HEADS;
    states = states.map((state, token) => {
      const attended = Array.from({ length: HEADS }, (_, head) => {
        const slice = (vector) => vector.slice(head * size, (head + 1) * size);
        const shares = keys.map((key) => Math.exp(dot(slice(queries[token]), slice(key)) / Math.sqrt(size)));
        const total = shares.reduce((sum, share) => sum + share);
        return values.map((value, at) => slice(value).map((x) => (x * shares[at]) / total)).reduce(plus);
      }).flat();
      const mixed = norm(`${layer}.attention.output`, plus(state, dense(`${layer}.attention.output.dense`, attended)));
      const expanded = dense(`${layer}.intermediate.dense`, mixed).map(gelu);
      return norm(`${layer}.output`, plus(mixed, dense(`${layer}.output.dense`, expanded)));
    });
  }
  return states[0];
}

describe("the encoder", () => {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  const tensors = tensorsOf((name) => random() / 2 + Number(name.endsWith("LayerNorm.weight")));
  const { files } = tinyModel(tensors);
  const tokenizer = new Tokenizer(JSON.parse(files["tokenizer.json"]));
  const texts = fc.array(fc.string({ maxLength: 40 }), { minLength: 1, maxLength: 7 });
  let encoder;
  before(() => (encoder = new Encoder(createSandbox(files).folder, join(checkout, "dist", "kernels.wasm"))));

  it("agrees with a plain forward pass", () => {
    for (const text of ["", "a", "invoice", "the garden photo", "long ".repeat(100)]) {
      const agreement = cosine(encoder.embed([text])[0].steps, referenceVector(tensors, tokenizer.encode(text, 128)));
      assert.ok(agreement > 0.9998, `${text}: ${agreement}`);
    }
  });

  it("gives a text the same vector alone as among others", () =>
    holds(
      fc.property(texts, (all) =>
        assert.deepEqual(
          encoder.embed(all),
          all.flatMap((text) => encoder.embed([text])),
        ),
      ),
      30,
    ));

  it("finds the cosines of any number of vectors", () =>
    holds(
      fc.property(texts, texts, (left, right) => {
        const [probes, targets] = [encoder.embed(left), encoder.embed(right)];
        cosines(encoder.machine, probes, targets).forEach((row, probe) => {
          assert.equal(row.length, targets.length);
          row.forEach((found, at) =>
            assert.ok(Math.abs(found - cosine(probes[probe].steps, targets[at].steps)) < 1e-5),
          );
        });
      }),
      30,
    ));
});

describe("the tokenizer", () => {
  const scores = { "<s>": 0, "</s>": 0, "<unk>": 0, "▁": -1, "▁ab": -2, "▁a": -2, bc: -2, c: -9, fi: -3 };
  const pieces = Object.keys(scores);
  const tokenizer = new Tokenizer({ model: { unk_id: 2, vocab: Object.entries(scores) } });
  const spell = (text) => tokenizer.encode(text, 20).map((id) => pieces[id]);

  it("takes the likeliest spelling, not the longest first piece", () =>
    assert.deepEqual(spell("abc"), ["<s>", "▁a", "bc", "</s>"]));

  it("normalises ligatures, wide letters and spaces", () =>
    assert.deepEqual(spell("\ufeff ａb\r\n\tﬁ "), spell("ab fi")));

  it("makes one token of a run of unknown characters", () =>
    assert.deepEqual(spell("ab😀😀c"), ["<s>", "▁ab", "<unk>", "c", "</s>"]));

  it("keeps any text within the limit, between the two marks", () =>
    holds(
      fc.property(fc.string({ unit: "binary", maxLength: 300 }), fc.integer({ min: 2, max: 12 }), (text, limit) => {
        const ids = tokenizer.encode(text, limit);
        return ids.length <= limit && ids[0] === 0 && ids.at(-1) === 1;
      }),
    ));
});
