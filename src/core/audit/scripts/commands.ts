import type { Rule } from "../rules";

export const DOWNLOADER = /^(?:curl|wget|iwr|irm|invoke-(?:webrequest|restmethod))$/;
export const INTERPRETER = /^(?:(?:ba|z|da|k)?sh|python[\d.]*|node|perl|ruby|php|pwsh|powershell|osascript|deno|bun)$/;

/** Each is matched against a command's words, joined by spaces. Every rule that matches counts. */
const COMMAND_RULES: [Rule, RegExp][] = [
  ["dynamic-code", /^eval /],
  ["privilege", /^(?:su|pkexec|setcap|runas)(?: |$)|^chmod (?:-\w+ )*(?:[ugoa]*\+\w*s|[2467][0-7]{3} )/],
  ["credential-file", /^(?:security (?:find-\w+-password|dump-keychain)|gh auth token)\b/],
  [
    "persistence",
    /^(?:crontab(?! -l)|launchctl (?:load|bootstrap)|systemctl (?:--user )?enable|schtasks \/create)(?: |$)/i,
  ],
  ["remote-shell", /^(?:nc|ncat|netcat) (?:.* )?-\w*[ec] |^socat .*\bexec:/i],
  ["wipes-data", /^rm (?:-\S+ )+(?:\/|~|\$\{?HOME\}?)\/?\*?(?: |$)|^mkfs\b|^dd .*\bof=\/dev\/(?!null|std)/],
  [
    "installs-packages",
    /^(?:pip[\dx.]*|python[\d.]* -m pip|uv (?:pip|tool)|gem|cargo|go|brew|conda|winget|choco) install\b/,
  ],
  ["installs-packages", /^(?:(?:npm|pnpm|yarn|bun) (?:install|i|ci|add|dlx)|npx|uvx|bunx|uv (?:add|sync))(?: |$)/],
  ["installs-packages", /^(?:apt|apt-get|dnf|yum|apk) (?:-\S+ )*(?:install|add)\b/],
  [
    "network",
    /^(?:curl|wget|ssh|scp|sftp|ftp|nc|ncat|netcat|socat|telnet|gh|aws|az|gcloud|kubectl) (?!--version|--help)/,
  ],
  ["network", /^git (?:-[Cc] \S+ )*(?:clone|fetch|pull|push|ls-remote)\b|^rsync .*\w:|^docker (?:pull|push)\b/],
  ["file-delete", /^(?:rm|rmdir|unlink|shred) |^find .* -(?:delete|exec(?:dir)? rm)\b|^git (?:clean|reset --hard)\b/],
  ["file-write", /^(?:cp|mv|ln|mkdir|touch|chmod|chown|install|truncate|rsync|patch) |^tee (?!\/dev\/)/],
  ["file-write", /^(?:sed|perl) (?:.* )?-\w?i\b|^tar -?[a-z]*[xc]|^unzip (?!-[lpt])|^dd .*\bof=/],
  ["environment", /^(?:printenv(?: |$)|env$)/],
  ["other-code", /^(?:make(?: |$)|(?:npm|pnpm|yarn|uv|cargo|go|docker) (?:run|exec|test|start)\b)/],
];

/** What running a program means, in whatever language it is started from. */
export function rulesForCommand(words: readonly string[]): Rule[] {
  const line = words.join(" ").slice(0, 1000);
  return COMMAND_RULES.filter(([, pattern]) => pattern.test(line)).map(([rule]) => rule);
}

/** The end of a script's path, without what a variable supplies: `$DIR/../lib/a.sh` gives `lib/a.sh`. */
export function scriptPathIn(word: string): string | undefined {
  const tail = /(?:^|\/)((?:\w[\w.-]*\/)*\w[\w.-]*\.(?:sh|bash|py|[cm]?js|ts|psm?1))$/.exec(
    word.slice(-300).replaceAll("\\", "/"),
  );
  return tail?.[1];
}
