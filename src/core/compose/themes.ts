/** What kind of work a request asks for, and the set that suits it when none holds a selected skill. */
const MODES = {
  analysis: { set: "intelligence", words: /\b(?:analy[sz]|understand|explain|inspect|audit|review|architect|compar)/ },
  implementation: { set: "build", words: /\b(?:implement|build|creat|add\b|refactor|scaffold|develop|integrat)/ },
  debugging: { set: "review", words: /\b(?:debug|fix|bugs?\b|errors?\b|crash|fail|broken|troubleshoot)/ },
  research: { set: "research", words: /\b(?:research|investigat|look up|find out|search|sources\b)/ },
  writing: { set: "docs", words: /\b(?:writ(?:e|ing)\b|rewrit|draft|document|readme|summari[sz])/ },
  testing: { set: "review", words: /\b(?:tests?\b|testing|verif|validat|coverage)/ },
  shipping: { set: "ops", words: /\b(?:ship|deploy|releas|publish|launch|roll ?out)/ },
};

const TAGS = {
  security: /\b(?:secur|vulnerab|auth(?:n|z|entic|ori[sz]|\b)|threat|harden|secrets?\b)/,
  performance: /\b(?:performan|latency|optimi[sz]|profil(?:er|ing)|slow|benchmark)/,
  frontend: /\b(?:front-?end|ui\b|css\b|react\b|vue\b|html\b|accessib)/,
  browser: /\b(?:browser|playwright|puppeteer|selenium|chrom(?:e|ium)\b|devtools)/,
  testing: /\b(?:tests?\b|testing|tdd\b|coverage)/,
  debugging: /\b(?:debug|bugs?\b|stack ?trace|troubleshoot|crash)/,
  research: /\b(?:research|investigat|literature)/,
  api: /\b(?:apis?\b|endpoint|graphql|openapi|sdk\b|mcp\b)/,
  git: /\b(?:git(?:hub|lab)?\b|commit|pull request|rebase|branch)/,
  planning: /\b(?:plan(?:s|ning)?\b|roadmap|brainstorm|specs?\b|requirements)/,
  docs: /\b(?:docs?\b|document|readme|changelog|release notes)/,
  automation: /\b(?:automat|pipeline|ci\b|workflow|cron\b)/,
  data: /\b(?:data|csv\b|sql\b|spreadsheet)/,
  thinking: /\b(?:think|reasoning|decision|trade-?off)/,
  codebase: /\b(?:codebase|repositor|refactor|architecture)/,
};

/** Modes and tags describe a request to the model. They do not change which skills are picked. */
export function modesOf(request: string): string[] {
  const lower = request.toLowerCase();
  const modes = Object.entries(MODES).flatMap(([mode, { words }]) => (words.test(lower) ? [mode] : []));
  return modes.length > 0 ? modes : ["general"];
}

export function setsForModes(modes: readonly string[]): string[] {
  return Object.entries(MODES).flatMap(([mode, { set }]) => (modes.includes(mode) ? [set] : []));
}

export function tagsOf(text: string): string[] {
  const lower = text.toLowerCase();
  return Object.entries(TAGS).flatMap(([tag, words]) => (words.test(lower) ? [tag] : []));
}
