import assert from "node:assert/strict";
import { maskMachine, maskSecrets, redact, secretsIn } from "../../../src/core/system/redact";

const machine = { secrets: secretsIn({ DEPLOY_TOKEN: "plainwords", LANG: "en_GB.UTF-8" }), folders: ["/data/shop"] };
const filler = "A1b2C3d4".repeat(5);
const pem = (edge, kind = "") => `-----${edge} ${kind}PRIVATE KEY-----`;

describe("redaction", () => {
  for (const [text, expected] of [
    ["API_KEY=abc123def", "API_KEY=<redacted>"],
    ["DB_PASSWORD=hunter", "DB_PASSWORD=<redacted>"],
    ['{"apiKey": "abc def", "n": 1}', '{"apiKey": "<redacted>", "n": 1}'],
    ['{\\"client_secret\\":\\"abcd1234\\"}', '{\\"client_secret\\":\\"<redacted>\\"}'],
    ["password: swordfish", "password: <redacted>"],
    ["my password is Tr0ub4dor&3, thanks", "my password is <redacted>, thanks"],
    ["login --token abc123xyz", "login --token <redacted>"],
    ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic <redacted>"],
    [`curl -H 'Bearer ${filler}'`, "curl -H 'Bearer <redacted>'"],
    [`use ghp_${filler} or sk-${filler}`, "use <redacted> or <redacted>"],
    [`AKIA${"ABCD".repeat(4)}`, "<redacted>"],
    [`eyJ${filler}.${filler}.${filler}`, "<redacted>"],
    ["postgres://app:p@ss@db.internal/shop", "postgres://app:<redacted>@db.internal/shop"],
    ["a\\nplainwords, mysql -pplainwords", "a\\n<redacted>, mysql -p<redacted>"],
    ["the value plainwords leaks", "the value <redacted> leaks"],
    [`a\n${pem("BEGIN")}\n${filler}\nAB==\n${pem("END")}\nb`, "a\n<private-key-redacted>\nb"],
    [`"${pem("BEGIN", "RSA ")}\\n${filler}\\n${pem("END", "RSA ")}"`, '"<private-key-redacted>"'],
    [`${pem("BEGIN", "OPENSSH ")}\n${filler}\n\n## Next`, "<private-key-redacted>\n\n## Next"],
    ["ask ana.m+x@example.co.uk.", "ask <email-redacted>."],
    ["ask zoë@bücher.example", "ask <email-redacted>"],
    [
      "see (/home/ana/x.md), [/Users/ana/y] and file:///etc/z",
      "see (<path-redacted>), [<path-redacted>] and <path-redacted>",
    ],
    ['open "/Users/Ana Maria/my notes.txt"', 'open "<path-redacted>"'],
    ["open C:\\Users\\Ana Maria\\notes.txt now", "open <path-redacted> now"],
    ["open C:\\temp\\x, D:/work/y or \\\\nas\\share\\z", "open <path-redacted>, <path-redacted> or <path-redacted>"],
    ["cat >/tmp/out and `/data/shop/a b`", "cat ><path-redacted> and `<path-redacted> b`"],
    ["read /scratch/ana/results.csv", "read <path-redacted>"],
  ]) {
    it(`masks ${JSON.stringify(expected)}`, () => assert.equal(redact(text, machine), expected));
  }

  for (const text of [
    "npm i react@18.2.0 @scope/pkg@latest\n\nthen icon@2x.png",
    "GET /api/users and /v1/items/{id}, or /review; see /api/openapi.json",
    "https://example.com/home/page and git@github.com:a/b.git",
    "scripts/run.py, ./etc/x, ~/.claude/skills and $HOME/tmp/x",
    "#!/usr/bin/env python3",
    "const token = getToken(); api_key=os.environ['K']; API_KEY=$KEY; token: string",
    "OpenAI(api_key=api_key); let nextToken = page.meta?.next; Password::min(12); api_key: !secret weather",
    "Get a token: https://example.com/tokens, then pass file://policy.json",
    "max_tokens: 4096, Bearer authentication, sk-learn-compatible-estimators",
    "The password is required. Token: the unit of text.",
    'API_KEY="your-api-key"; HF_TOKEN=hf_...; SECRET=whsec_xxxxx; Authorization: Bearer ACCESS_TOKEN',
    "setToken: (token: string) => save(); echo ${HF_TOKEN:+set}; postgres://user:PASSWORD@host/db",
    "Authorization: Basic Buffer.from(pair); PublicKeyToken=b03f5f7f11d50a3a; plainwordsmith",
    `CREDENTIALS=~/keys/app.json; unexpected token: 'WHERE'; type NoPassword = Omit<User>; https://a:"\${KEY}"@host`,
    'print("a:\\n") in en_GB.UTF-8',
  ]) {
    it(`leaves ${JSON.stringify(text)}`, () => assert.equal(redact(text, machine), text));
  }

  it("leaves a skill's system paths in whole instructions, but not this machine's folders", () => {
    assert.equal(maskMachine("edit /etc/hosts in /data/shop/x", machine), "edit /etc/hosts in <path-redacted>");
  });

  it("leaves a published default password where it is a word in instructions, and not where a script prints it", () => {
    const secrets = secretsIn({ POSTGRES_PASSWORD: "postgres" });
    const text = "Edit postgresql.conf, and run psql -U postgres.";
    assert.equal(maskMachine(text, { secrets, folders: [] }), text);
    assert.equal(maskSecrets(text, secrets), "Edit postgresql.conf, and run psql -U <redacted>.");
  });

  it("gets through long runs of the characters that its patterns start with", () => {
    for (const unit of [
      "a",
      "a@",
      "/",
      "/home/",
      "token=",
      "-",
      "://a:",
      `${pem("BEGIN")} `,
      "sk-",
      '"/tmp/a',
      "eyJ",
    ]) {
      assert.ok(redact(`${unit.repeat(400_000 / unit.length)}\n\nThe end.`, machine).endsWith("The end."), unit);
    }
  });
});
