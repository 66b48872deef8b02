import { parentPort, workerData } from "node:worker_threads";
import { createBirpc } from "birpc";
import { type MeaningFiles, Meanings } from "./meanings";

createBirpc(new Meanings(workerData as MeaningFiles), {
  post: (message) => parentPort!.postMessage(message),
  on: (receive) => void parentPort!.on("message", receive),
  bind: "functions",
});
