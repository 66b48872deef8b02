import { parentPort } from "node:worker_threads";
import { buildSegment, type Source } from "./build-segment";

parentPort!.on("message", (sources: Source[]) => {
  const { buffer } = buildSegment(sources);
  parentPort!.postMessage(buffer, [buffer]);
});
