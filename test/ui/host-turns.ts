// Measures the turns of the extension host's event loop, and how much of each is Skilldeck's.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually";
import { installProbe } from "./probe";

const OUR_BUNDLE = /skilldeck\.skilldeck-[^/]*\/dist\/extension\.js$/;

/**
 * Runs in the extension host, before Skilldeck loads. It notes the clock and the thread's processor time at each turn,
 * and samples the stack. When the file `request` appears, it writes both to `result` and starts afresh.
 */
const probe = (request, result) => `exports.activate = () => {
  const fs = require("node:fs");
  const session = new (require("node:inspector").Session)();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.setSamplingInterval", { interval: 500 });

  // While Node reads and compiles a file, none of its functions is on the stack, so this one stands for them.
  const loaders = require("node:module")._extensions;
  const load = loaders[".js"];
  const loadSkilldeck = (...args) => load(...args);
  loaders[".js"] = (module, file) => (${OUR_BUNDLE}.test(file) ? loadSkilldeck : load)(module, file);

  let marks;
  const start = () => (session.post("Profiler.start"), (marks = []));
  start();
  fs.writeFileSync(${JSON.stringify(result)}, "");
  setInterval(() => {
    const { user, system } = process.threadCpuUsage();
    marks.push([Number(process.hrtime.bigint() / 1000n), user + system]);
    if (!fs.existsSync(${JSON.stringify(request)})) return;
    session.post("Profiler.stop", (_, { profile }) => fs.writeFileSync(${JSON.stringify(result)}, JSON.stringify({ marks, profile })));
    start();
    fs.rmSync(${JSON.stringify(request)});
  }, 1);
};`;

/**
 * Call it before the editor starts, and wait for `started` before anything makes Skilldeck load. `longest` gives the
 * longest turns since its last call, in ms.
 */
export function watchTurns(root) {
  const [request, result] = [join(root, "turns-wanted"), join(root, "turns.json")];
  installProbe(root, probe(request, result));
  const started = () => eventually(() => assert.ok(existsSync(result), "The probe did not start."), 90_000);
  let sawLoad = false;
  async function longest() {
    writeFileSync(request, "");
    await eventually(() => assert.ok(!existsSync(request), "The probe did not run."), 60_000);
    const recorded = JSON.parse(readFileSync(result, "utf8"));
    sawLoad ||= recorded.profile.nodes.some(({ callFrame }) => callFrame.functionName === "loadSkilldeck");
    assert.ok(sawLoad, "Skilldeck was loaded before the probe, so its start was not measured.");
    return longestTurns(recorded);
  }
  return { started, longest };
}

/** Skilldeck's part of a turn is the turn's processor time, times its share of the samples that were taken in it. */
function longestTurns({ marks, profile }) {
  const samples = busySamples(profile);
  const longest = { ours: 0, all: 0 };
  let next = 0;
  for (let turn = 1; turn < marks.length; turn++) {
    const inTurn = [];
    for (; samples[next]?.time <= marks[turn][0]; next++)
      if (samples[next].time > marks[0][0]) inTurn.push(samples[next]);
    const spent = (marks[turn][1] - marks[turn - 1][1]) / 1000;
    longest.all = Math.max(longest.all, spent);
    longest.ours = Math.max(
      longest.ours,
      (spent * inTurn.filter(({ isOurs }) => isOurs).length) / (inTurn.length || 1),
    );
  }
  return longest;
}

/**
 * A sample is Skilldeck's if its code is anywhere on the stack, which includes the editor's functions that it calls.
 * Native work with no stack, such as unpacking a message from the engine, counts for the code that runs next.
 */
function busySamples({ nodes, samples, startTime, timeDeltas }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  function mark(node, isUnderOurs) {
    const { url, functionName } = node.callFrame;
    node.isOurs = isUnderOurs || OUR_BUNDLE.test(url) || functionName === "loadSkilldeck";
    for (const child of node.children ?? []) mark(byId.get(child), node.isOurs);
  }
  mark(nodes[0], false);
  let time = startTime;
  const all = samples.map((id, at) => {
    const { callFrame, isOurs } = byId.get(id);
    return { time: (time += timeDeltas[at]), name: callFrame.functionName, isOurs };
  });
  for (let at = all.length - 2; at >= 0; at--)
    if (["(program)", "(garbage collector)"].includes(all[at].name)) all[at].isOurs = all[at + 1].isOurs;
  return all.filter(({ name }) => name !== "(idle)");
}
