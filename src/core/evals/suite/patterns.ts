import { createContext, Script } from "node:vm";
import { RE2JS } from "re2js";
import { hasCode, messageOf, UserError } from "../../system/errors";
import { shorten } from "../../system/text";

const MAX_PATTERN_LENGTH = 2000;
const MAX_SEARCH_MS = 2000;

/** Returns the first match in a text, if there is one. */
type Pattern = (text: string) => string | undefined;

/** A multiline pattern as Python reads it, with a leading `(?i)`. Throws if it is not one. */
export function compilePattern(source: string): Pattern {
  if (source.length > MAX_PATTERN_LENGTH) throw new Error(`the pattern is over ${MAX_PATTERN_LENGTH} characters`);
  try {
    // RE2 runs in linear time, and for that reason has neither look-around nor back-references.
    const search = /\(\?<?[=!]|\\[1-9]/.test(source) ? backtracking(source) : linear(source);
    return (text) => withinTime(source, () => search(text));
  } catch (error) {
    throw new Error(`not a valid pattern (${messageOf(error)})`, { cause: error });
  }
}

function linear(source: string): Pattern {
  const compiled = RE2JS.compile(source, RE2JS.MULTILINE);
  return (text) => {
    const matcher = compiled.matcher(text);
    return matcher.find() ? (matcher.group() ?? "") : undefined;
  };
}

function backtracking(source: string): Pattern {
  const [opening = "", flags = ""] = /^\(\?([ims]+)\)/.exec(source) ?? [];
  const compiled = new RegExp(source.slice(opening.length), [...new Set(`mu${flags}`)].join(""));
  return (text) => compiled.exec(text)?.[0];
}

/** Only a script's timeout can interrupt a search that is under way. */
function withinTime<T>(source: string, search: () => T): T {
  try {
    return new Script("search()").runInContext(createContext({ search }), { timeout: MAX_SEARCH_MS }) as T;
  } catch (error) {
    if (!hasCode(error, "ERR_SCRIPT_EXECUTION_TIMEOUT")) throw error;
    const limit = `${MAX_SEARCH_MS / 1000} seconds`;
    throw new UserError("slow-pattern", `the pattern ${shorten(source, 80)} ran for over ${limit}. Simplify it.`, 2);
  }
}
