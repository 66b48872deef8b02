import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { strToU8, zipSync } from "fflate";
import { createSandbox } from "./sandbox";

function tarball(top, files) {
  const box = createSandbox(Object.fromEntries(Object.entries(files).map(([path, text]) => [`${top}/${path}`, text])));
  execFileSync("tar", ["-czf", "packed.tgz", top], { cwd: box.folder });
  return readFileSync(box.path("packed.tgz"));
}

function wheel(name, version) {
  const info = `${name}-${version}.dist-info`;
  return zipSync({
    [`${name}.py`]: strToU8(`NAME = "${name}"\nVERSION = "${version}"\n`),
    [`${info}/METADATA`]: strToU8(`Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`),
    [`${info}/WHEEL`]: strToU8("Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
    [`${info}/RECORD`]: strToU8(""),
  });
}

/**
 * A loopback index for uv, under /simple, and for npm. It has the wheels `tiny-a` and `tiny-b` in versions 0.9
 * and 1.0, the source package `tiny-source`, and the npm package `tiny-js`, whose install script leaves a file
 * named `ran` beside it.
 */
export async function startPackageIndex() {
  const requests = [];
  const routes = {};
  const server = createServer((request, response) => {
    requests.push(request.url);
    const [type, body] = routes[request.url] ?? [];
    response.writeHead(body ? 200 : 404, { "content-type": type ?? "text/plain" }).end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const url = `http://127.0.0.1:${server.address().port}`;
  const offer = (name, file, bytes) => {
    const [, earlier = ""] = routes[`/simple/${name}/`] ?? [];
    routes[`/simple/${name}/`] = ["text/html", `${earlier}<a href="/files/${file}">${file}</a>`];
    routes[`/files/${file}`] = ["application/octet-stream", bytes];
  };
  for (const name of ["tiny_a", "tiny_b"])
    for (const version of ["0.9", "1.0"])
      offer(name.replace("_", "-"), `${name}-${version}-py3-none-any.whl`, wheel(name, version));
  offer("tiny-source", "tiny_source-1.0.tar.gz", tarball("tiny_source-1.0", { "setup.py": "" }));

  const manifest = { name: "tiny-js", version: "1.0.0", scripts: { postinstall: "echo > ran" } };
  const dist = { tarball: `${url}/files/tiny-js.tgz` };
  const listing = { name: "tiny-js", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": { ...manifest, dist } } };
  routes["/tiny-js"] = ["application/json", JSON.stringify(listing)];
  const files = { "package.json": { json: manifest }, "index.js": 'module.exports = "tiny-js";' };
  routes["/files/tiny-js.tgz"] = ["application/octet-stream", tarball("package", files)];
  return { url, requests, close: () => server.close() };
}
