import assert from "node:assert/strict";
import { libraryOf, pick } from "../../support/routing";

/** Descriptions of an invoice skill and a photo skill; requests for the first; a request for neither. */
const LANGUAGES = {
  French: [
    ["Créer et vérifier des factures pour les clients, avec échéance.", "Redimensionner et recadrer des photos."],
    ["vérifie l'échéance de cette facture", "verifie l'echeance de cette facture", "e\u0301che\u0301ance des factures"],
    "quel temps fait-il à Paris pour les vacances ?",
  ],
  German: [
    ["Rechnungen für Kunden erstellen und die Prüfung vorbereiten.", "Fotos verkleinern und zuschneiden."],
    ["Prüfung der Rechnung", "Pruefung der Rechnung", "erstelle eine Rechnung fur den Kunden"],
    "wie wird das Wetter und die Stimmung in Berlin?",
  ],
  Spanish: [
    ["Crear y revisar la facturación de los clientes.", "Recortar y reducir las fotografías."],
    ["revisa la facturación", "revisa la facturacion del cliente"],
    "¿qué tiempo hace en los Andes y la costa?",
  ],
  Chinese: [
    ["为客户开具发票并核对金额。", "裁剪和压缩照片。"],
    ["帮我开具一份发票", "请核对发票的金额"],
    "今天的天气怎么样",
  ],
  Japanese: [
    ["顧客向けの請求書を作成し、金額を確認します。", "写真をトリミングして圧縮します。"],
    ["請求書を作成してください", "この請求書の金額は？"],
    "明日の天気を教えてください",
  ],
  Korean: [
    ["고객에게 보낼 청구서를 작성하고 금액을 확인합니다.", "사진을 자르고 압축합니다."],
    ["청구서 작성해줘", "이 청구서의 금액을 확인해주세요"],
    "내일 날씨 알려줘",
  ],
};

describe("requests and skills in one language", () => {
  for (const [language, [[first, second], requests, unrelated]] of Object.entries(LANGUAGES)) {
    it(`match in ${language}`, async () => {
      const library = await libraryOf({ first, second });
      for (const request of requests) assert.equal(await pick(library, request), "first", request);
      assert.equal(await pick(library, unrelated), undefined);
    });
  }
});
