import { parentPort } from "node:worker_threads";
import { buildSegment, type Source } from "./build-segment";

parentPort!.on("message", async (sources: Source[]) => {
  const { buffer } = await buildSegment(sources);
  parentPort!.postMessage(buffer, [buffer]);
});
