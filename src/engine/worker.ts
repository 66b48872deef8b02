/** The entry point of the engine, the worker thread in which all of the editor's use of the core runs. */
import { parentPort, workerData } from "node:worker_threads";
import { Workspace } from "../core/project/workspace";
import { hostOf } from "../core/system/host";
import { engineApi } from "./api";
import { connect } from "./connection";
import type { Editor, EngineOptions } from "./editor";

const { home, installFolder, folders, restricted } = workerData as EngineOptions;
const workspace = new Workspace(hostOf(process, installFolder, home), folders, { watch: true, restricted });

connect<Editor>(parentPort!, (editor) => {
  workspace.onChange(() => void editor.changed());
  return engineApi({ workspace, editor, caller: { surface: "editor", confirm: editor.confirm } });
});
