// Generated input for three more of Skilldeck's own parsers: masking, shell commands in hooks, and source addresses.
import fc from "fast-check";
import { effectsOf } from "../../src/core/hooks/guard/effects";
import { mayStartScript } from "../../src/core/hooks/guard/precheck";
import { addressOf, parseAddress } from "../../src/core/install/source";
import { UserError } from "../../src/core/system/errors";
import { redact } from "../../src/core/system/redact";
import { temporaryFolder } from "./sandbox";

const pieces = (text) => [
  " ",
  "\n",
  "a",
  "1",
  "'",
  '"',
  "\\",
  "/",
  ".",
  "-",
  "=",
  ":",
  "é",
  "\ud800",
  ...text.split("·"),
];

const MASKING = pieces(
  "\r·\u2028·@·a@·a.·A ·token·token=·password is ·--token ·Bearer ·Authorization: ·://·a:·sk-·eyJ·eyJaaaaaaaa.·SG.·/home/·C:\\·`·" +
    "-----BEGIN PRIVATE KEY-----·-----END PRIVATE KEY-----·AAAAAAAAAAAAAAAA·Comment: ·\\n·hunter2secret·/srv/shop",
);
const SHELL = pieces(
  ";·|·&&·&·(·)·$(·`·${·{·}·{a,b}·$·$a·a=$a$a;·*·*/·?·[·~·#·<·>·<<a\n·<(·$'·$((·cd a;·cd ..;·bash -c ·sh ·eval ·env ·sudo ·xargs ·" +
    "python ·node -e ·a.py ·pwsh -c ·for a in b c; do ·done;·if ·case ·cat ·find . -exec ·\0",
);
const ADDRESSES = pieces(
  "a/b·https://·github.com/·gitlab:·github:·git@·ssh://·file://·/tree/·/-/·/blob/·.git·#·@·?·%·%2e·..·[·SKILL.md",
);

/** Each parser with its telling pieces of input, and the largest input that is worth trying, in characters. */
export function commandParsers() {
  const folder = temporaryFolder();
  const shell = (platform) => (command) => {
    const machine = { home: folder, env: {}, platform };
    return [mayStartScript(command, folder, machine), effectsOf({ command, cwd: folder }, machine)];
  };
  const address = (text) => {
    try {
      return [addressOf(parseAddress(text))];
    } catch (error) {
      if (error instanceof UserError) return [error.code];
      throw error;
    }
  };
  const mask = (text) => [redact(text, { secrets: ["hunter2secret"], folders: ["/srv/shop"] })];
  return [
    { name: "masking", pieces: MASKING, size: 200_000, parse: mask },
    { name: "a shell command", pieces: SHELL, size: 100_000, parse: shell("linux") },
    { name: "a command on Windows", pieces: SHELL, size: 100_000, parse: shell("win32") },
    { name: "a source's address", pieces: ADDRESSES, size: 4000, parse: address },
  ];
}

export const noiseOf = (list, maxLength = 30) =>
  fc.array(fc.constantFrom(...list), { minLength: 1, maxLength }).map((chosen) => chosen.join(""));
