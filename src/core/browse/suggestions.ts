/** Finds the skills that are written for something that the project uses. It knows no skill and no product by name. */
import type { Dependency } from "./manifests";
import type { Listing, Shelf } from "./shelf";

const PER_PRODUCT = 3;
const MAX_SUGGESTIONS = 24;
const MAX_DEPENDENCIES = 2000;
const MAX_RELATED = 10;
/** A shorter part of a package's name, such as "ui", says too little to stand for it. */
const MIN_PART_LENGTH = 4;
/** What a package's name adds to its product's, as in `stripe-python` or `aws-sdk`. */
const PACKAGING = /^(?:js|ts|py|python|node|go|rs|sdk|api|client|core|lib|cli)$/;
/** A word that is written like a name: with a capital in the middle of a sentence, or with one inside it. */
const PROPER_NAME = /(?<=[a-z,] |[(/-])[A-Z][A-Za-z\d]*|(?<=[a-z,] [A-Z]\w* )[A-Z]\w*|\b[A-Z][a-z]*[A-Z]\w*/g;

export interface Suggestion {
  listing: Listing;
  because: Dependency;
}

/**
 * A skill is suggested if its name has a dependency's product in it, and no product that the project lacks: a React
 * project gets a skill for React, and none for React Native. Within one product, the index chooses.
 */
export async function suggestFor(
  shelf: Shelf,
  dependencies: Dependency[],
  isWanted: (listing: Listing) => boolean,
): Promise<Suggestion[]> {
  const used = new Set(dependencies.flatMap(({ name }) => wordsOf(name)));
  const candidates = shelf.listings
    .map((listing) => ({ listing, name: ` ${wordsOf(listing.name).join(" ")} `, products: productsOf(listing) }))
    .filter(({ listing, products }) => products.every((word) => used.has(word) || word === publisherOf(listing)));
  // A single word may be an ordinary one, as `debug` is, so the skill must write it as a name.
  const writtenFor = (product: string): Listing[] =>
    candidates
      .filter(({ name }) => name.includes(` ${product} `))
      .filter(({ listing, products }) => product.includes(" ") || [...products, publisherOf(listing)].includes(product))
      .map(({ listing }) => listing);

  const groups = new Map<string, Suggestion[]>();
  for (const because of dependencies.slice(0, MAX_DEPENDENCIES)) {
    const product = productNamesOf(because.name).find((name) => writtenFor(name).length > 0);
    if (!product || groups.has(product)) continue;
    const fitting = writtenFor(product);
    const related = dependencies.map(({ name }) => wordsOf(name).join(" ")).filter((name) => name.includes(product));
    const { found } = await shelf.search([product, ...related.slice(0, MAX_RELATED)].join(" "));
    const best = [...new Set([...found.filter((listing) => fitting.includes(listing)), ...fitting])];
    groups.set(
      product,
      best.slice(0, PER_PRODUCT).map((listing) => ({ listing, because })),
    );
  }

  // Every product gets its best skill before any gets its second.
  const byTurns = Array.from({ length: PER_PRODUCT }, (_, turn) =>
    [...groups.values()].flatMap((group) => group[turn] ?? []),
  );
  const names = new Set<string>();
  return byTurns
    .flat()
    .filter(({ listing }) => isWanted(listing) && !names.has(listing.name) && names.add(listing.name))
    .slice(0, MAX_SUGGESTIONS);
}

/**
 * What a package's product may be called, the most exact name first. `@sentry/node` and `sentry-sdk` give "sentry",
 * and `google-cloud-bigquery` gives all three words, then "bigquery", then "google".
 */
function productNamesOf(dependency: string): string[] {
  const withoutPackaging = (name: string): string[] => wordsOf(name).filter((word) => !PACKAGING.test(word));
  const [owner = "", rest = owner] = dependency.split("/");
  const words = withoutPackaging(dependency.startsWith("@") ? owner : rest);
  const parts = [withoutPackaging(rest).at(-1), words[0]].filter((word) => word && word.length >= MIN_PART_LENGTH);
  return [words.join(" "), ...parts].filter((name): name is string => Boolean(name));
}

/** The words of a skill's name that its description writes as names. */
function productsOf({ name, description }: Listing): string[] {
  const proper = new Set(description.match(PROPER_NAME)?.flatMap(wordsOf));
  return wordsOf(name).filter((word) => proper.has(word) && !PACKAGING.test(word));
}

/** A publisher often puts its own name in front of its skills' names. */
function publisherOf({ source }: Listing): string | undefined {
  return wordsOf(source)[0];
}

/** `nextjs` and `Next.js` are both "next". */
function wordsOf(name: string): string[] {
  return (name.toLowerCase().match(/[a-z\d]+/g) ?? []).map((word) => word.replace(/(?<=...)js$/, ""));
}
