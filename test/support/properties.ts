import fc from "fast-check";

/** Checks a fast-check property with a fixed seed, so that a failure repeats. */
export function holds(property, numRuns = 200) {
  return fc.assert(property, { seed: Number(process.env.SKILLDECK_TEST_SEED ?? 20261225), numRuns });
}
