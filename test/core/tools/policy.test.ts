import assert from "node:assert/strict";
import fc from "fast-check";
import { matchesPattern } from "../../../src/core/system/patterns";
import { policyOf, timeoutFor, verdictOn } from "../../../src/core/tools/policy";
import { holds } from "../../support/properties";

const layer = (file, trusted, tools) => ({ file, trusted, settings: { tools } });
const user = (tools) => layer("user", true, tools);
const cloned = (tools) => layer("cloned", false, tools);
const trusted = (tools) => layer("trusted", true, tools);
const scope = { keys: ["profile:p", "sets:s"], trusted: true };

function allowed(layers, scope) {
  const policy = policyOf({ layers, problems: [] }, { scope });
  return [..."abc"]
    .filter((stem) => verdictOn(policy, { name: `x__${stem}`, skill: "x", path: `scripts/${stem}.py` }).allowed)
    .join("");
}

describe("tool policy", () => {
  it("lets deny win, from any layer", () => {
    assert.equal(allowed([]), "abc");
    assert.equal(allowed([trusted({ allow: ["*"] }), user({ deny: ["x__a"] })]), "bc");
    assert.equal(allowed([cloned({}), cloned({ deny: ["*b"] }), user({ allow: ["x__?"] })]), "ac");
  });

  it("lets a project's allow list narrow at once, and replace the user's only when trusted", () => {
    assert.equal(allowed([cloned({ allow: ["x__b", "x__c"] }), user({ allow: ["x__a", "x__b"] })]), "b");
    assert.equal(allowed([trusted({ allow: ["x__b", "x__c"] }), user({ allow: ["x__a", "x__b"] })]), "bc");
  });

  it("adds a scope's lists to the base lists, and widens only through trusted ones", () => {
    const tools = {
      allow: ["x__a", "x__c"],
      scoped: { "profile:p": { allow: ["x__b"] }, "sets:s": { deny: ["x__c"] } },
    };
    assert.equal(allowed([user(tools)]), "ac");
    assert.equal(allowed([user(tools)], scope), "ab");
    assert.equal(allowed([cloned(tools)], scope), "a");
    assert.equal(allowed([user(tools)], { ...scope, trusted: false }), "a");
  });

  it("takes variables and the working folder only from trusted layers", () => {
    const tools = { env: ["A"], cwd: "skill", scoped: { "sets:s": { env: ["B"] } } };
    const pick = (layers) => {
      const { env, cwd } = policyOf({ layers, problems: [] }, { scope });
      return [env.sort(), cwd];
    };
    assert.deepEqual(pick([cloned(tools), user({ env: ["U"] })]), [["U"], "project"]);
    assert.deepEqual(pick([trusted(tools), user({ env: ["U"] })]), [["A", "B", "U"], "skill"]);
  });

  it("orders timeouts: the flag, the scope, the config, the tool's own, the default", () => {
    const timeout = (layers, own, asked) =>
      timeoutFor(policyOf({ layers, problems: [] }, { scope }), { timeoutMs: own }, asked);
    const tools = { timeoutMs: 4000, scoped: { "profile:p": { timeoutMs: 5000 }, "sets:s": { timeoutMs: 6000 } } };
    assert.deepEqual(
      [timeout([user(tools)], 3000, 7000), timeout([user(tools)], 3000), timeout([user({ timeoutMs: 4000 })], 3000)],
      [7000, 6000, 4000],
    );
    assert.deepEqual([timeout([], 3000), timeout([]), timeout([], 1), timeout([], 1e9)], [3000, 30_000, 1000, 300_000]);
    assert.equal(timeout([cloned({ timeoutMs: 9000 }), user({ timeoutMs: 4000 })]), 4000);
  });

  it("denies a renamed script under its short name too", () => {
    const policy = policyOf({ layers: [user({ deny: ["x__run"] })], problems: [] });
    assert.equal(verdictOn(policy, { name: "x__run_sh", skill: "x", path: "scripts/run.sh" }).allowed, false);
  });

  it("never lets an untrusted layer allow what the user's does not", () => {
    const patterns = fc.subarray(["x__a", "x__b", "x__c", "*"]);
    const rules = { allow: patterns, deny: fc.subarray(["x__a"]) };
    const tools = fc.record({ ...rules, scoped: fc.record({ "profile:p": fc.record(rules) }) });
    holds(
      fc.property(tools, tools, (theirs, mine) =>
        [...allowed([cloned(theirs), user(mine)], scope)].every((stem) => allowed([user(mine)], scope).includes(stem)),
      ),
    );
  });

  it("matches patterns as the equivalent regex does", () => {
    const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
    holds(
      fc.property(text("abA.*?"), text("abA."), (pattern, name) => {
        const source = pattern.replaceAll(".", "\\.").replaceAll("*", ".*").replaceAll("?", ".");
        return matchesPattern(pattern, name) === new RegExp(`^${source}$`).test(name);
      }),
      2000,
    );
  });
});
