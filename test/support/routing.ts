import { createSandbox, skill } from "./sandbox";

export const EVERYDAY = {
  pdf: "Extract text and tables from PDF files, fill PDF forms, merge and split PDF documents.",
  "pdf-reader": "Read PDF files and extract their text and tables.",
  spreadsheet: "Create and edit Excel spreadsheets (.xlsx): formulas, pivot tables, and a chart from data.",
  "fresh-skill": "Keep a fresh list of groceries, with expiry dates.",
  review: "Review a pull request for correctness, and comment on the diff.",
  "cluster-debugging": "Debug Kubernetes pods that crash, and inspect their logs and events.",
  "release-notes": "Write release notes and a changelog from merged commits.",
  "image-resize": "Resize, crop and compress PNG and JPEG images.",
};

/** A sandbox with one skill for each name and description. `more` holds other files. */
export function sandboxOf(descriptions, more = {}) {
  return createSandbox(Object.assign({}, ...Object.entries(descriptions).map((entry) => skill(...entry)), more));
}

export async function libraryOf(descriptions, more = {}) {
  return sandboxOf(descriptions, more).project().library();
}

export const namesOf = (matches) => matches.map(({ skill }) => skill.name);

/** The name of the best match, or undefined for "no match". */
export async function pick(library, request) {
  return namesOf((await library.route(request)).matches)[0];
}
