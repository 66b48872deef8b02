import { rmSync } from "node:fs";
import * as z from "zod";
import { downloadQuestion, statusOf } from "../../core/semantic-setup/status";
import { prepareSwitch } from "../../core/semantic-setup/switch";
import { stopBackgroundBuild } from "../../core/semantic/background";
import { hubSource, installModel, type Source } from "../../core/semantic/download";
import { learnAll } from "../../core/semantic/learn";
import { inspectModel, modelFolder } from "../../core/semantic/model";
import { summaryText } from "../../core/semantic/route";
import { meaningFiles, stopSharedWorkers, vectorsFolder } from "../../core/semantic/worker-client";
import { requireConsent } from "../../core/system/caller";
import { dryRun, noInput, optionalPath, toggle } from "../fields";
import { defineOperation } from "../operation";

export const semanticStatus = defineOperation({
  name: "semanticStatus",
  description: "Say whether requests are routed by meaning too",
  input: noInput,
  changes: false,
  run: async (project, _input, { progress }) =>
    statusOf(await project.library({ progress }), await inspectModel(project.host)),
});

/** Returns once this project's vectors are ready. The setting changes last, so a failure leaves it as it was. */
export const turnSemanticOn = defineOperation({
  name: "turnSemanticOn",
  description: "Route by meaning too: download a small model, and embed this project's skills",
  input: z.object({
    from: optionalPath("folder", "Take the model's files from this folder instead of downloading them."),
    dryRun,
  }),
  changes: true,
  async run(project, { from, dryRun }, caller) {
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
    return { ...(await semanticStatus.run(project, {}, caller)), dry_run: dryRun };
  },
});

export const turnSemanticOff = defineOperation({
  name: "turnSemanticOff",
  description: "Route by words alone",
  input: z.object({ purge: toggle("Delete the model and the vectors too."), dryRun }),
  changes: true,
  async run(project, { purge, dryRun }, caller) {
    const saveSetting = prepareSwitch(project, false);
    if (!dryRun) {
      await saveSetting();
      stopBackgroundBuild(modelFolder(project.host));
      stopSharedWorkers();
      const folders = [modelFolder(project.host), vectorsFolder((await project.library()).index)];
      if (purge) for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
    return { ...(await semanticStatus.run(project, {}, caller)), purged: purge, dry_run: dryRun };
  },
});
