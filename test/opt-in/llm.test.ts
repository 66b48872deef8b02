import assert from "node:assert/strict";
import { declaring, withScripts } from "../support/scripts";

const { SKILLDECK_LLM_URL, SKILLDECK_LLM_MODEL, SKILLDECK_LLM_API_KEY } = process.env;
const REQUEST = "Call the demo__count tool to count the sprockets of the widget named blue, then tell me the number.";

describe("llm against a real server", function () {
  this.timeout(20 * 60_000);
  let demo;

  before(async () => {
    assert.ok(
      SKILLDECK_LLM_URL && SKILLDECK_LLM_MODEL,
      "Set SKILLDECK_LLM_URL and SKILLDECK_LLM_MODEL: see docs/models.md.",
    );
    const argsSchema = {
      type: "object",
      required: ["widget"],
      properties: { widget: { type: "string", maxLength: 20 } },
    };
    demo = withScripts(
      { "count.sh": 'echo "The widget ${1#widget=} has 4817 sprockets."' },
      {
        header: declaring({ demo__count: { description: "Counts the sprockets of one widget.", argsSchema } }),
        env: { SKILLDECK_LLM_URL, SKILLDECK_LLM_MODEL, SKILLDECK_LLM_API_KEY },
      },
    );
    await demo.approve();
  });

  async function ask(...flags) {
    const limits = ["--max-output-tokens", "100", "--timeout", "600000"];
    const { code, json, stderr } = await demo.cli(["llm", REQUEST, "--json", ...limits, ...flags]);
    assert.equal(code, 0, stderr);
    assert.deepEqual(json.selectedSkills, ["demo"]);
    return json;
  }

  it("gets an answer without tools", async () => {
    assert.notEqual((await ask("--no-tools")).response.trim(), "");
  });

  // Whether the model uses its tools well is the model's affair, so that is printed and not asserted.
  it("ends the loop, with every script call in the ledger", async () => {
    const { tool_calls, response, notes } = await ask("--max-tool-calls", "2");
    console.log({ tool_calls, response, notes, usedTheResult: response.includes("4817") });
    assert.deepEqual(
      demo.ledger().filter(({ status }) => status === 0).length,
      tool_calls.filter(({ name, ok }) => name === "demo__count" && ok).length,
    );
    assert.ok(response.trim() || notes.length > 0);
  });
});
