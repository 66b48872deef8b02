import type { Call, CallRule } from "./names";

const WRITE_MODE = /^["'][rbt]*[wax+][rbt+]*(?:[:|]\w*)?["']$/;

const hasWriteMode =
  (position: number) =>
  ({ positional, text }: Call): boolean =>
    WRITE_MODE.test(positional[position]?.text ?? "") || WRITE_MODE.test(/\bmode ?= ?([^\s,)]+)/.exec(text)?.[1] ?? "");
const hasTarget = ({ positional }: Call): boolean =>
  positional.length > 0 && !/^_?(?:\w+_)?(?:buf|buffer|stream|bio)$|BytesIO|StringIO|stdout/.test(positional[0]!.text);

/** The first that matches counts. */
export const PYTHON_RULES: CallRule[] = [
  ["dynamic-code", /^(?:eval|exec|execfile|code\.(?:interact|Interactive\w+)|types\.FunctionType)$/],
  ["shell-command", /^(?:os\.(?:system|popen)|subprocess\.get(?:status)?output|asyncio\.create_subprocess_shell)$/],
  ["shell-command", /^subprocess\.(?:run|call|check_\w+|Popen)$/, ({ text }) => /\bshell ?= ?(?!False|0| )/.test(text)],
  ["runs-program", /^(?:subprocess\.(?:run|call|check_\w+|Popen)|asyncio\.create_subprocess_exec)$/],
  ["runs-program", /^(?:os\.(?:exec[lv]\w*|spawn\w+|posix_spawnp?|startfile)|pty\.spawn|pexpect\.(?:spawn|run))$/],
  ["native-code", /^(?:ctypes\.(?:CDLL|WinDLL|PyDLL|(?:cdll|windll)\.[\w.]+)|cffi\.FFI)$/],
  ["privilege", /^os\.set(?:e|re|res)?uid$/],
  ["credential-file", /^(?:keyring\.get_(?:password|credential)|netrc\.netrc)$/],
  [
    "other-code",
    /^(?:__import__|importlib\.import_module)$/,
    ({ positional }) => !/^["']/.test(positional[0]?.text ?? ""),
  ],
  ["other-code", /^runpy\.run_\w+$|\.exec_module$/],
  ["unsafe-deserialization", /^(?:(?:pickle|dill|marshal|joblib)\.loads?|yaml\.unsafe_load|pandas\.read_pickle)$/],
  ["unsafe-deserialization", /^yaml\.load(?:_all)?$/, ({ text }) => !/(?:Safe|Base)Loader/.test(text)],
  ["installs-packages", /^pip\.(?:_internal\.)?main$/],
  ["network", /^(?:requests|httpx|aiohttp|urllib3)\.(?:get|post|put|patch|delete|head|request|stream|[sS]ession)$/],
  [
    "network",
    /^(?:httpx\.(?:Async)?Client|aiohttp\.ClientSession|urllib3\.PoolManager|http\.client\.HTTPS?Connection)$/,
  ],
  ["network", /^urllib(?:2|\.request)\.(?:urlopen|urlretrieve|build_opener)$/],
  ["network", /^socket\.(?:socket|create_connection|create_server)$/, ({ text }) => !text.includes("AF_UNIX")],
  ["network", /^(?:smtplib\.SMTP\w*|ftplib\.FTP\w*|imaplib\.IMAP4\w*|paramiko\.SSHClient|websockets?\.\w*connect\w*)$/],
  ["network", /^(?:http\.server\.\w*HTTPServer|socketserver\.\w*TCPServer|asyncio\.(?:open_connection|start_server))$/],
  ["network", /^(?:(?:openai|anthropic)\.\w*(?:OpenAI|Anthropic)|boto3\.(?:client|resource)|google\.genai\.Client)$/],
  ["network", /^webbrowser\.open\w*$|\bpage\.goto$/],
  [
    "wipes-data",
    /^shutil\.rmtree$/,
    ({ text }) => /^\((?:["']\/["']|[\w.]*(?:home\(\)|expanduser\(["']~\/?["']\)))[,)]/.test(text),
  ],
  ["file-delete", /^(?:os\.(?:remove|removedirs)|shutil\.rmtree)$|\.(?:unlink|rmdir)$/],
  ["file-write", /^(?:open|(?:io|codecs|gzip|bz2|lzma|tarfile)\.open|os\.fdopen|zipfile\.ZipFile)$/, hasWriteMode(1)],
  ["file-write", /\.open$/, hasWriteMode(0)],
  ["file-write", /^os\.open$/, ({ text }) => /O_(?:WRONLY|RDWR|CREAT)/.test(text)],
  [
    "file-write",
    /^(?:shutil\.(?:copy|copy2|copyfile|copytree|move|\w+_archive)|os\.(?:renames?|replace|(?:sym)?link))$/,
  ],
  ["file-write", /^(?:os\.(?:makedirs|chown|truncate)|numpy\.save\w*|cv2\.imwrite|pandas\.ExcelWriter)$/],
  ["file-write", /\.(?:write_text|write_bytes|mkdir|touch|chmod|symlink_to|extractall)$/],
  ["file-write", /\.(?:save|savefig|to_(?:csv|excel|json|parquet|pickle))$/, hasTarget],
  ["environment", /^(?:os\.getenvb?|dotenv\.(?:load_dotenv|dotenv_values))$/],
];
