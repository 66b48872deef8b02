/** What a file's extension says about the work. */
export const EXTENSIONS = `
csv, tsv: csv spreadsheet data
parquet, avro, feather: parquet data dataframe
xlsx, xls, xlsm, ods: spreadsheet
docx, doc, odt, rtf: docx document
pptx, ppt, odp: presentation slides
png, jpg, jpeg, webp, heic, svg, gif: image
mp4, mov, mkv, webm: video
mp3, wav, m4a, flac: audio
tex, bib: latex
tsx, jsx: react component
css, scss, less: css styling
tf, tfvars, hcl: terraform
sql: sql database
sh, bash, zsh: shell bash
ps1: powershell
rs: rust
go: golang
rb: ruby
kt, kts: kotlin
cs, csproj, sln: csharp dotnet
cc, hpp, cxx: cpp
ex, exs: elixir
sol: solidity
proto: protobuf grpc
gql, graphql: graphql
pt, pth, safetensors, onnx, gguf, pkl: model
`;

/** Text that tools print when something fails, and the subject that it points to. */
export const ERROR_TEXTS: [pattern: RegExp, related: string][] = [
  [
    /Traceback \(most|\w(?:Error|Exception)\b|^\s+at .+:\d+|\b(?:error|fatal|panic|ERROR|FATAL|Error|FAIL(?:ED)?)[:![]|\bUncaught\b|stack ?trace|exit(?:ed with)? (?:code|status) [1-9]/m,
    "debug error troubleshoot bug",
  ],
  [/Traceback \(most|\.py", line \d|\b(?:Key|Value|Attribute|Import|ModuleNotFound|Index)Error\b/, "python"],
  [/cannot read propert|is not a function|is not defined|unhandled ?(?:promise|rejection)/i, "javascript debug"],
  [/\bTS\d{4}\b|not assignable to|does not exist on type|implicitly has an? .any/, "typescript types"],
  [/npm (?:ERR|error)|ERESOLVE|peer dep|cannot find module|module not found|ERR_PNPM/i, "dependency npm package"],
  [/hydration|too many re-renders|maximum update depth|invalid hook call|unique "key" prop/i, "react render"],
  [/NullPointerException|\.java:\d|ClassNotFound|BeanCreation/, "java"],
  [/NullReferenceException|\b(?:CS|MSB|NU)\d{4}\b/, "dotnet csharp"],
  [/error\[E\d{4}\]|borrow checker|cannot borrow|does not live long/, "rust"],
  [/goroutine \d|nil pointer dereference/, "golang"],
  [/segfault|segmentation fault|SIGSEGV|core dumped|use.after.free/i, "debug crash memory gdb"],
  [/undefined reference|unresolved external|\bld: /, "linker build"],
  [/CrashLoop|ImagePull|ErrImage|OOMKilled|FailedScheduling|(?:liveness|readiness) probe/i, "kubernetes pod"],
  [/failed to solve|docker daemon|no such image|exec format error/i, "docker container"],
  [/state lock|Error acquiring|forces replacement/i, "terraform state"],
  [/AccessDenied|not authorized to perform|arn:aws/, "aws iam permissions"],
  [/CONFLICT \(|<{7}|non-fast-forward|failed to push|have diverged|unrelated histories/, "git merge conflict"],
  [/Process completed with exit code|##\[error\]|\.github\/workflows/, "ci actions workflow"],
  [/SQLSTATE|(?:relation|column) \S+ does not exist|violates .*constraint|deadlock detected|ORA-\d/i, "database sql"],
  [/too many (?:connections|clients)|statement timeout|connection pool/i, "database connection"],
  [/\bCORS\b|Access-Control-Allow|Content.Security.Policy/i, "cors headers security api"],
  [/\b40[13]\b|unauthori[sz]ed|invalid.(?:token|grant)|(?:token|jwt) expired/i, "authentication auth token"],
  [/\b50[0234]s?\b|bad gateway|internal server error/i, "error debug server"],
  [/\b429s?\b/, "rate limit retry"],
  [/ECONN|ETIMEDOUT|ENOTFOUND|EADDRINUSE|connection (?:refused|reset)/i, "network connection troubleshoot"],
  [/AssertionError|\bexpect\(|\d+ (?:failed|failing)|Expected:.*Received:/s, "test failure"],
  [/waiting for (?:locator|selector)|locator\.\w+|strict mode violation/, "playwright e2e test"],
  [/CUDA (?:out of memory|error)|size mismatch|loss.{0,12}\bnan\b/i, "pytorch training gpu"],
  [/SettingWithCopy|DtypeWarning|ParserError|could not convert string/, "pandas dataframe"],
  [/Py4J|org\.apache\.spark|executor lost/i, "spark"],
  [/#(?:REF!|N\/A|DIV\/0!|VALUE!|NAME\?)/, "spreadsheet formula xlsx"],
];
