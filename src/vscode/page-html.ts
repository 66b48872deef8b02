import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { PanelName } from "../protocol/panels";

/** Every page is drawn by the one bundle in `dist`. The policy lets it load nothing else: no image, frame or script. */
export function htmlFor(webview: vscode.Webview, dist: vscode.Uri, page: PanelName | "sidebar"): string {
  const nonce = randomUUID();
  const address = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
  const own = webview.cspSource;
  const policy = `default-src 'none'; style-src ${own} 'nonce-${nonce}'; font-src ${own}; script-src 'nonce-${nonce}'`;
  // The toolkit adds a style element of its own, and takes the nonce for it from the csp-nonce tag.
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta property="csp-nonce" content="${nonce}">
    <title>Skilldeck</title>
    <link rel="stylesheet" href="${address("webview.css")}">
  </head>
  <body data-page="${page}"><script nonce="${nonce}" src="${address("webview.js")}"></script></body>
</html>`;
}
