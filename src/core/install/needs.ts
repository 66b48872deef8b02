/** What a skill needs from the rest of its source, and how those files come along. */
import { posix } from "node:path";
import { type OutsidePath, outsidePaths, requiredSkills } from "../lint/needs";
import { checkSize, type Content, holdsSecrets } from "./content";
import { readFolder } from "./folder-content";
import { folderNameOf } from "./lock-file";
import type { Collection, Offer } from "./offers";
import { childOf, isWithin, parentOf } from "./tree";

/** The folder of an installed skill that receives the files which it needs from outside. */
const SHARED_FOLDER = "_shared";

/** A path in one of the skill's Markdown files that leads to something else in the source. */
interface Reference extends OutsidePath {
  file: string;
  /** Within the source. */
  target: string;
  /** The skill that the target belongs to, if any. */
  sibling: Offer | undefined;
}

export interface Needs {
  siblings: Offer[];
  /** Files and folders of the source that belong to no skill. */
  files: string[];
  references: Reference[];
}

/** `whole` is the whole source. A path that leads nowhere even there is no need. */
export function needsOf(whole: Collection, offer: Offer, content: Content): Needs {
  const pluginFolder = offer.plugin?.folder ?? offer.folder.replace(/(?:^|\/)skills\/.*$/, "");
  const references: Reference[] = [];
  for (const [file, { bytes }] of content) {
    for (const outside of /\.md$/i.test(file) ? outsidePaths(String(bytes)) : []) {
      const base = { plugin: pluginFolder, skill: offer.folder, file: childOf(offer.folder, parentOf(file)) }[
        outside.from
      ];
      const found = whole.tree.resolve(childOf(base, outside.path));
      if (
        "fault" in found ||
        holdsSecrets(found.path) ||
        (found.path !== offer.folder && isWithin(found.path, offer.folder))
      )
        continue;
      const isOwn = isWithin(offer.folder, found.path);
      if (isOwn && outside.from !== "plugin") continue;
      const sibling = isOwn
        ? offer
        : whole.offers.findLast(({ folder }) => folder !== "" && isWithin(folder, found.path));
      references.push({ ...outside, file, target: found.path, sibling });
    }
  }
  const required = requiredSkills(offer.document).flatMap((name) => {
    const named = whole.offers.filter((other) => other.name === name);
    return named.find(({ plugin }) => plugin?.name === offer.plugin?.name) ?? named[0] ?? [];
  });
  const siblings = [...references.flatMap(({ sibling }) => sibling ?? []), ...required].filter(
    ({ name }) => name !== offer.name,
  );
  const files = references.filter(({ sibling }) => !sibling || sibling === offer).map(({ target }) => target);
  return { siblings: [...new Set(siblings)], files: [...new Set(files)], references };
}

/** Copies the needed files into the skill, and points its Markdown at them and at the places of installed siblings. */
export async function withNeededFiles(
  whole: Collection,
  offer: Offer,
  content: Content,
  { references }: Needs,
): Promise<Content> {
  const result = new Map(content);
  const shared = references
    .filter(({ sibling }) => !sibling)
    .map(({ target }) => {
      // A script usually loads its neighbours, so its whole folder comes along, unless skills live in it.
      const folder = whole.tree.fileAt(target) && !/\.md$/i.test(target) ? parentOf(target) : target;
      return whole.offers.some((other) => isWithin(folder, other.folder)) ? target : folder;
    });
  for (const top of new Set(shared)) {
    for (const [path, file] of (await readFolder(whole.tree, top)).content)
      result.set(posix.join(SHARED_FOLDER, top, path), file);
    checkSize(
      result.size,
      [...result.values()].reduce((sum, { bytes }) => sum + bytes.length, 0),
    );
  }
  for (const path of new Set(references.map(({ file }) => file))) {
    const file = content.get(path)!;
    const before = String(file.bytes);
    let [after, end] = ["", 0];
    for (const reference of references.filter((one) => one.file === path)) {
      after += before.slice(end, reference.index) + installedPath(reference, offer);
      end = reference.index + reference.text.length;
    }
    after += before.slice(end);
    if (after !== before) result.set(path, { ...file, bytes: Buffer.from(after) });
  }
  return result;
}

/** What a reference must say once the skill, its siblings and its shared files are installed. */
function installedPath({ file, text, from, target, sibling }: Reference, offer: Offer): string {
  const folder = sibling && sibling !== offer ? `../${folderNameOf(sibling.name)}` : "";
  const inside = sibling ? posix.relative(`/${sibling.folder}`, `/${target}`) : posix.join(SHARED_FOLDER, target);
  const place = [folder, inside].filter(Boolean).join("/");
  const way =
    from === "file"
      ? posix.relative(`/skills/self/${parentOf(file)}`, `/skills/self/${place}`)
      : `\${CLAUDE_SKILL_DIR}/${place}`;
  return way.replaceAll(" ", "%20") + (text.endsWith("/") && !way.endsWith("/") ? "/" : "");
}
