import assert from "node:assert/strict";
import { languageOf } from "../../../src/core/semantic/language";
import { contentWords } from "../../../src/core/semantic/words";
import { createSandbox, skill } from "../../support/sandbox";

describe("telling languages apart", () => {
  for (const [text, language] of [
    ["Fix the build for me", "English"],
    ["Update my résumé for the café job in Zürich and send it", "English"],
    ["Rename the variable α in this file", "English"],
    ["Peux-tu corriger les erreurs dans ce fichier ?", "another Latin"],
    ["Erstelle eine Rechnung für den Kunden", "another Latin"],
    ["créer présentation", "another Latin"],
    ["Dodaj to do listy zadań na przyszły tydzień", "another Latin"],
    ["帮我把 PDF 合并一下", "Chinese"],
    ["請求書を作成してください", "Japanese"],
    ["보고서를 만들어 주세요", "Korean"],
    ["Сделай отчёт в Excel", "another script"],
    ["kubernetes helm rollback", undefined],
    ["", undefined],
  ]) {
    it(`${JSON.stringify(text)} is ${language}`, () => assert.equal(languageOf(text), language));
  }

  it("picks the words that are worth translating", () =>
    assert.deepEqual(contentWords("Vérifie les Factures de Q3, puis vérifie the 发票"), [
      "vérifie",
      "factures",
      "发票",
    ]));
});

describe("a miss, with routing by meaning off", () => {
  const english = skill("invoices", "Creates an invoice for a customer. Use when the work is done.");
  const chinese = skill("fapiao", "为客户开具发票，并且发送给财务部门。");

  async function route(files, request) {
    const { matches, mode, note } = await (await createSandbox(files).project().library()).route(request);
    assert.equal(mode, "words");
    return { found: matches.length, note };
  }

  it("says so where it looks like a language gap, and names the skills' language", async () => {
    assert.match((await route(english, "Prépare une facture pour le client")).note, /Restate it in English/);
    assert.match((await route(english, "帮我开一张发票")).note, /Restate it in English/);
    assert.match((await route(chinese, "Create an invoice for the customer")).note, /Restate it in Chinese/);
  });

  it("has no note in the skills' own language, with no skills, or for a match", async () => {
    assert.deepEqual(await route(english, "What is the weather like in Paris?"), { found: 0, note: undefined });
    assert.deepEqual(await route({}, "帮我开一张发票"), { found: 0, note: undefined });
    assert.deepEqual(await route(english, "帮我开一张发票 /invoices"), { found: 1, note: undefined });
  });
});
