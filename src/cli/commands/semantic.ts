import { megabytes } from "../../core/semantic/model";
import { count } from "../../core/system/text";
import { semanticStatus, turnSemanticOff, turnSemanticOn } from "../../operations/requests/semantic";
import { defineCommand } from "../command";
import { yes } from "../flags";

const size = (bytes: number): string => `${megabytes(bytes)} MB`;

export const commands = [
  defineCommand({
    name: "semantic status",
    isDefault: true,
    operation: semanticStatus,
    examples: ["semantic status", "semantic status --json"],
    print({ state, summary, model, download_bytes }, style) {
      const place = download_bytes === 0 ? `, in ${style.path(model.folder)}` : "";
      const download = download_bytes > 0 ? `downloads ${size(download_bytes)} and ` : "";
      const next = state === "off" ? "turns it on" : "makes it ready";
      return [
        summary,
        style.dim(`Model: ${model.name} at ${model.revision.slice(0, 12)}, ${size(model.bytes)}${place}`),
        ...(state === "ready" ? [] : [`\`skilldeck semantic on\` ${download}${next}.`]),
      ];
    },
  }),
  defineCommand({
    name: "semantic on",
    operation: turnSemanticOn,
    flags: { yes },
    examples: ["semantic on", "semantic on --from ~/models/granite-embedding-107m-multilingual"],
    print({ summary, dry_run, download_bytes, skills }, _style, { input }) {
      if (!dry_run) return summary;
      const fetch = download_bytes > 0 ? `${input.from ? "copy" : "download"} ${size(download_bytes)}, ` : "";
      return `Would ${fetch}embed ${count(skills.total, "skill")} and turn routing by meaning on.`;
    },
  }),
  defineCommand({
    name: "semantic off",
    operation: turnSemanticOff,
    examples: ["semantic off", "semantic off --purge"],
    print({ summary, dry_run, purged, download_bytes, model }) {
      if (dry_run) return `Would turn routing by meaning off${purged ? ", and delete its model and vectors" : ""}.`;
      if (purged) return `${summary} Its model and vectors are deleted.`;
      return download_bytes > 0 ? summary : `${summary} Its model is kept: --purge frees ${size(model.bytes)}.`;
    },
  }),
];
