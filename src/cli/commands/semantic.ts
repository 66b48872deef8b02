import { megabytes } from "../../core/semantic/model";
import { resolveTyped } from "../../core/system/paths";
import { count } from "../../core/system/text";
import { semanticStatus, turnSemanticOff, turnSemanticOn } from "../../operations/semantic";
import { defineCommand } from "../command";
import { dryRun, text, toggle, yes } from "../flags";

const size = (bytes: number): string => `${megabytes(bytes)} MB`;

export const commands = [
  defineCommand({
    name: "semantic status",
    isDefault: true,
    summary: "Say whether requests are routed by meaning too",
    examples: ["semantic status", "semantic status --json"],
    run: ({ project, caller }) => semanticStatus(project, {}, caller),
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
    summary: "Route by meaning too: download a small model, and embed this project's skills",
    flags: { from: text("folder", "take the model's files from this folder instead of the hub"), yes, dryRun },
    examples: ["semantic on", "semantic on --from ~/models/granite-embedding-107m-multilingual"],
    run({ project, flags, cwd, caller }) {
      const from = flags.from === undefined ? undefined : resolveTyped(flags.from, cwd, project.host.home);
      return turnSemanticOn(project, { from, dryRun: flags.dryRun }, caller);
    },
    print({ summary, dry_run, download_bytes, skills }, _style, { flags }) {
      if (!dry_run) return summary;
      const fetch = download_bytes > 0 ? `${flags.from ? "copy" : "download"} ${size(download_bytes)}, ` : "";
      return `Would ${fetch}embed ${count(skills.total, "skill")} and turn routing by meaning on.`;
    },
  }),
  defineCommand({
    name: "semantic off",
    summary: "Route by words alone",
    flags: { purge: toggle("delete the model and the vectors too"), dryRun },
    examples: ["semantic off", "semantic off --purge"],
    run: ({ project, flags, caller }) => turnSemanticOff(project, { purge: flags.purge, dryRun: flags.dryRun }, caller),
    print({ summary, dry_run, purged, download_bytes, model }) {
      if (dry_run) return `Would turn routing by meaning off${purged ? ", and delete its model and vectors" : ""}.`;
      if (purged) return `${summary} Its model and vectors are deleted.`;
      return download_bytes > 0 ? summary : `${summary} Its model is kept: --purge frees ${size(model.bytes)}.`;
    },
  }),
];
