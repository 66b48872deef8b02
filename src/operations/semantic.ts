import { rmSync } from "node:fs";
import * as z from "zod";
import type { Library } from "../core/library";
import { stopBackgroundBuild } from "../core/semantic/background";
import { hubSource, installModel, type Source } from "../core/semantic/download";
import { learnAll } from "../core/semantic/learn";
import { type Inspection, inspectModel, megabytes, type Model, modelFolder, sizeOf } from "../core/semantic/model";
import { summaryText } from "../core/semantic/route";
import { routesByMeaning } from "../core/semantic/setting";
import { prepareSwitch } from "../core/semantic/switch";
import { meaningFiles, sharedWorker, stopSharedWorkers, vectorsFolder } from "../core/semantic/worker-client";
import { type Question, requireConsent } from "../core/system/caller";
import { count, formatNumber } from "../core/system/text";
import type { Check } from "./check";
import { defineOperation } from "./operation";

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

export const semanticStatus = defineOperation(z.object({}), async (project, _input, { progress }) =>
  statusOf(await project.library({ progress }), await inspectModel(project.host)),
);

/** Returns once this project's vectors are ready. The setting changes last, so a failure leaves it as it was. */
export const turnSemanticOn = defineOperation(
  z.object({
    /** The absolute path of a folder with the model's files, to use instead of the hub. */
    from: z.string().optional(),
    dryRun: z.boolean().default(false),
  }),
  async (project, { from, dryRun }, caller) => {
    const { host } = project;
    const saveSetting = prepareSwitch(project, true);
    const inspection = await inspectModel(host, { thorough: true });
    const source: Source = from ? { kind: "folder", place: from } : hubSource(host, inspection.model);
    if (!dryRun) {
      if (source.kind === "hub" && inspection.needed.length > 0) {
        await requireConsent(caller, downloadQuestion(inspection, source));
      }
      await installModel(host, inspection, source, caller);
      const { index, offered } = await project.library({ progress: caller.progress });
      await learnAll(host, meaningFiles(index, inspection.model), offered.map(summaryText), caller);
      await saveSetting();
    }
    return { ...(await semanticStatus(project, {}, caller)), dry_run: dryRun };
  },
);

export const turnSemanticOff = defineOperation(
  z.object({
    /** Delete the model and the vectors too. */
    purge: z.boolean().default(false),
    dryRun: z.boolean().default(false),
  }),
  async (project, { purge, dryRun }, caller) => {
    const saveSetting = prepareSwitch(project, false);
    if (!dryRun) {
      await saveSetting();
      stopBackgroundBuild(modelFolder(project.host));
      stopSharedWorkers();
      const folders = [modelFolder(project.host), vectorsFolder((await project.library()).index)];
      if (purge) for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
    return { ...(await semanticStatus(project, {}, caller)), purged: purge, dry_run: dryRun };
  },
);

export const semanticCheck: Check = async (project) => {
  const library = await project.library();
  const inspection = await inspectModel(project.host, { thorough: routesByMeaning(library.config) });
  const { state, summary } = await statusOf(library, inspection);
  const ok = state !== "missing" && state !== "damaged";
  return { ok, detail: summary, next: ok ? undefined : "Run `skilldeck semantic on` to restore the model." };
};

async function statusOf(library: Library, { model, condition, needed }: Inspection): Promise<SemanticStatus> {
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

function downloadQuestion({ model, needed }: Inspection, { place }: Source): Question {
  return {
    title: `Download ${megabytes(sizeOf(model, needed))} MB to route by meaning?`,
    detail: [
      `The model is ${model.name} (${model.license}), from ${place}.`,
      "It runs on this machine: no request or skill is sent anywhere.",
    ].join("\n"),
    action: "Download",
  };
}
