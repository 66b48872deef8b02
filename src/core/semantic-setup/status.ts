import type { Library } from "../project/library";
import type { Source } from "../semantic/download";
import { type Inspection, megabytes, type Model, modelFolder, sizeOf } from "../semantic/model";
import { summaryText } from "../semantic/route";
import { routesByMeaning } from "../semantic/setting";
import { meaningFiles, sharedWorker } from "../semantic/worker-client";
import type { Question } from "../system/caller";
import { count, formatNumber } from "../system/text";

export interface SemanticStatus {
  /** Whether it is on for this project. */
  enabled: boolean;
  /** Requests are routed by meaning only when "ready". */
  state: "off" | "missing" | "damaged" | "building" | "ready";
  /** One sentence for a person. */
  summary: string;
  model: Model & { bytes: number; folder: string };
  /** What turning it on would fetch. */
  download_bytes: number;
  /** How many of this project's skills have their vectors. Counted only while it is on and the model is sound. */
  skills: { ready: number; total: number };
}

export async function statusOf(library: Library, { model, condition, needed }: Inspection): Promise<SemanticStatus> {
  const enabled = routesByMeaning(library.config);
  const total = library.offered.length;
  const { index } = library;
  const worker = enabled && condition === "sound" ? sharedWorker(index.host, meaningFiles(index, model)) : undefined;
  const unlearned = await worker?.call("unlearned", library.offered.map(summaryText));
  const ready = unlearned ? total - unlearned.length : 0;
  const state = !enabled ? "off" : condition !== "sound" ? condition : ready < total ? "building" : "ready";
  const objector = library.config.layers.find(
    ({ scope, settings }) => scope === "project" && settings.semantic === false,
  );
  const summaries = {
    off: objector ? 'off here, since the project\'s config has "semantic": false' : "off",
    missing: "on, but its model is missing, so words alone answer",
    damaged: "on, but its model is damaged, so words alone answer",
    building: `on, with vectors for ${formatNumber(ready)} of ${count(total, "skill")}; a request sets the rest building`,
    ready: `on, and ready for ${count(total, "skill")}`,
  };
  return {
    enabled,
    state,
    summary: `Routing by meaning is ${summaries[state]}.`,
    model: { ...model, bytes: sizeOf(model), folder: modelFolder(index.host) },
    download_bytes: sizeOf(model, needed),
    skills: { ready, total },
  };
}

export function downloadQuestion({ model, needed }: Inspection, { place }: Source): Question {
  return {
    title: `Download ${megabytes(sizeOf(model, needed))} MB to route by meaning?`,
    detail: [
      `The model is ${model.name} (${model.license}), from ${place}.`,
      "It runs on this machine: no request or skill is sent anywhere.",
    ].join("\n"),
    action: "Download",
  };
}
