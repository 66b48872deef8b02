import { compareText } from "../system/text";
import type { Material } from "./material";
import type { Excerpt, Payload } from "./payload";

/** How much a payload says besides the instructions. */
export interface Detail {
  requestLength: number;
  descriptionLength: number;
  /** Of files, tools, matched words and cadence. */
  listLength: number;
}

export const NAMES_ONLY: Detail = { requestLength: 200, descriptionLength: 0, listLength: 0 };

const DETAILS: Detail[] = [
  { requestLength: 1000, descriptionLength: 1024, listLength: 12 },
  { requestLength: 400, descriptionLength: 300, listLength: 6 },
  { requestLength: 160, descriptionLength: 120, listLength: 2 },
  { requestLength: 60, descriptionLength: 0, listLength: 0 },
];

/** When instructions must be cut, everything else gets at most this share of the bound. */
const OVERHEAD_SHARE = 0.4;
const MAX_SECTIONS_TRIED = 200;

export type Chosen = Map<Material, Excerpt[]>;

export interface Fitting {
  request: string;
  maxChars: number;
  build(chosen: Chosen, detail: Detail): Payload;
  /** The length of all that is printed. */
  measure(payload: Payload): number;
}

/** The fullest payload within the bound. Each addition is checked by measuring the real output. */
export async function fit(materials: Material[], fitting: Fitting): Promise<Payload> {
  const { request, maxChars, build, measure } = fitting;
  const chosen: Chosen = new Map(materials.map((material) => [material, []]));
  const whole: Chosen = new Map(materials.map((material) => [material, material.body.text ? [material.body] : []]));
  const detail =
    DETAILS.find((candidate) => measure(build(whole, candidate)) <= maxChars) ??
    DETAILS.find((candidate) => measure(build(chosen, candidate)) <= maxChars * OVERHEAD_SHARE) ??
    DETAILS.at(-1)!;
  const room = (): number => maxChars - measure(build(chosen, detail));
  while (room() < 0 && chosen.size > 0) chosen.delete([...chosen.keys()].at(-1)!);

  const tryToAdd = (material: Material, excerpt: Excerpt, reserved: number): boolean => {
    const before = chosen.get(material)!;
    chosen.set(material, inReadingOrder([...before, excerpt]));
    if (room() >= reserved) return true;
    chosen.set(material, before);
    return false;
  };

  // Shortest first, each within an equal share of what is left, so that what one leaves goes to the next.
  const waiting = [...chosen.keys()].sort((left, right) => left.body.text.length - right.body.text.length);
  const allFit = measure(build(whole, detail)) <= maxChars;
  const leftOver: [Material, Excerpt][] = [];
  for (const [position, material] of waiting.entries()) {
    const share = Math.floor(room() / (waiting.length - position));
    const reserved = allFit ? 0 : room() - share;
    const isWhole = !material.body.text || tryToAdd(material, material.body, reserved);
    const sections = await relevantSections(material, request, isWhole, Math.max(80, Math.floor(share * 0.8)));
    for (const section of sections.slice(0, MAX_SECTIONS_TRIED)) {
      if (isWhole || !tryToAdd(material, section, reserved)) leftOver.push([material, section]);
    }
  }
  for (const [material, section] of leftOver) tryToAdd(material, section, 0);
  return build(chosen, detail);
}

async function relevantSections(
  material: Material,
  request: string,
  bodyIsSent: boolean,
  maxLength: number,
): Promise<Excerpt[]> {
  if (bodyIsSent && material.references.length === 0) return [];
  const [{ splitSections }, { chooseSections }] = await Promise.all([import("./sections"), import("./relevance")]);
  const body = splitSections(material.body, maxLength);
  const references = material.references.flatMap((reference) => splitSections(reference, maxLength));
  return chooseSections(request, material.match.skill.name, body, references)
    .filter(({ path }) => !bodyIsSent || path !== material.body.path)
    .map(({ path, line, text }) => ({ path, line, text }));
}

function inReadingOrder(excerpts: Excerpt[]): Excerpt[] {
  const fileOf = ({ path }: Excerpt): string => (path === "SKILL.md" ? "" : path);
  return excerpts.sort((left, right) => compareText(fileOf(left), fileOf(right)) || left.line - right.line);
}
