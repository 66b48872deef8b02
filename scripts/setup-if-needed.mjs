// Installs the development dependencies, unless each one is already there in the version that package.json pins. It is
// plain JavaScript because it runs before tsx is installed.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));

const isComplete = Object.entries(devDependencies).every(([name, version]) => {
  const manifest = `node_modules/${name}/package.json`;
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
});

if (!isComplete) execSync("npm run --silent setup", { stdio: "inherit" });
