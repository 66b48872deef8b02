/** Finds the skills that a fetched source offers, whatever its layout. */
import { posix } from "node:path";
import { MAX_SKILL_BYTES, readSkill } from "../skills/read";
import type { SkillDocument } from "../skills/skill";
import { PROJECT_SKILL_FOLDERS } from "../skills/skill-folders";
import { textOf } from "../skills/spec";
import { sha256 } from "../system/disk";
import { isMap } from "../system/json";
import { toPosix } from "../system/paths";
import { decodeText } from "../system/text";
import { type Content, holdsSecrets, isClutter, skillFileIn, withUnixLines } from "./content";
import { type ListedPlugin, type Plugin, readPlugins } from "./marketplace";
import type { Source } from "./source";
import { childOf, isWithin, parentOf, readAll, type Tree, type TreeFile } from "./tree";
import type { Refusal } from "./well-known";

const MAX_DEPTH = 12;
const MAX_LICENSE_BYTES = 100_000;

/** The hidden folders in which collections keep skills that are meant to be installed. */
const KNOWN_HIDDEN = [
  "skills/.curated",
  "skills/.experimental",
  "skills/.system",
  ...PROJECT_SKILL_FOLDERS.map(toPosix),
];
/** A SKILL.md in one of these folders of a skill is that skill's material. */
const MATERIAL = /(?:^|\/)(?:tests?|fixtures|evals|examples|references|assets|templates)\//;
const EVAL_OUTPUT = /(?:^|\/)(?:skill-snapshot|__MACOSX|[^/]*-workspace\/iteration-\d+)(?:\/|$)/;
const LICENSE_FILE = /^(?:LICEN[CS]E|COPYING)(?:\.(?:txt|md))?$/i;
const LICENSES: [name: string, RegExp][] = [
  ["Apache-2.0", /Apache License\s+Version 2\.0/i],
  ["MIT", /Permission is hereby granted, free of charge/],
  ["MPL-2.0", /Mozilla Public License,? Version 2\.0/i],
  ["CC-BY-SA-4.0", /Attribution-ShareAlike 4\.0/],
  ["CC-BY-4.0", /Attribution 4\.0 International/],
];

/** One state of a source. */
export interface Snapshot {
  source: Source;
  tree: Tree;
  /** The commit that the tree was read from. A folder, an archive and a website have none. */
  commit?: string;
  refused: Refusal[];
  notes: string[];
}

export interface Offer {
  name: string;
  /** What selects it in its source: its name, or its folder if an earlier skill has that name. */
  id: string;
  description: string;
  /** From its header, its plugin, or the nearest licence file. */
  license: string | undefined;
  /** Within the source, with `/`. The top of the source is "". */
  folder: string;
  /** Of its SKILL.md, within the source. */
  skillPath: string;
  plugin: Plugin | undefined;
  /**
   * False for a skill that is installed only when it is named: one that is marked internal, lies inside another skill
   * or in an unusual hidden folder, or is a copy of an earlier one.
   */
  listed: boolean;
  document: SkillDocument;
  /** Of its SKILL.md. */
  digest: string;
}

export interface Collection extends Snapshot {
  /** Those nearer the top come first. */
  offers: Offer[];
  /** The plugins that its marketplace lists and that are kept elsewhere. They are fetched only when they are named. */
  elsewhere: ListedPlugin[];
}

interface Found {
  folder: string;
  fileName: string;
  file: TreeFile;
  /** The way from the folder that is searched, which may pass through links. */
  way: string;
  /** The way to the skill that it lies in. */
  outer: string | undefined;
}

export async function readCollection(snapshot: Snapshot): Promise<Collection> {
  const { tree, source } = snapshot;
  const top = tree.folderAt(source.subpath ?? "");
  if (top === undefined) return { ...snapshot, offers: [], elsewhere: [] };
  const { inside, elsewhere, faults } = await readPlugins(tree, top);
  const found = findSkills(tree, top);
  const tooLarge = found.filter(({ file }) => file.size > MAX_SKILL_BYTES);
  const readable = found.filter((skill) => !tooLarge.includes(skill));
  const licenseFiles = new Map(readable.map(({ folder }) => [folder, nearestLicense(tree, folder)]));
  const bytes = await readAll([
    ...readable.map(({ file }) => file),
    ...[...licenseFiles.values()].flatMap((at) => at?.file ?? []),
  ]);
  const folderName = (folder: string): string => posix.basename(folder) || sourceName(source);

  const offers = readable
    .map((skill) => {
      const { folder, fileName, file } = skill;
      const document = readSkill(folderName(folder), fileName, bytes.get(file)!);
      const plugin = inside.find(({ skillFolders }) => skillFolders.some((path) => isWithin(path, folder)));
      const licenseFile = licenseFiles.get(folder);
      const { name, description, header } = document;
      const license = licenseOf(
        textOf(header.license) || plugin?.license,
        licenseFile && { path: licenseFile.path, bytes: bytes.get(licenseFile.file)! },
      );
      const internal = isMap(header.metadata) && header.metadata.internal;
      const isInternal = internal === true || /^true$/i.test(textOf(internal));
      const listed = skill.way === "" || (!isInternal && isInPlainSight(skill, top, plugin));
      const digest = sha256(withUnixLines(bytes.get(file)!));
      return {
        name,
        id: name,
        description,
        license,
        folder,
        skillPath: childOf(folder, fileName),
        plugin,
        listed,
        document,
        digest,
      };
    })
    .sort((left, right) => Number(right.listed) - Number(left.listed));

  const [names, digests] = [new Set<string>(), new Set<string>()];
  for (const offer of offers) {
    if (names.has(offer.name)) offer.id = offer.folder;
    if (digests.has(offer.name + offer.digest)) offer.listed = false;
    names.add(offer.name);
    digests.add(offer.name + offer.digest);
  }
  const refused = tooLarge.map(({ folder }) => ({ name: folderName(folder), reason: "Its SKILL.md is over 2 MB." }));
  return {
    ...snapshot,
    offers,
    elsewhere,
    refused: [...snapshot.refused, ...refused],
    notes: [...snapshot.notes, ...faults],
  };
}

