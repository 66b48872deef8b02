import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";

interface PackageManifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** Writes the licence of each package that has code or a file in the bundles. */
export function writeNotices(metafiles: Metafile[]): void {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs));
  const folders = inputs.flatMap(([file, { bytesInOutput }]) =>
    bytesInOutput > 0 ? (/^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []) : [],
  );
  const notices = new Set([...new Set(folders)].map(noticeOf).sort());
  const text = ["Skilldeck includes the following software.", ...notices].join(`\n\n${"=".repeat(80)}\n\n`);
  writeFileSync(join("dist", "THIRD-PARTY-NOTICES.txt"), `${text}\n`);
}

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8").trim();
  const { name, version, license, author } = JSON.parse(read("package.json")) as PackageManifest;
  const texts = readdirSync(folder).filter((file) => /^(?:licen[cs]e|copying|notice|thirdpartynotices)/i.test(file));
  const credit = [license, typeof author === "object" ? author.name : author].filter(Boolean).join(", ");
  return [`${name} ${version} (${credit})`, ...texts.map(read)].join("\n\n");
}
