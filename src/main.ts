/**
 * The main program. The command line and the editor's engine are nearly the same code, so they share this one bundle,
 * which keeps the package a fifth smaller. The editor starts it in a worker thread, with "engine" as its argument.
 */
async function start(): Promise<unknown> {
  const isEngine = process.argv[2] === "engine" && !(await import("node:worker_threads")).isMainThread;
  return isEngine ? import("./engine/worker") : import("./cli/main");
}

void start();
