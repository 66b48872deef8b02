import * as z from "zod";

/** A map from names to entries. Keys that start with `_` are comments, as in parasite-skill's example config. */
export function named<Entry extends z.ZodType>(entry: Entry): z.ZodType<Record<string, z.output<Entry>>> {
  return z.preprocess(
    (value) =>
      value && typeof value === "object" && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).filter(([name]) => !name.startsWith("_")))
        : value,
    z.record(z.string(), entry),
  );
}
