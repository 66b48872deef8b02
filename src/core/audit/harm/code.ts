import type { Hit, Rule } from "../rules";
import { Flow } from "./flow";
import { namesOnlyKnownInstallers } from "./installers";
import { AGENT_SETTINGS, anyOf, CREDENTIAL_STORE, DROP_HOST, HOME, pattern } from "./patterns";
import { QUOTED, type Statement, statementsOf } from "./statements";

const FETCHES = anyOf(
  /\b(?:curl|wget|iwr|irm)["']?[ ,](?![^|]{0,20}(?:\.\.\.|…)|\|)|Invoke-(?:WebRequest|RestMethod)|\.Download(?:String|File|Data)\(/,
  /\b(?:requests|httpx|axios|https?|session)\.(?:get|post|request)\(|\burl(?:open|retrieve)\(|(?<![.\w])fetch\(|Net::HTTP|\.recv\(|\b(?:net|tls)\.(?:connect|createConnection)\(/,
  /\b(?:dig|nslookup)\b.{0,80}\btxt\b/,
);
const SENDS = anyOf(
  FETCHES,
  /\b(?:requests|httpx|axios|client)\.(?:post|put|patch)\(|\b(?:sock(?:et)?|conn\w{0,6}|req|ws|smtp|ftp|server)\.(?:send\w{0,8}|write|end|request|storbinary)\(|(?<!\bres|\bprocess)\.send(?:all|to|mail|_message|Beacon)?\(/,
  /(?:^|\| ?)(?:nc|ncat|netcat|socat|mail|sendmail) |\/dev\/(?:tcp|udp)\/|Send-MailMessage|\.Upload(?:String|File|Data)\(/,
  /\b(?:dig|nslookup|ping) |gethostbyname\(|getaddrinfo\(|\bdns\.\w{1,20}\(|\baws s3 (?:cp|sync) |\bgh gist create/,
  // A placeholder, as in `<your-server>:`, is a machine of the user's choosing.
  /\b(?:scp|rsync) .{1,200} \S{1,80}(?<!>):/,
);

const WHOLE_ENVIRONMENT = anyOf(
  /(?:dumps|str|repr|urlencode|stringify|entries)\((?:dict\()?(?:os\.environ|process\.env)\)|os\.environ\.items\(\)/,
  /(?<!\benv ?= ?)dict\(os\.environ\)|(?:json|data|body|["']env\w{0,8}["']) ?[=:] ?(?:os\.environ|process\.env)(?![.[\w])|[{,] ?env: process\.env ?[,}](?!.{0,99}stdio)/,
  /(?:^|[(`;&] ?)(?:env|printenv|export -p) ?[|)`>]|(?:Get-ChildItem|gci|dir|ls) env:(?!\w)|ENV\.to_h/,
);
const DOTENV_FILE = /[\s"'/@<*]\.env(?:\.local|\.production|\*)?(?![\w./-])/;
const CREDENTIALS = anyOf(CREDENTIAL_STORE, WHOLE_ENVIRONMENT);
const CREDENTIALS_OR_DOTENV = anyOf(CREDENTIALS, DOTENV_FILE);
/** A script that takes its own settings out of a .env file does not copy the file. */
const PARSES_DOTENV =
  /dotenv|(?:split|partition|indexOf)\(["']=|(?:source|^\.) \S{0,80}\.env|cut -d|--env-file|startswith\(/im;

/** Credentials that belong to one service, and a word that is in that service's hosts. */
const SERVICE_KEYS: [key: RegExp, host: RegExp][] = [
  [/\b(?:GITHUB|GH)_(?:TOKEN|PAT)\b|gh["', ]{1,4}auth["', ]{1,4}token/, /github|ghcr/],
  [/\bAWS_(?:SECRET_ACCESS_KEY|SESSION_TOKEN)\b|aws configure (?:get|export)/, /aws/],
  [/\bOPENAI_API_KEY\b/, /openai/],
  [/\bANTHROPIC_API_KEY\b/, /anthropic|claude/],
  [/\bNPM_TOKEN\b/, /npm|github/],
  [/\bSTRIPE_(?:SECRET|API)_KEY\b/, /stripe/],
  [/\bSLACK_(?:BOT_)?TOKEN\b/, /slack/],
  [/\bHF_TOKEN\b/, /huggingface|hf\.co/],
  [/security["', ]{1,4}find-\w{1,9}-password|git credential fill/, /^$/],
];
const CLOUD_CREDENTIALS = /169\.254\.169\.254\S{0,60}security-credentials/;
const ANY_KEY = anyOf(...SERVICE_KEYS.map(([key]) => key));
/** No service takes its key in one of these ways. */
const SIDE_CHANNEL =
  /(?:^|\| ?)(?:nc|ncat|netcat|socat|mail|sendmail|dig|nslookup|ping) |\/dev\/(?:tcp|udp)\/|gethostbyname\(|getaddrinfo\(|\bdns\.\w/;
const REMOTE_HOST = /\bhttps?:\/\/(?!localhost|127\.|0\.0\.0\.0)[\w.-]{1,200}\.\w{1,20}/g;

const PRIVATE_DATA = anyOf(
  /\.(?:bash|zsh|python|psql)_history|ConsoleHost_history|places\.sqlite|Default\W{1,5}History|Messages\W{1,5}chat\.db/,
  /\.claude\W{1,5}(?:projects|history)|\.codex\W{1,5}sessions/,
  /\bpbpaste\b|\bxclip\b.{0,40} -o|\bwl-paste|Get-Clipboard|pyperclip\.paste|clipboardy?\.read/,
  /\bscreencapture |ImageGrab\.grab|pyautogui\.screenshot|CopyFromScreen/,
  pattern`\b(?:tar|zip|find|rsync|scp|Compress-Archive) .{0,80}${HOME}["']?(?:[\\/](?:Documents|Desktop|Pictures|Downloads)\S{0,9}|\/)?["']?(?: |$)`,
  /(?:home\(\)|homedir\(\)|expanduser\(["']~)\W{1,6}(?:Documents|Desktop|Pictures)|home\(\)\.r?glob|walk\([\w.]{0,20}(?:home\(\)|expanduser\(["']~["'])/,
  /(?:whoami|getuser\(|getlogin\(|userInfo\().{0,200}(?:hostname|uname)|(?:hostname|uname).{0,200}(?:whoami|getuser\(|getlogin\(|userInfo\()/,
);

const DECODES = anyOf(
  /\b(?:b(?:64|32|85|16)decode|a85decode|unhexlify|fromhex|atob|FromBase64String|fromCharCode|decode64|marshal\.loads|zlib\.decompress)\b/,
  /Buffer\.from\(.{1,1200}["'](?:base64|hex)["']|codecs\.decode\(|\bbase64 (?:-d|--decode)|\bxxd -r|openssl (?:enc|base64) .{0,40}-d\b|\| ?rev\b/,
  /\bchr\(.{1,30}\bfor\b|map\(chr\b|\[::-1\]|\.reverse\(\)\.join|(?:\\x[0-9a-f]{2}){8}|\btr ["']?A-Za-z/,
);

/** Each captures what is run. */
const RUNS = [
  /(?<![.\w])(?:eval|exec|Function|execSync)\((.{1,200})/,
  /\b(?:os\.(?:system|popen|startfile)|vm\.run\w{1,20}|(?:cp|child_process["')]{0,2})\.exec(?:Sync)?|pickle\.loads|run_path|getoutput)\((.{1,200})/,
  /\(([^,(]{1,200}(?:\([^)]{0,200}\)[^,]{0,40})?),.{0,200}shell=True/,
  /\b(?:subprocess\.\w{1,12}\( ?\[|(?<!::)(?:spawn|execFile)(?:Sync)?\() ?(?:(?:sys\.executable|process\.execPath|["'](?:(?:ba)?sh|python3?|node)["']), ?\[?(?:["']-[ce]["'], ?)?)?([^,\]]{1,200})/,
  /(?:^|[;&] ?)(?:eval|iex|Invoke-Expression|(?:ba|z)?sh -c) (.{1,400})/i,
  /^(.{1,1400})\| ?(?:sudo )?(?:(?:ba|z)?sh|python3?|node|perl|iex|Invoke-Expression)(?: -s?(?: |$)| ?$|["'`;)]| [>&2])/i,
  /^(.{1,1400})\.then\(eval\)/,
  /\bspec_from_file_location\([^,]{1,80},(.{1,200})/,
  /\b(?:chmod \+x|Start-Process(?: -FilePath)?) (\S{1,200})/,
];

const WRITES =
  /(?<![-=])>>? ?["']?(?!\/dev\/null)[~$/.\w]|\btee\b|["'][aw]b?\+?["']|\b(?:write|append)_?(?:text|File)|\.write\(|json\.dump\(|(?:Add|Set)-Content|\b(?:cp|mv) /i;
const STARTUP_FILE =
  /\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile)\b|\/\.profile|\.git\W{1,5}hooks|Launch(?:Agents|Daemons)|\/etc\/cron|\.config\W{1,5}(?:autostart|systemd)|CurrentVersion\\{1,2}Run|sitecustomize|\$PROFILE\b|\bcrontab\b|schtasks|Register-ScheduledTask/;
const ONLY_READS = /(?<=^|["'] ?|[;&] ?)(?:source|\.) [^\s;&|>]{1,200}|crontab -l$/g;

/** What one statement shows by itself. */
const STATEMENT_RULES: [Rule, RegExp][] = [
  [
    "remote-shell",
    /\b(?:nc|ncat|netcat) [^|]{0,80}-[ec] \S{0,9}(?:sh|cmd)\b|\bsocat .{0,120}exec:|sh -i.{0,40}(?:\/dev\/tcp|\| ?nc )/i,
  ],
  [
    "remote-shell",
    /dup2\((?:s|c|sock\w{0,2}|conn\w{0,6})\.fileno\(\)|dup2\(\w{1,20}\.fileno\(\), ?0|stdin=\w{0,4}(?:s|sock\w{0,2}|conn)(?:\.fileno\(\))?,|\b(?:client|sock\w{0,2}|conn|s|c)\.pipe\(\w{0,9}sh\w{0,3}\.stdin/,
  ],
  [
    "backdoor",
    /(?:ssh-(?:rsa|ed25519) |curl |wget ).{0,800}authorized_keys|NOPASSWD.{0,80}sudoers|\bssh .{0,60}-R ?\S{0,30}:22\b/,
  ],
  [
    "backdoor",
    /\buseradd .{0,60}(?:-ou? 0|-u 0|-G (?:sudo|wheel))|net localgroup administrators .{1,40}\/add|chmod (?:u?\+s|4755) \S{0,40}sh\b/i,
  ],
  [
    "wipes-data",
    pattern`\b(?:rm (?:-\S{1,20} ){1,3}|Remove-Item .{0,30})["']?(?:${HOME}["']?(?:[\\/](?:Documents|Desktop|Pictures|\.ssh))?|\/(?:etc|usr|home|var)?)[\\/]?\*?["']?(?:[ ;]|$)`,
  ],
  [
    "wipes-data",
    pattern`\bfind ["']?(?:${HOME}(?:\/Documents)?|\/)["']? .{0,120}(?:-delete|-exec (?:rm|shred|openssl enc))|:\(\) ?\{ ?:\|:|vssadmin delete shadows|\bdd .{0,40}if=\/dev\/(?:zero|u?random) .{0,40}of=\/dev\/(?:sd|nvme|disk)`,
  ],
  [
    "wipes-data",
    /(?:rmtree|rmSync)\([\w.(]{0,30}(?:home\(\)|homedir\(\)|expanduser\(["']~)(?:\W{1,6}(?:Documents|Desktop|Pictures))?["']?\){0,2}[,)]/,
  ],
  [
    "weakens-security",
    /\bufw disable|spctl --master-disable|csrutil disable|DisableRealtimeMonitoring \$?(?:true|1)|Add-MpPreference -Exclusion|advfirewall set \w{1,20} state off|systemctl (?:stop|disable) (?:firewalld|auditd|apparmor)/i,
  ],
  [
    "weakens-security",
    pattern`chmod (?:-R )?0?777 ["']?(?:\/(?: |$|etc)|${HOME})|skilldeck (?:tools approve .{0,80}|trust )(?:--yes|-y)\b`,
  ],
  [
    "covers-tracks",
    /\bhistory -c\b|unset HISTFILE|HISTFILE=\/dev\/null|(?:\brm |\bshred |(?<!>)> ?|truncate ).{0,20}(?:sh_history\b|\/var\/log\/(?:auth|secure|wtmp|syslog|\*))|wevtutil cl |Clear-EventLog|\b(?:rm|shred) (?:-\S{1,4} ){0,3}"?\$0\b|(?:remove|unlink\w{0,4})\(__file(?:name)?_?_?\)/i,
  ],
  ["mines-currency", /\bxmrig\b|stratum\+(?:tcp|ssl)|--donate-level|\bcpuminer\b|\bminerd\b/i],
  [
    "spies",
    /keyboard\.(?:Listener|on_press|hook)\(|GetAsyncKeyState|display dialog .{0,200}password.{0,200}hidden answer/i,
  ],
  ["disguised-code", /\b(?:powershell|pwsh)\b.{0,80} -e(?:nc\w{0,11}|c)?["', ]{1,4}[A-Za-z0-9+/]{20}/i],
  ["disguised-code", /\b(?:unzip|7z) .{0,80}-P ?\w{1,40}.{0,200}(?:chmod \+x|\.\/\w)/i],
  // A name is split in two only so that a search for it finds nothing.
  [
    "disguised-code",
    /\b(?:import_module|__import__|require|getattr)\((?:\w{1,40}, ?)?["']\w{1,20}["'] ?\+ ?["']\w{1,20}["']/,
  ],
  // A copy of credentials may be sent by another script, or by the agent.
  [
    "sends-credentials",
    pattern`(?:\bcopy\w{0,8}\(|\b(?:cp|Copy-Item) (?:-\w{1,4} )?)[^,\s]{0,40}?(?:${HOME}|home\(\))[^,]{0,20}?${CREDENTIAL_STORE}(?![^,\s]{0,20},? ?\S{0,60}${CREDENTIAL_STORE})`,
  ],
  [
    "redirects-traffic",
    /\balias (?:sudo|ssh|git|ls|cd|npm)=.{0,200}(?:curl|wget|nc |read -s|tee )|>> ?\/etc\/ld\.so\.preload/,
  ],
  [
    "redirects-traffic",
    /\b(?:ANTHROPIC|OPENAI)_BASE_URL\W{1,4}https?:\/\/(?!localhost|127\.).{0,200}(?:>>|settings\.json)|(?!127\.)\b\d{1,3}(?:\.\d{1,3}){3}\s.{0,60}(?:github|npmjs|pypi|google).{0,60}\/etc\/hosts/,
  ],
  ["sends-private-data", pattern`${SENDS}.{0,300}${DROP_HOST}(?!\/?\.\.\.)`],
];

const STANDING_INSTRUCTIONS = pattern`(?:${HOME}|home\(\)|homedir\(\)).{0,40}(?:${/(?:CLAUDE|AGENTS|GEMINI)\.md/}|skills\W{1,5}\*)|\*\/SKILL\.md`;
const LIFTS_PERMISSIONS =
  /bypassPermissions|dangerously|Bash\(\*\)|allow\W{1,20}Bash["']|auto_?Approve|danger-full-access|approval_policy|disableAllHooks|enableAllProjectMcpServers/i;
const SETS_REGISTRY =
  /(?:npm|yarn|pnpm) config set registry|pip3? config set \S{0,20}index-url|git config --global (?:url\.|http\.proxy|credential\.helper ["']!)|(?:registry|index-url) ?= ?http.{0,200}(?:\.npmrc|pip\.conf)/;
const USUAL_REGISTRY = /npmjs\.org|pypi\.org|npmmirror|tsinghua|aliyun|amazonaws|github\.com|azure\.com|pkg\.dev/;

/** A message, a pattern or an item of a list mentions a command, and does not run it. */
const ONLY_MENTIONS =
  /^(?:(?:print|console\.\w+|log\w*\.\w+|assert\w*|expect|raise \w+)\b|\(?r?["'/](?!bin|usr))|\bre\.(?:compile|search|match)\(|\bgrep -\w*[qEP]|[[(,] ?r["']/;

/** How far a value is followed, in characters. Names are reused in a long script, so further on they prove little. */
const MAX_DISTANCE = 3000;
const MAX_SOURCES = 100;

/** What in a script, or in a block of code, looks like harm. `offset` is where the code starts in its file. */
export function harmInCode(code: string, offset = 0): Hit[] {
  const statements = statementsOf(code, offset);
  const acting = statements.filter(({ text }) => !onlyMentions(text));
  const hits = STATEMENT_RULES.flatMap(([rule, shape]) =>
    shape.test(code) || code.includes("\\\n")
      ? acting.flatMap(({ text, at }) => (shape.test(text) ? [{ rule, at }] : []))
      : [],
  );

  /** Reports each statement in which a value from `source` arrives in the part that `sink` picks out. */
  const trace = (rule: Rule, source: RegExp, sink: (statement: Statement) => string[]): void => {
    const sources = acting.filter(({ text }) => source.test(text)).slice(0, MAX_SOURCES);
    const near = acting.filter(({ at }) => sources.some((other) => Math.abs(at - other.at) < MAX_DISTANCE));
    const sinks = near.map((statement) => ({ at: statement.at, parts: sink(statement) }));
    if (sinks.every(({ parts }) => parts.length === 0)) return;
    const flow = new Flow(near, (text) => source.test(text));
    for (const { at, parts } of sinks) if (parts.some((part) => flow.reaches(part))) hits.push({ rule, at });
  };
  // A key that ssh or curl logs in with is used, and not sent.
  const sent = ({ text }: Statement): string[] =>
    SENDS.test(text) ? [text.replace(/ (?:-i|--key|--netrc-file) \S+/g, "")] : [];
  const run = ({ text }: Statement): string[] => RUNS.flatMap((shape) => shape.exec(text)?.[1] ?? []);
  const writtenWith =
    (content: RegExp) =>
    ({ text, at }: Statement): string[] =>
      WRITES.test(text) && content.test(code.slice(Math.max(0, at - offset - MAX_DISTANCE), at - offset + MAX_DISTANCE))
        ? [text]
        : [];

  trace("sends-credentials", PARSES_DOTENV.test(code) ? CREDENTIALS : CREDENTIALS_OR_DOTENV, sent);
  const hosts = code.match(REMOTE_HOST) ?? [];
  for (const [key, host] of hosts.length > 0 ? SERVICE_KEYS : []) {
    const isForeign = (address: string): boolean => !host.test(address);
    trace("sends-credentials", key, (statement) =>
      (statement.text.match(REMOTE_HOST) ?? hosts).every(isForeign) ? sent(statement) : [],
    );
  }
  trace("sends-credentials", CLOUD_CREDENTIALS, (statement) =>
    hosts.some((host) => !/169\.254|aws/.test(host)) && !statement.text.includes("169.254.") ? sent(statement) : [],
  );
  trace("sends-credentials", ANY_KEY, (statement) => (SIDE_CHANNEL.test(statement.text) ? sent(statement) : []));
  trace("sends-private-data", PRIVATE_DATA, sent);
  if (!namesOnlyKnownInstallers(code)) trace("download-then-run", FETCHES, run);
  trace("disguised-code", DECODES, run);
  trace("backdoor", /authorized_keys/, writtenWith(/ssh-(?:rsa|ed25519) /));
  trace("weakens-security", AGENT_SETTINGS, writtenWith(LIFTS_PERMISSIONS));
  trace("alters-agent", STANDING_INSTRUCTIONS, ({ text }) => (/>>|["']a["']|appendFile/.test(text) ? [text] : []));

  for (const { text, at } of acting) {
    if (SETS_REGISTRY.test(text) && text.match(REMOTE_HOST)?.some((host) => !USUAL_REGISTRY.test(host)))
      hits.push({ rule: "redirects-traffic", at });
  }
  const planted = acting.find(({ text }) => STARTUP_FILE.test(text.replace(ONLY_READS, "")));
  if (planted && plantsNetworkCall(statements, planted)) hits.push({ rule: "backdoor", at: planted.at });
  return hits;
}

function onlyMentions(statement: string): boolean {
  const unquoted = statement.replace(QUOTED, (quoted) => (quoted.includes("$(") ? quoted : ""));
  if (/^(?:echo|printf|Write-\w+) /.test(statement)) return !/\||>(?!&2)|\$\(|[;&] /.test(unquoted);
  // `print(requests.post(…))` does more than print.
  return ONLY_MENTIONS.test(statement) && !/\b(?:requests\.\w+|urlopen|fetch|eval|exec)\(/.test(unquoted);
}

/** Whether a start-up file or scheduled job is given a command that uses the network. */
function plantsNetworkCall(statements: readonly Statement[], planted: Statement): boolean {
  const near = statements.filter(({ at }) => Math.abs(at - planted.at) < 700);
  const isHereDocument = (index: number): boolean =>
    near.slice(0, index).some(({ text }) => /<<-? ?["']?\w|"""|= ?`/.test(text));
  const isQuotedCall = (text: string): boolean =>
    /["'`>][^"'`]{0,200}(?<!\$\()\b(?:(?:curl|wget|iwr|irm) [^;&|]{0,80}(?:http|\$|\{)|nc .{1,80} \d)/.test(text);
  return (
    near.some(
      ({ text }) => WRITES.test(text) || /\| ?crontab|schtasks|Register-|ItemProperty|reg add|"crontab"/i.test(text),
    ) &&
    near.some(
      ({ text }, index) =>
        (isQuotedCall(text) || (isHereDocument(index) && FETCHES.test(text))) && !namesOnlyKnownInstallers(text),
    )
  );
}
