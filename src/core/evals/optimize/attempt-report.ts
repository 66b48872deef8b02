import type { Attempt, Score } from "./loop";

export function fraction({ passed, total }: Score): string {
  return `${passed}/${total}`;
}

type Prefixed<Prefix extends string> = { [Key in keyof Score as `${Prefix}_${Key}`]: Score[Key] | null };

export function historyItem({
  train,
  test,
  ...attempt
}: Attempt): Pick<Attempt, "iteration" | "description"> & Score & Prefixed<"train" | "test"> {
  const prefixed = <Prefix extends string>(prefix: Prefix, score: Score | null): Prefixed<Prefix> =>
    Object.fromEntries(
      Object.keys(train).map((key) => [`${prefix}_${key}`, score?.[key as keyof Score] ?? null]),
    ) as Prefixed<Prefix>;
  return { ...attempt, ...train, ...prefixed("train", train), ...prefixed("test", test) };
}
