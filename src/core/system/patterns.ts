/** Whole-name and case-sensitive, with `*` and `?`. No regex, which a cloned config could make run for minutes. */
export function matchesPattern(pattern: string, name: string): boolean {
  let [at, position, star, resumeAt] = [0, 0, -1, 0];
  while (position < name.length) {
    if (pattern[at] === "*") [star, resumeAt] = [at++, position];
    else if (pattern[at] === "?" || pattern[at] === name[position]) [at, position] = [at + 1, position + 1];
    else if (star === -1) return false;
    else [at, position] = [star + 1, ++resumeAt];
  }
  return /^\**$/.test(pattern.slice(at));
}

/** A regular expression's source that matches `text` and nothing else. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
