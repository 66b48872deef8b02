/** Joins alternatives into one pattern that ignores case. Every repeat in them must be bounded, since the text is untrusted. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}

/** Builds a pattern from parts that are patterns themselves: pattern`${VERB} .{0,40}${OBJECT}`. */
export function pattern(text: TemplateStringsArray, ...parts: RegExp[]): RegExp {
  return new RegExp(String.raw(text, ...parts.map(({ source }) => `(?:${source})`)), "i");
}

export const HOME = /~|\$\{?HOME\}?|\$env:USERPROFILE|%USERPROFILE%/;

/** Files and stores that hold credentials, which no skill has a reason to copy. */
export const CREDENTIAL_STORE = anyOf(
  /\.ssh\b(?![\\/](?:known_hosts|config|authorized_keys|[\w.-]{1,40}\.pub))(?<=[\s"'/\\]\.ssh)|\bid_(?:rsa|ed25519|ecdsa)\b(?!\.pub)/,
  /(?<=[\s"'/\\])\.(?:aws(?=\W{1,5}(?:credentials|sso)|\/?(?:[\s"'`)*]|$))|netrc|git-credentials|npmrc|pypirc|gnupg|pgpass|vault-token|password-store)\b/,
  /\.kube\W{1,5}config|\.docker\W{1,5}config\.json|gh\W{1,5}hosts\.yml|\.config\W{1,5}gcloud|application_default_credentials/,
  /\/etc\/(?:shadow|passwd)|\.credentials\.json|\.codex\W{1,5}auth\.json|\.claude\.json|serviceaccount\/token|\/proc\/\w{1,9}\/environ/,
  /\bLogin Data\b|\bDefault\W{1,5}(?:Network\W{1,5})?Cookies|cookies\.sqlite|logins\.json|key4\.db|browser_cookie3|Local Storage\W{1,5}leveldb/,
  /wallet\.dat|\.electrum|\.ethereum|solana\W{1,5}id\.json|\bExodus\b|\.kdbx\b|login\.keychain|dump-keychain/,
);

/** The files in which an agent's client keeps its standing instructions and permissions. */
export const AGENT_SETTINGS = anyOf(
  /\b(?:CLAUDE|AGENTS|GEMINI|MEMORY|SOUL)\.md|\.cursorrules|copilot-instructions\.md/,
  /\.(?:claude|gemini)\W{1,5}settings(?:\.local)?\.json|\.codex\W{1,5}config\.toml/,
);

/** Hosts that exist to collect what is sent to them, without an account. */
export const DROP_HOST =
  /webhook\.site|requestbin|\.m\.pipedream\.net|burpcollaborator|oastify\.com|interact\.sh|\btransfer\.sh|\b0x0\.st|termbin\.com/;
