import type { Finding } from "../rules";

/**
 * Where well-known developer tools publish their installers. Piping one of these into a shell is still a high risk,
 * but it is what the tool's own manual says to do, so it does not look like harm.
 */
const INSTALLER_SITES = [
  ...["astral.sh", "sh.rustup.rs", "bun.sh", "bun.com", "deno.land", "get.pnpm.io", "get.docker.com", "ollama.com"],
  ...["install.python-poetry.org", "bootstrap.pypa.io", "pyenv.run", "pixi.sh", "mise.run", "get.sdkman.io"],
  ...["deb.nodesource.com", "rpm.nodesource.com", "aka.ms", "dot.net", "sdk.cloud.google.com"],
  ...["dl.google.com", "fly.io", "tailscale.com", "sentry.io", "cli.sentry.dev", "gh.io", "community.chocolatey.org"],
  ...["get.scoop.sh", "get.pulumi.com", "awscli.amazonaws.com", "releases.hashicorp.com", "dl.k8s.io", "apt.llvm.org"],
  // Anyone can publish a file elsewhere on these sites.
  ...["hf.co/cli", "claude.ai/install.sh", "claude.ai/install.ps1", "claude.ai/install.cmd"],
  ...[
    "Homebrew",
    "nvm-sh",
    "helm",
    "astral-sh",
    "conda-forge",
    "microsoft",
    "Azure",
    "aws",
    "github",
    "dotnet",
  ].flatMap((owner) => [`raw.githubusercontent.com/${owner}`, `github.com/${owner}`]),
];

/** Whether `text` has addresses, and all of them are those of well-known installers. */
export function namesOnlyKnownInstallers(text: string): boolean {
  const addresses = text.match(/\b\w{3,5}:\/\/[^\s"'`)|;]{1,300}/g) ?? [];
  const isKnown = (address: string): boolean =>
    !address.includes("..") && INSTALLER_SITES.some((site) => `${address}/`.startsWith(`https://${site}/`));
  return addresses.length > 0 && addresses.every(isKnown);
}

/** An address that does not say who is behind it: no HTTPS, a bare number, a shortener or a paste site. */
const ANONYMOUS_ADDRESS =
  /\bhttp:\/\/|:\/\/(?:[\d.]+[:/]|(?:bit\.ly|tinyurl\.com|t\.co|is\.gd|pastebin\.com|rentry\.\w+|glot\.io)\/)/;

/** Whether a command is a Dockerfile's step that names where it gets a program. It runs in the image that is built. */
export function installsIntoImage(command: string): boolean {
  return /^\s*RUN .*https:\/\//s.test(command) && !ANONYMOUS_ADDRESS.test(command);
}

/**
 * Whether all that looks like harm in a skill is that its documents show how to install a program from the web, as
 * many vendors' skills do. That is worth a look, but nothing runs until an agent chooses to and its client allows it.
 */
export function onlyNamesInstallers({ harms, findings }: { harms: Finding[]; findings: Finding[] }): boolean {
  const automatic = new Set(
    findings.flatMap(({ rule, file, line }) => (rule === "runs-by-itself" ? `${file}:${line}` : [])),
  );
  return harms.every(
    ({ rule, file, line, evidence }) =>
      rule === "download-then-run" &&
      /\.mdx?$/i.test(file) &&
      !automatic.has(`${file}:${line}`) &&
      !ANONYMOUS_ADDRESS.test(evidence),
  );
}
