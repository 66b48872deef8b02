import assert from "node:assert/strict";
import fc from "fast-check";
import { bundledFiles, readBundledText } from "../../../src/core/skills/files";
import { holds } from "../../support/properties";
import { createSandbox, skill } from "../../support/sandbox";

describe("a skill's files", () => {
  let demo;
  before(async () => {
    const files = {
      "docs/guide.md": Buffer.from("\ufeffcafé\r\n", "utf16le"),
      "logo.png": Buffer.from([0x89, 0, 0, 1]),
      ".env": "PRIVATE",
      "docs/.env.local": "PRIVATE",
      ".git/config": "PRIVATE",
      out: { link: "../../.." },
      "settings.md": { link: ".env" },
      "again.md": { link: "docs/guide.md" },
    };
    demo = (
      await createSandbox({ ...skill("demo", "x", { files }), "notes.md": "PRIVATE" })
        .project()
        .library()
    ).get("demo");
  });

  it("are listed without secrets, and without links that leave", () => {
    assert.deepEqual(
      bundledFiles(demo).map(({ path }) => path),
      ["again.md", "docs/guide.md", "logo.png"],
    );
  });

  it("are read as text, however they were saved and whichever slash is typed", () => {
    assert.equal(readBundledText(demo, "docs\\guide.md"), "café\n");
    assert.throws(() => readBundledText(demo, "logo.png"), { code: "not-text" });
    assert.throws(() => readBundledText(demo, "none.md"), { code: "unknown-file" });
  });

  it("include nothing private, by any path", () =>
    holds(
      fc.property(
        fc.array(
          fc.constantFrom(
            "..",
            ".",
            "",
            "docs",
            "out",
            "demo",
            "notes.md",
            ".env",
            ".env.local",
            ".git",
            "config",
            "settings.md",
          ),
          { maxLength: 5 },
        ),
        fc.constantFrom("/", "\\"),
        (steps, slash) => assert.throws(() => readBundledText(demo, steps.join(slash))),
      ),
      1500,
    ));
});
