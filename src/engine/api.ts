import { existsSync } from "node:fs";
import type { ChatRequest } from "../core/model/chat-model";
import type { Endpoint } from "../core/model/endpoint";
import type { Project } from "../core/project/project";
import type { Caller } from "../core/system/caller";
import { UserError } from "../core/system/errors";
import type { Scope } from "../core/system/host";
import { isInside, realPath } from "../core/system/paths";
import { oneLine, shorten } from "../core/system/text";
import type * as all from "../operations/all";
import type { Operation } from "../operations/operation";
import type { Action } from "../protocol/messages";
import type { EngineSession } from "./editor";
import { type ProjectRef, refOf } from "./project-ref";
import type { Page } from "./sidebar/page";

export type Operations = {
  [Name in keyof typeof all as (typeof all)[Name] extends Operation ? Name : never]: (typeof all)[Name];
};

export type OperationName = keyof Operations;

export type { ProjectRef };

export type EngineApi = ReturnType<typeof engineApi>;

const SUMMARY_LENGTH = 200;

/**
 * All that the extension host can call. `run` serves every operation, so a new one needs nothing here. Code loads at
 * its first use, so that a window that never uses Skilldeck pays little for it.
 */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- EngineApi is inferred from it.
export function engineApi(session: EngineSession) {
  const { workspace } = session;
  let page: Promise<Page> | undefined;

  const sidebar = (): Promise<Page> => (page ??= import("./sidebar/page").then(({ Page }) => new Page(session)));

  function projectAt({ folder, name }: ProjectRef): Project {
    const project = workspace.projects.find((open) => open.folder === folder);
    if (!project) throw new UserError("gone", `The folder "${name}" is no longer open.`);
    return project;
  }

  return {
    run: async (name: string, project: ProjectRef, input: object, caller: Caller) =>
      (await operationNamed(name)).run(projectAt(project), { ...input }, caller),

    async describeOperation(name: string) {
      const { description, changes } = await operationNamed(name);
      return { description, changes };
    },

    async callChatTool(name: string, input: unknown, caller: Caller) {
      const { CHAT_TOOLS } = await import("../model-tools/offered");
      const { chatParts } = await import("../model-tools/parts");
      const { text, isError } = await CHAT_TOOLS.find((tool) => tool.name === name)!.call(workspace, input, caller);
      return { parts: isError ? [text] : chatParts(text), isError };
    },

    askEndpoint: async (endpoint: Endpoint, request: ChatRequest) =>
      (await import("../core/model/openai")).openAiModel(endpoint).reply(request),

    setFolders: (folders: string[]) => workspace.setFolders(folders),
    projects: () => workspace.projects.map(refOf),
    projectForRequest: async (request: string) => refOf(await workspace.projectFor(request)),
    projectOfFile: (file: string) =>
      refOf(workspace.projects.findLast(({ folder }) => isInside(folder, realPath(file))) ?? workspace.first),

    fromPage: async (message: unknown) => (await sidebar()).receive(message),
    actInPage: async (name: Action, input: unknown) => void (await (await sidebar()).handle(name, input)),
    setPageVisible: async (visible: boolean) => (await page)?.setVisible(visible),

    /** Each skill of the window once, with only what a picker shows, since there may be ten thousand. */
    async skillsToPick() {
      const libraries = await Promise.all(workspace.projects.map((project) => project.library()));
      const all = libraries.flatMap(({ skills }, position) => {
        const project = refOf(workspace.projects[position]!);
        return skills.map(({ name, path, realPath, file, description, scope, enabled, shadowedBy }) => {
          const state = [scope, !enabled && "off", shadowedBy && "shadowed"].filter(Boolean).join(", ");
          const summary = shorten(oneLine(description), SUMMARY_LENGTH);
          return { project, skill: { name, path, realPath, file, scope, state, summary } };
        });
      });
      const seen = new Set<string>();
      return all.filter(({ skill }) => !seen.has(skill.file) && seen.add(skill.file));
    },

    /** Throws if no skill can be made in that place, or with that name. */
    async checkNewSkill(project: ProjectRef, scope: Scope, name?: string) {
      const { freeFolder, writableRoot } = await import("../core/install/create");
      const root = writableRoot(projectAt(project), scope);
      if (name !== undefined) freeFolder(root, name);
    },

    setUp: async (project: ProjectRef, name: string) =>
      (await import("./set-up")).setUp(session.editor, projectAt(project), name),

    backupState: async (caller: Caller) => (await import("../core/sync/status")).backupState(workspace.first, caller),

    async describeMigration(migration: Awaited<ReturnType<Operations["migrateData"]["run"]>>) {
      const { describeMigration, isPending } = await import("../core/migrate/migrate");
      return isPending(migration) ? describeMigration(migration) : undefined;
    },

    hasRegistrations: async () => existsSync((await import("../core/clients/launcher")).launcherFile(workspace.host)),
  };
}

async function operationNamed(name: string): Promise<Operation> {
  return (await import("../operations/all"))[name as OperationName] as Operation;
}
