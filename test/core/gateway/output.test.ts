import assert from "node:assert/strict";
import fc from "fast-check";
import { MAX_OUTPUT_LENGTH, Output } from "../../../src/core/gateway/output";
import { holds } from "../../support/properties";

const SECRET = "correct-horse-battery";
const KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC";

function collect(chunks) {
  const heard = [];
  const output = new Output([SECRET], (text) => heard.push(text));
  for (const chunk of chunks) output.write(chunk);
  output.end();
  assert.equal(heard.join(""), output.text);
  return output;
}

describe("a script's output", () => {
  it("is masked alike wherever the chunks break", () => {
    const key = `-----BEGIN PRIVATE KEY-----\n${KEY_LINE}\n${KEY_LINE}\n-----END PRIVATE KEY-----`;
    const text = `react@18.2.0  /api/users\r\n\n${SECRET}\n${key}\nAuthorization: Bearer abc123def456\nlast`;
    const masked =
      "react@18.2.0  /api/users\r\n\n<redacted>\n<private-key-redacted>\nAuthorization: Bearer <redacted>\nlast";
    holds(
      fc.property(fc.array(fc.nat(text.length)), (cuts) => {
        const edges = [0, ...cuts.sort((left, right) => left - right), text.length];
        assert.equal(collect(edges.slice(1).map((end, index) => text.slice(edges[index], end))).text, masked);
      }),
    );
  });

  it("is cut at the limit, without the start of a secret that lies across it", () => {
    const output = collect([`${"x ".repeat(MAX_OUTPUT_LENGTH / 2 - 4)}${SECRET}`, " y".repeat(50_000)]);
    assert.deepEqual([output.text.length, output.truncated], [MAX_OUTPUT_LENGTH, true]);
    assert.doesNotMatch(output.text, /correct/);
  });

  it("is whole when it just fits", () => {
    assert.equal(collect(["x".repeat(MAX_OUTPUT_LENGTH)]).truncated, false);
  });
});
