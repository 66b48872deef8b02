import { nextStep } from "../../core/system/next-step";
import { connectionStatus } from "../clients/connect";
import { type Check, listed } from "./check";

export const hooksCheck: Check = async (project, caller) => {
  const { clients } = await connectionStatus.run(project, {}, caller);
  const inState = (...states: string[]): typeof clients => clients.filter(({ state }) => states.includes(state));
  const labels = (some: typeof clients): string => some.map(({ label }) => label).join(", ");
  const [failing, broken] = [inState("broken", "blocked"), inState("broken").map(({ client }) => client)];
  const todos = listed(
    clients.flatMap((client) =>
      client.todo.map((message) => ({ subject: client.label, message, fails: failing.includes(client) })),
    ),
  );
  if (failing.length > 0) {
    return {
      ok: false,
      detail: `Skilldeck is connected to ${labels(failing)}, but its hooks cannot run there.`,
      next: "Do what is listed for each client.",
      next_steps: broken.length > 0 ? [nextStep("connectClients", { clients: broken })] : [],
      ...todos,
    };
  }
  const [firing, waiting, unconnected] = [inState("firing"), inState("waiting"), inState("not-connected")];
  const sentences = [
    unconnected.length > 0 && `Not connected: ${labels(unconnected)}.`,
    firing.length > 0 && `Skilldeck's hooks run in ${labels(firing)}.`,
    waiting.length > 0 && `No hook has been called yet by ${labels(waiting)}.`,
  ];
  return {
    ok: true,
    detail: sentences.filter(Boolean).join(" ") || "No client that Skilldeck can connect to is installed.",
    ...todos,
    ...(unconnected.length > 0 && {
      next: "Connect, so that agents are offered skills and their scripts are checked.",
      next_steps: [nextStep("connectClients")],
    }),
  };
};
