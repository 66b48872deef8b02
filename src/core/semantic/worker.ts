import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../system/errors";
import { type MeaningFiles, Meanings } from "./meanings";
import type { Answer, Call } from "./worker-client";

const meanings = new Meanings(workerData as MeaningFiles);

async function answer({ id, method, parameters }: Call): Promise<Answer> {
  try {
    return { id, result: await Reflect.apply(meanings[method], meanings, parameters) };
  } catch (error) {
    return { id, failure: messageOf(error) };
  }
}

parentPort!.on("message", async (call: Call) => parentPort!.postMessage(await answer(call)));
