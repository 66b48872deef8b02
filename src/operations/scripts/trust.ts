import * as z from "zod";
import { describeConfigProblem } from "../../core/config/config";
import { trustFile } from "../../core/config/trust";
import { projectFolders } from "../../core/skills/roots";
import { requireConsent } from "../../core/system/caller";
import { UserError } from "../../core/system/errors";
import { isInside } from "../../core/system/paths";
import { describeTrust, outsideLinks } from "../../core/tools/project-trust";
import { projectVenv } from "../../core/tools/project-venv";
import { refuseInRestrictedMode } from "../../core/tools/standing";
import { dryRun } from "../fields";
import { defineOperation } from "../operation";

/** Binds the project's config files, its `.venv` and its outside links as they stand. Returns those that were not trusted before. */
export const trustProject = defineOperation({
  name: "trustProject",
  description: "Let this project's config, .venv and outside links apply in full, as they stand",
  input: z.object({ dryRun }),
  changes: true,
  async run(project, { dryRun }, caller) {
    refuseInRestrictedMode(project);
    const library = await project.library();
    const config = project.config();
    const { layers, problems } = config;
    if (problems[0]) {
      throw new UserError(
        "invalid-config",
        `Nothing was trusted. Fix this first: ${describeConfigProblem(problems[0])}`,
        2,
      );
    }
    const untrusted = layers.filter(({ trusted }) => !trusted);
    const links = outsideLinks(project, library);
    const venvs = [projectVenv(project, config) ?? []].flat().filter(({ trusted }) => !trusted);
    const files = [...untrusted, ...venvs];
    if (!dryRun && files.length + links.length > 0) {
      const detail = describeTrust(project, untrusted, links, venvs);
      await requireConsent(caller, { title: `Trust "${project.name}"?`, detail, action: "Trust" });
      const store = trustFile(project.host);
      await store.update((trust) => {
        for (const { file, digest } of files) trust.configs[file] = digest;
        for (const { link, target } of links) trust.links[link] = target;
      });
      project.changed(store.path);
    }
    return { configs: files.map(({ file }) => file), links, dry_run: dryRun };
  },
});

/** Returns what was trusted until now. */
export const revokeTrust = defineOperation({
  name: "revokeTrust",
  description: "Stop trusting this project",
  input: z.object({ dryRun }),
  changes: true,
  async run(project, { dryRun }) {
    const store = trustFile(project.host);
    const config = project.config();
    const { layers, trust } = config;
    const top = projectFolders(project.folder, project.host).at(-1)!;
    const configs = [...layers, projectVenv(project, config) ?? []]
      .flat()
      .map(({ file }) => file)
      .filter((file) => file in trust.configs);
    const links = Object.entries(trust.links).flatMap(([link, target]) =>
      isInside(top, link) ? { link, target } : [],
    );
    if (!dryRun && configs.length + links.length > 0) {
      await store.update((stored) => {
        for (const file of configs) Reflect.deleteProperty(stored.configs, file);
        for (const { link } of links) Reflect.deleteProperty(stored.links, link);
      });
      project.changed(store.path);
    }
    return { configs, links, dry_run: dryRun };
  },
});
