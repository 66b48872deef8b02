import * as z from "zod";

/** An optional function in an operation's input, for what comes while it runs. */
export function callback<T>(): z.ZodOptional<z.ZodCustom<T, T>> {
  return z.custom<T>((value) => typeof value === "function").optional();
}
