import assert from "node:assert/strict";
import { checkEndpoint, resolveEndpoint } from "../../../src/core/model/endpoint";

describe("the endpoint rule", () => {
  it("takes loopback in any spelling, with or without the path's end", () => {
    const typed = [
      "http://localhost:1/v1/",
      "http://127.1:1/v1/chat/completions",
      "http://[::1]:1",
      "http://LOCALHOST/v1?a=b",
    ];
    assert.deepEqual(
      typed.map((url) => checkEndpoint(url, false)),
      ["http://localhost:1/v1", "http://127.0.0.1:1/v1", "http://[::1]:1", "http://localhost/v1?a=b"],
    );
  });

  it("wants both HTTPS and the flag for anything else", () => {
    for (const host of ["api.example", "localhost.example", "127.0.0.1.example", "192.0.2.1", "[2001:db8::1]"]) {
      assert.throws(() => checkEndpoint(`http://${host}/v1`, true), /HTTPS/);
      assert.throws(() => checkEndpoint(`https://${host}/v1`, false), /--allow-remote/);
      assert.equal(checkEndpoint(`https://${host}/v1`, true), `https://${host}/v1`);
    }
  });

  it("refuses what is not an HTTP URL, and a key inside one", () => {
    for (const url of ["localhost:8080", "file:///x", "", "http://localhost@api.example/", "http://a:b@localhost/"]) {
      assert.throws(() => checkEndpoint(url, true), { code: "refused-endpoint" });
    }
  });

  it("prefers a flag to Skilldeck's variable, and that to parasite-skill's", () => {
    const env = {
      ...{
        PARASITE_SKILL_LLM_URL: "http://localhost:1",
        PARASITE_SKILL_LLM_MODEL: "old",
        PARASITE_SKILL_LLM_API_KEY: "old",
      },
      ...{ SKILLDECK_LLM_MODEL: "new", SKILLDECK_LLM_API_KEY: "new\n" },
    };
    assert.deepEqual(resolveEndpoint({ model: "flag" }, env), {
      baseUrl: "http://localhost:1",
      model: "flag",
      apiKey: "new",
    });
    assert.equal(resolveEndpoint({}, {}), undefined);
  });
});
