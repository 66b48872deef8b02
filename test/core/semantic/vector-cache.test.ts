import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { VectorCache } from "../../../src/core/semantic/vector-cache";
import { vectorFrom } from "../../../src/core/semantic/vectors";
import { temporaryFolder } from "../../support/sandbox";

const vectors = [vectorFrom(Int8Array.of(1, -2, 127, -127)), vectorFrom(Int8Array.of(0, 5, 6, 7))];

describe("the vector cache", () => {
  let file;
  beforeEach(() => (file = join(temporaryFolder(), "new", "vectors")));

  function reopened(...texts) {
    const cache = new VectorCache(file, 4);
    cache.refresh();
    return texts.map((text) => cache.get(text));
  }

  it("shares what several writers add", async () => {
    const texts = ["__proto__", "é"];
    await Promise.all(texts.map((text, at) => new VectorCache(file, 4).add([text], [vectors[at]])));
    assert.deepEqual(reopened(...texts, "other"), [...vectors, undefined]);
  });

  it("loses only the record that a changed byte is in", async () => {
    await new VectorCache(file, 4).add(["first", "second"], vectors);
    const sound = readFileSync(file);
    for (let at = 0; at < sound.length / 2; at++) {
      writeFileSync(file, sound.with(at, sound[at] ^ 1));
      assert.deepEqual(reopened("first", "second"), [undefined, vectors[1]]);
    }
  });

  it("goes on after half a record", async () => {
    await new VectorCache(file, 4).add(["first"], [vectors[0]]);
    appendFileSync(file, "cut off");
    await new VectorCache(file, 4).add(["second"], [vectors[1]]);
    assert.deepEqual(reopened("first", "second"), vectors);
  });
});
