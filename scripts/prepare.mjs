// npm runs this after installing a checkout, before packing it, and on its own clone of a git URL. It is plain
// JavaScript because `npm install --global <git URL>` gets here with no development dependency installed.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { cwd, env, platform } from "node:process";

if (!existsSync("node_modules")) execSync("npm run --silent setup --global=false", { stdio: "inherit" });
execSync("npm run --silent build --global=false", { stdio: "inherit" });

// For a global install, npm also links its temporary clone into place, unpacks the package through that link, and then
// deletes the clone. A real folder in the link's place receives the package instead.
if (env.npm_config_global === "true" && basename(cwd()).startsWith("git-clone")) {
  const installed = join(env.npm_config_global_prefix, platform === "win32" ? "" : "lib", "node_modules", "skilldeck");
  if (existsSync(installed) && realpathSync(installed) === realpathSync(cwd())) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
