import recorded from "../fixtures/recorded-clients.json";
import { assertBudgetAgrees, assertWhyAgrees } from "../oracles/agreement";
import { CATALOGS, LOADING, prepare, runsOf } from "../oracles/scenarios";

// `npm run test:clients -- --record` wrote the recording, on Linux.
describe("what the real clients did", () => {
  for (const [kind, scenarios, assertAgrees] of [
    ["why", LOADING, assertWhyAgrees],
    ["budget", CATALOGS, assertBudgetAgrees],
  ]) {
    for (const { scenario, client } of runsOf(scenarios)) {
      it(`${kind} agrees with ${client} on ${scenario.id}`, async () => {
        await assertAgrees(
          await prepare(scenario, client),
          client,
          scenario,
          recorded[`${kind} ${scenario.id} ${client}`],
        );
      });
    }
  }
});
