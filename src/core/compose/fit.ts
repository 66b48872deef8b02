import type { Material } from "./material";
import type { Excerpt, Payload, Portion } from "./payload";

/** How much a payload says besides the instructions. */
export interface Detail {
  requestLength: number;
  descriptionLength: number;
  /** The limit on each list of files, matched words and cadence skills. */
  listLength: number;
  /** The limit on each skill's tools. There is none unless their names would leave no room for instructions. */
  toolCount?: number;
}

export const NAMES_ONLY: Detail = { requestLength: 200, descriptionLength: 0, listLength: 0, toolCount: 0 };

const DETAILS: Detail[] = [
  { requestLength: 1000, descriptionLength: 1024, listLength: 12 },
  { requestLength: 400, descriptionLength: 300, listLength: 6 },
  { requestLength: 160, descriptionLength: 120, listLength: 2 },
  { requestLength: 60, descriptionLength: 0, listLength: 0 },
];
const LAST_RESORTS = [100, 30, 10, 3, 0].map((toolCount) => ({ ...DETAILS.at(-1)!, toolCount }));

/** When instructions must be cut, descriptions and lists may take this share of the bound. */
const DETAIL_SHARE = 0.05;
/** Tools go unnamed only if everything but the instructions would take more than this share. */
const MAX_OVERHEAD_SHARE = 0.9;
const NOTHING: Portion = { excerpts: [], omitted: [] };

export type Chosen = Map<Material, Portion>;

export interface Fitting {
  request: string;
  maxChars: number;
  build(chosen: Chosen, detail: Detail): Payload;
  /** The length of all that is printed. */
  measure(payload: Payload): number;
}

export function withoutInstructions(materials: Material[]): Chosen {
  return new Map(materials.map((material) => [material, NOTHING]));
}

/** The fullest payload within the bound. Each addition is checked by measuring the real output. */
export async function fit(materials: Material[], { request, maxChars, build, measure }: Fitting): Promise<Payload> {
  const whole: Chosen = new Map(materials.map((material) => [material, wholeBodyOf(material)]));
  const within = (portions: Chosen, share: number) => (candidate: Detail) =>
    measure(build(portions, candidate)) <= maxChars * share;
  const detailIfWhole = DETAILS.find(within(whole, 1));
  const chosen = detailIfWhole ? whole : withoutInstructions(materials);
  const leastShare = measure(build(chosen, DETAILS.at(-1)!)) / maxChars;
  const detail =
    detailIfWhole ??
    DETAILS.find(within(chosen, Math.min(leastShare + DETAIL_SHARE, MAX_OVERHEAD_SHARE))) ??
    LAST_RESORTS.find(within(chosen, MAX_OVERHEAD_SHARE)) ??
    LAST_RESORTS.at(-1)!;
  const roomIn = (portions: Chosen): number => maxChars - measure(build(portions, detail));
  const roomWith = (material: Material, portion: Portion): number => roomIn(new Map(chosen).set(material, portion));
  while (roomIn(chosen) < 0 && chosen.size > 0) chosen.delete([...chosen.keys()].at(-1)!);

  if (!detailIfWhole) {
    const { cutBody } = await import("./cut");
    // Shortest first, each within an equal share of what is left, so that what one leaves goes to the next.
    const waiting = [...chosen.keys()].sort((left, right) => left.body.text.length - right.body.text.length);
    for (const [position, material] of waiting.entries()) {
      const share = Math.floor(roomIn(chosen) / (waiting.length - position));
      const reserved = roomIn(chosen) - share;
      const fits = (portion: Portion): boolean => roomWith(material, portion) >= reserved;
      chosen.set(material, fits(whole.get(material)!) ? whole.get(material)! : cutBody(material, request, share, fits));
    }
    return build(chosen, detail);
  }

  // Other files are optional reading, so they get only the room that whole instructions leave.
  for (const material of chosen.keys()) {
    for (const excerpt of await referenceExcerpts(material, request, roomIn(chosen))) {
      const portion = { excerpts: [...chosen.get(material)!.excerpts, excerpt], omitted: [] };
      if (roomWith(material, portion) >= 0) chosen.set(material, portion);
    }
  }
  return build(chosen, detail);
}

function wholeBodyOf({ body }: Material): Portion {
  return body.text ? { excerpts: [body], omitted: [] } : NOTHING;
}

async function referenceExcerpts(
  { body, references, match }: Material,
  request: string,
  room: number,
): Promise<Excerpt[]> {
  if (references.length === 0) return [];
  const [{ splitSections }, { relevantReferences }] = await Promise.all([import("./sections"), import("./relevance")]);
  const sections = references.flatMap((reference) => splitSections(reference, room));
  return relevantReferences(request, match.skill.name, splitSections(body, room), sections).map(
    ({ path, line, text }) => ({ path, line, text }),
  );
}
