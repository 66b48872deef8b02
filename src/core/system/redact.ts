import type { Environment } from "./host";
import { escapeRegExp } from "./patterns";

const REDACTED = "<redacted>";

const SECRET_WORD =
  "(?:api[_-]?key|access[_-]?key|private[_-]?key|secret(?:[_-]?key)?|token|passw(?:or)?d|passphrase|credentials?)";
const SECRET_NAME = new RegExp(`${SECRET_WORD}|(?:^|_)(?:key|pass|pat|dsn|auth)$`, "i");

// A key that was cut off has no END line, so the match runs for as long as the lines look like its content.
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[rn]){0,99}(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,200}|[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[rn]){0,99}(?:-----END|$))))*(?:(?:\s|\\[rn]|\.){0,99}-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?/g;

const VENDOR_TOKEN = new RegExp(
  `(?<![A-Za-z0-9_-])(?:${[
    "sk-(?=[\\w-]{0,200}[0-9A-Z])[\\w-]{16,}",
    "[sr]k_(?:live|test)_\\w{10,}",
    "whsec_\\w{16,}",
    "gh[pousr]_\\w{20,}",
    "github_pat_\\w{20,}",
    "(?:glpat|nvapi)-[\\w-]{16,}",
    "xox[abeoprs]-[\\w-]{10,}",
    "(?:AKIA|ASIA)[A-Z0-9]{16}",
    "AIza[\\w-]{30,}",
    "ya29\\.[\\w-]{20,}",
    "(?:npm|hf)_[A-Za-z0-9]{30,}",
    "pypi-AgE[\\w-]{30,}",
    "SG\\.[\\w-]{16,}\\.[\\w-]{16,}",
    "eyJ[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]*",
  ].join("|")})`,
  "g",
);

const AUTHORIZATION =
  /(\b(?:Authorization["']?\s?[:=]\s?["']?(?:Basic|Bearer|Token)|Bearer(?= [\w.~+/-]{0,200}\d)) )(?![\w.]{1,40}\()[\w.~+/-]{8,}=*/gi;
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}:)(?!["']?(?:[$<{]|%\{))[^\s/]{1,200}(?=@)/g;
const ASSIGNMENT = new RegExp(
  `((?<!PublicKey|unexpected )${SECRET_WORD}\\\\?["']?(?:[ \\t]{0,9}[:=][ \\t]{0,9})|--[a-z-]{0,30}${SECRET_WORD} (?=["']?\\S{0,99}\\d))` +
    `(?:(\\\\?["'])([^"'\\n]{1,4000}?)(?=\\2)|([^\\s"'\`,;&)}\\]]{1,4000}))`,
  "gi",
);

const SPOKEN_PASSWORD = /(\b(?:password|passphrase|api key|token) is )(?=\S{0,99}\d)[^\s,;]{6,200}(?<!\.)/gi;

/** Values that tell the reader what to fill in. Masking one would hide that, and protect nothing. */
const PLACEHOLDERS = [
  /^(?:[a-z]{1,8}[_-]){0,2}your[_-][a-z_-]+$|^[a-z_-]+[_-]here$/i,
  /^[\w.-]{0,24}(?:\.\.\.|…)$/,
  /^(?:[a-z]{1,8}[_.-]){0,2}x{3,}(?:[_-]x+)*$/i,
  /^(?:[A-Z]+_)*(?:KEY|TOKEN|SECRET|PASSWORD|EMPTY|REDACTED)$/,
];

/** Default passwords that are published, and are ordinary words in instructions too. */
const PUBLISHED_DEFAULT =
  /^(?:postgres|postgresql|password|changeme|rabbitmq|keycloak|wordpress|minioadmin|localhost|disabled|required|development)$/i;

const EMAIL = /(?<![\p{L}\w.%+-])[\p{L}\w.%+-]{1,64}@(?:[\p{L}\d-]{1,63}\.){1,8}([A-Za-z]{2,24})(?![A-Za-z0-9])/gu;
const FILE_EXTENSION = /^(?:png|jpe?g|gif|svg|webp|avif|json|ya?ml|js|ts|css|txt|service|tgz)$/i;

// `/api/users` and `/review` are not files, so only the top folders of real file systems start a path.
const TOP_FOLDER =
  "(?:home|Users|root|tmp|var|etc|usr|opt|mnt|media|srv|private|Volumes|Library|Applications|nix|snap|run|proc|scratch|sessions|work|workspaces?)";
const PATH_START = `(?:file://(?:localhost)?/\\w|/${TOP_FOLDER}/|[A-Za-z]:(?:\\\\{1,2}(?![nrt]\\b)|/(?!/))|\\\\\\\\[\\w.$-]{2,99}\\\\)`;
const PATH_REST = "[^\\s\"'`<>|;,()\\[\\]{}]*[^\\s\"'`<>|;,()\\[\\]{}.:!?]";
const HAS_PATH = new RegExp(PATH_START);
const QUOTED_PATH = new RegExp(`(["'\`])${PATH_START}[^"'\`\\n]{1,300}\\.\\w{1,8}\\1`, "g");
// A folder name may hold spaces, as in `C:\Users\Ana Maria\notes`.
const BARE_PATH = new RegExp(
  `(?<![\\w.~/\\\\*}\\])%-]|#!|[\\w]>)${PATH_START}(?:[\\p{L}\\w\\\\/.-]{0,300}(?: \\p{Lu}[\\p{L}.-]{0,40}){1,3}[\\\\/])?${PATH_REST}`,
  "gu",
);

/** What is private on this machine in particular, and has no telltale shape. */
export interface PrivateValues {
  secrets: string[];
  folders: string[];
}

/** Masks credentials and private keys, and leaves paths and addresses: for output that stays with the user. */
export function maskSecrets(text: string, secrets: readonly string[] = []): string {
  const maskValue = (whole: string, before: string): string =>
    isPlaceholder(whole.slice(before.length)) ? whole : before + REDACTED;
  return secrets
    .reduce(maskKnownSecret, text)
    .replace(PRIVATE_KEY, "<private-key-redacted>")
    .replace(VENDOR_TOKEN, (token) => maskValue(token, ""))
    .replace(AUTHORIZATION, maskValue)
    .replace(URL_PASSWORD, maskValue)
    .replace(SPOKEN_PASSWORD, maskValue)
    .replace(ASSIGNMENT, maskAssignedValue);
}

/** Masks secrets and this machine's own folders. A skill's `/etc/nginx/nginx.conf` stays, so its steps still work. */
export function maskMachine(text: string, { secrets, folders }: PrivateValues): string {
  const unpublished = secrets.filter((secret) => !PUBLISHED_DEFAULT.test(secret));
  return maskFolders(maskSecrets(text, unpublished), folders);
}

/** Masks secrets, e-mail addresses and every absolute file path: for a payload or a shared report. */
export function redact(text: string, privateValues: PrivateValues): string {
  const masked = maskAddresses(maskMachine(text, privateValues));
  // Compiling the pattern of a whole path takes milliseconds, and most texts have none.
  if (!HAS_PATH.test(masked)) return masked;
  return masked.replace(QUOTED_PATH, "$1<path-redacted>$1").replace(BARE_PATH, "<path-redacted>");
}

/** The values of the variables whose names say that they are secret, longest first. */
export function secretsIn(env: Environment): string[] {
  return Object.entries(env)
    .flatMap(([name, value = ""]) => (SECRET_NAME.test(name) && value.length >= 8 ? [value] : []))
    .sort((left, right) => right.length - left.length);
}

/** A secret that could be a word is masked only where it stands alone: "postgres" is not in "postgresql.conf". */
function maskKnownSecret(text: string, secret: string): string {
  if (!/^[A-Za-z][a-z]{0,15}$/.test(secret)) return text.replaceAll(secret, REDACTED);
  // The letter before it may belong to an escape, such as \n, %3D or a terminal's colour code.
  const start = "(?:(?<![A-Za-z])|(?<=\\\\[nrt]|%[0-9A-Fa-f]{2}|\\dm| -[A-Za-z]))";
  return text.includes(secret) ? text.replace(new RegExp(`${start}${secret}(?![a-z])`, "g"), REDACTED) : text;
}

function isPlaceholder(value: string): boolean {
  return value.length <= 100 && PLACEHOLDERS.some((pattern) => pattern.test(value));
}

/** Instructions are full of `token = getToken()` and `API_KEY=$KEY`, which name a secret and do not hold one. */
function maskAssignedValue(whole: string, key: string, quote = "", quoted?: string, bare?: string): string {
  const value = quoted ?? bare ?? "";
  const isReference =
    /^(?:[$<{[(=*%:!]|[+?-][A-Za-z]*$|(?:~|\.{0,2})\/[\w./-]+\.[a-z]{3,4}$|\.\.\.|…|https?:)|^[\w.?]+[([]|^[A-Z][a-z]+<[A-Z]|^(?:process\.env|os\.environ|env|secrets|var)\./.test(
      value,
    );
  // A bare word is a variable or prose, except where a shell or a config file would take it literally.
  const isLiteral = /^\w+=$|^pass\w+: $/i.test(key) && !SECRET_NAME.test(value);
  const isCode = bare !== undefined && /^[A-Za-z_.?]+[:!]?$/.test(value) && !isLiteral;
  const isType = /^(?:str|string|true|false|null|none|undefined|required|optional|\d{1,5})$/i.test(value);
  return isReference || isCode || isType || isPlaceholder(value) || value.length < 4
    ? whole
    : `${key}${quote}${REDACTED}`;
}

function maskFolders(text: string, folders: readonly string[]): string {
  return folders.reduce((masked, folder) => {
    if (!masked.includes(folder)) return masked;
    const literal = escapeRegExp(folder);
    return masked.replace(new RegExp(`(?<![\\w.~-])${literal}(?![\\w-])(?:${PATH_REST})?`, "g"), "<path-redacted>");
  }, text);
}

function maskAddresses(text: string): string {
  // The pattern tries every word, so it runs only on the lines that could match.
  return text.replace(/^[^@\n\r\u2028\u2029]*@.*$/gm, (line) =>
    line.replace(EMAIL, (address: string, ending: string) =>
      FILE_EXTENSION.test(ending) || address.startsWith("git@") ? address : "<email-redacted>",
    ),
  );
}
