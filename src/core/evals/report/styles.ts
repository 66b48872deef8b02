const LIGHT = `
  --page: #f6f7f9; --card: #fff; --well: #f1f3f6; --line: #dde1e7; --text: #1b1f27; --soft: #596273;
  --pass: #136f38; --fail: #b9212e; --idle: #7f5500; --now: #2f63d8; --then: #98a2b3;`;
const DARK = `
  --page: #111318; --card: #1a1d24; --well: #23272f; --line: #313642; --text: #e6e9ef; --soft: #a0a9b8;
  --pass: #5dd38a; --fail: #ff8d94; --idle: #e8bb58; --now: #7aa5ff; --then: #667085;`;

/** In a browser the page follows the system's theme. In VS Code it follows the class that the editor gives its body. */
export const STYLES = `
:root { color-scheme: light dark; ${LIGHT} }
@media (prefers-color-scheme: dark) { :root { ${DARK} } }
body.vscode-dark, body.vscode-high-contrast { color-scheme: dark; ${DARK} }
body.vscode-light, body.vscode-high-contrast-light { color-scheme: light; ${LIGHT} }
* { box-sizing: border-box; }
body { margin: 0; min-height: 100vh; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1040px; margin: 0 auto; padding: 36px 20px 64px; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 28px; line-height: 1.2; }
h2 { margin: 36px 0 10px; font-size: 17px; }
h3 { margin: 0 0 8px; font-size: 14px; }
p { margin: 6px 0; }
header > div { display: flex; flex-wrap: wrap; gap: 8px 14px; align-items: center; }
.soft { color: var(--soft); font-size: 13px; font-weight: 400; }
.pass { color: var(--pass); } .fail { color: var(--fail); } .idle { color: var(--idle); }
.badge {
  padding: 2px 10px; border-radius: 99px; font-size: 12px; font-weight: 650; white-space: nowrap;
  background: color-mix(in srgb, currentColor 11%, transparent);
}
header .badge { padding: 4px 14px; font-size: 14px; }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.padded { padding: 14px 18px; }
.gates, .columns { display: grid; gap: 12px; }
.gates { margin: 22px 0 12px; grid-template-columns: repeat(auto-fit, minmax(170px, 1fr)); }
.gates b { display: block; font-size: 22px; }
.columns { grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)); }
.columns > * { min-width: 0; }
.notes { margin: 0; padding-left: 18px; }
.series + .series { margin-top: 14px; }
.series h3 { margin-bottom: 2px; }
.bar { display: grid; grid-template-columns: 92px 1fr 92px; gap: 10px; align-items: center; font-size: 13px; }
.bar > :last-child { text-align: right; font-variant-numeric: tabular-nums; }
.track { height: 10px; border-radius: 5px; background: var(--well); overflow: hidden; }
.track div { height: 100%; background: var(--now); }
.track .then { background: var(--then); }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th { color: var(--soft); font-size: 12px; font-weight: 600; text-align: left; }
th, td { padding: 8px 14px; vertical-align: baseline; }
tr + tr td { border-top: 1px solid var(--line); }
th, .tight { white-space: nowrap; }
.tight { width: 1%; }
.comparison h2 { margin-top: 0; }
.comparison .card { overflow-x: auto; }
.comparison td { white-space: nowrap; }
main > * + article { margin-top: 40px; padding-top: 32px; border-top: 1px solid var(--line); }
.case { margin-bottom: 10px; }
summary { cursor: pointer; }
.case > summary { padding: 12px 18px; }
.case > summary .badge { margin: 0 8px 0 4px; }
.case > div { padding: 14px 18px; border-top: 1px solid var(--line); }
.case .columns { gap: 24px; }
.lines { margin: 0 0 10px; padding: 0; list-style: none; }
.lines li { display: grid; grid-template-columns: 22px 1fr; margin-bottom: 6px; }
.lines .soft { grid-column: 2; }
.prompt { margin: 0 0 14px; white-space: pre-wrap; }
.file { margin-top: 6px; }
pre {
  max-height: 420px; margin: 6px 0 0; padding: 10px 12px; overflow: auto; border-radius: 6px; background: var(--well);
  font: 12.5px/1.5 ui-monospace, monospace; white-space: pre-wrap;
}
img { max-width: 100%; margin-top: 6px; }
@media (max-width: 600px) { th, td { padding: 8px; } }
`;