const wholeCollections = new WeakMap<Collection, Promise<Collection>>();

/** All that the same state of the source offers, and not only the folder that the user named. */
export function wholeOf(collection: Collection): Promise<Collection> {
  if (!collection.source.subpath) return Promise.resolve(collection);
  if (!wholeCollections.has(collection))
    wholeCollections.set(
      collection,
      readCollection({ ...collection, source: { ...collection.source, subpath: undefined } }),
    );
  return wholeCollections.get(collection)!;
}

/** Breadth first, so that of two ways to one folder the shorter names it. */
function findSkills(tree: Tree, top: string): Found[] {
  const found: Found[] = [];
  const visited = new Set([top]);
  const queue: (Pick<Found, "folder" | "way" | "outer"> & { depth: number })[] = [
    { folder: top, way: "", outer: undefined, depth: 0 },
  ];
  const hidden: typeof queue = [];
  // Hidden folders come last, since they often hold only links to the real skills.
  for (const pending of [queue, hidden]) {
    for (const { folder, way, outer, depth } of pending) {
      if (pending === hidden && way !== "" && visited.has(folder)) continue;
      visited.add(folder);
      const names = tree.namesIn(folder);
      const fileName = skillFileIn(names);
      const target = fileName === undefined ? undefined : tree.resolve(childOf(folder, fileName));
      const file =
        target && "entry" in target && target.entry.kind === "file" && !holdsSecrets(target.path) && target.entry;
      if (file) found.push({ folder, fileName: fileName!, file, way, outer });
      for (const name of depth < MAX_DEPTH ? names : []) {
        const child = tree.folderAt(childOf(folder, name));
        if (child === undefined || isClutter(name) || visited.has(child)) continue;
        const next = { folder: child, way: childOf(way, name), outer: file ? way : outer, depth: depth + 1 };
        if (pending === queue && !name.startsWith(".")) {
          visited.add(child);
          queue.push(next);
        } else hidden.push(next);
      }
    }
  }
  return found;
}

function isInPlainSight({ folder, way, outer }: Found, top: string, plugin: Plugin | undefined): boolean {
  // A repository can be a skill and also hold a collection. Any other skill is installed with what lies in it.
  if (outer !== undefined && (outer !== "" || top !== "" || MATERIAL.test(way))) return false;
  const declared = plugin?.skillFolders.findLast((path) => isWithin(path, folder));
  const known = KNOWN_HIDDEN.find((path) => isWithin(path, way));
  const rest = declared === undefined ? way.slice(known?.length) : folder.slice(declared.length);
  return !/(?:^|\/)\./.test(rest) && !EVAL_OUTPUT.test(way);
}

/** A skill at the top of a source takes the source's name when it has no other. */
function sourceName({ location }: Source): string {
  const last = location.split(/[\\/:]/).findLast(Boolean) ?? "";
  return last.replace(/\.(?:git|skill|zip)$/i, "").replace(/^\.*$/, "skill");
}

function nearestLicense(tree: Tree, folder: string): { path: string; file: TreeFile } | undefined {
  const name = tree.namesIn(folder).find((candidate) => LICENSE_FILE.test(candidate));
  const file = name === undefined ? undefined : tree.fileAt(childOf(folder, name));
  if (file && file.size <= MAX_LICENSE_BYTES) return { path: childOf(folder, name!), file };
  return folder === "" ? undefined : nearestLicense(tree, parentOf(folder));
}

/** The licence that a skill's own files give, for a copy whose source is not at hand. */
export function licenseIn(content: Content, stated: unknown): string | undefined {
  const path = [...content.keys()].find((candidate) => LICENSE_FILE.test(candidate));
  return licenseOf(textOf(stated), path === undefined ? undefined : { path, bytes: content.get(path)!.bytes });
}

function licenseOf(stated: string | undefined, file: { path: string; bytes: Buffer } | undefined): string | undefined {
  const recognised = file && licenseName(file.bytes);
  // Many headers only point to the licence file, whose name says more.
  const pointsToFile = stated && file && stated.includes(posix.basename(file.path));
  return (pointsToFile && recognised) || stated || recognised || (file && `See ${file.path}`);
}

function licenseName(bytes: Buffer): string | undefined {
  const opening = decodeText(bytes).slice(0, 1000);
  return LICENSES.find(([, pattern]) => pattern.test(opening))?.[0];
}
