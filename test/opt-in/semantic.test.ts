import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { Encoder } from "../../src/core/semantic/encoder";
import { turnSemanticOn } from "../../src/operations/requests/semantic";
import { checkout, createSandbox, person } from "../support/sandbox";

// Downloads the real model, unless SKILLDECK_TEST_EMBEDDING_MODEL is a folder with its files.
describe("routing by meaning with the real model", function () {
  this.timeout(20 * 60_000);
  let library, modelFolder;

  before(async () => {
    const sandbox = createSandbox({}, { HF_ENDPOINT: process.env.HF_ENDPOINT });
    cpSync(join(checkout, "examples", ".agents"), sandbox.path(".agents"), { recursive: true });
    const project = sandbox.project();
    modelFolder = (await turnSemanticOn.run(project, { from: process.env.SKILLDECK_TEST_EMBEDDING_MODEL }, person))
      .model.folder;
    library = await project.library();
  });

  it("gives the cosines that Hugging Face's tokenizer and ONNX Runtime give", () => {
    const encoder = new Encoder(modelFolder, join(checkout, "dist", "kernels.wasm"));
    const expected = {
      "Pourquoi cette requête est-elle lente ?": 0.9702,
      "这个查询为什么慢？": 0.826,
      "Bake a lemon cake 🍋 for 12 people": 0.4543,
    };
    const [first, ...others] = encoder.embed(["Why is this query slow?", ...Object.keys(expected)]);
    Object.values(expected).forEach((cosine, text) => {
      const { steps, scale } = others[text];
      const found = steps.reduce((sum, step, at) => sum + step * first.steps[at], 0) * scale * first.scale;
      assert.ok(Math.abs(found - cosine) < 0.003, `${found} for ${cosine}`);
    });
  });

  for (const [request, expected] of [
    ["Trouve les liens cassés dans la documentation", ["link-check"]],
    ["Warum ist diese Datenbankabfrage so langsam?", ["slow-query"]],
    ["Resume esta hoja de cálculo: filas, totales y promedios", ["csv-summary"]],
    ["这个数据库查询为什么这么慢？", ["slow-query"]],
    ["ドキュメントのリンク切れを探して", ["link-check"]],
    ["What should I cook tonight?", []],
    ["Quel temps fera-t-il demain à Lyon ?", []],
  ]) {
    it(`routes "${request}"`, async () => {
      const { mode, selected } = await library.route(request);
      assert.deepEqual([mode, selected.map(({ skill }) => skill.name)], ["meaning", expected]);
    });
  }
});
