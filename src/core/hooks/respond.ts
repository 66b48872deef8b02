// The one entry of every hook. Most events concern no skill, and the user waits for each of them, so this file imports
// only what is needed to find that out. Everything that reads a config or the library is imported when it is needed.
import type { Host } from "../system/host";
import { hasPendingCall } from "./calls";
import { compacted, readConversation, saveConversation } from "./conversation";
import type { Answer } from "./dialects/dialect";
import type { HookEvent } from "./event";
import { noteFiring } from "./firing";
import type { Route } from "./loads";
import type * as WithLibrary from "./with-library";

/** Loads the part of the hooks that needs the library. */
export type LoadLibrary = () => typeof WithLibrary;

const SKILL_FILE = /(?:^|[\\/])SKILL\.md$/i;
/** More than an example request keeps, so that a secret at the cut is still recognised and masked. */
const MAX_MASKED_LENGTH = 4000;
const MAX_REQUEST_LENGTH = 200;

/** Does all that Skilldeck does for one event. Undefined means that it has nothing to tell the client. */
export async function respond(host: Host, event: HookEvent, load: LoadLibrary): Promise<Answer | undefined> {
  const { dialect, moment, tool, subjects } = event;
  if (moment === "typed") return countLoad(host, event, load, "typed", subjects);
  noteFiring(host, dialect.id, moment);
  if (moment === "prompt") return answerPrompt(host, event, load);
  if (moment === "compaction") return void saveConversation(host, event, compacted(readConversation(host, event)));

  if (tool === "shell") {
    const { mayStartScript } = await import("./guard/precheck");
    const concernsSkill = (command: string): boolean =>
      (moment === "after" && hasPendingCall(host, event, command)) || mayStartScript(command, event.cwd, host);
    if (!subjects.some(concernsSkill)) return undefined;
    const { beforeShell, afterShell, projectOf } = load();
    return (moment === "before" ? beforeShell : afterShell)(projectOf(host, event), event);
  }
  if (moment !== "after" || !tool || dialect.hasFailed?.(event.raw)) return undefined;
  const loaded = tool === "read" ? subjects.filter((path) => SKILL_FILE.test(path)) : subjects;
  return countLoad(host, event, load, tool, loaded);
}

async function answerPrompt(host: Host, event: HookEvent, load: LoadLibrary): Promise<Answer | undefined> {
  const { dialect, typedSkills, cwd } = event;
  const { offerFor } = await import("./offer/offer");
  const { text, conversation, learn } = await offerFor(host, event, readConversation(host, event));
  const request = learn ? await requestToLearn(host, event) : undefined;
  saveConversation(host, event, { ...conversation, folder: cwd, loaded: [], request });
  await countLoad(host, event, load, "typed", typedSkills);
  return text ? { json: dialect.offer!.answer(text) } : undefined;
}

/** The prompt without secrets and paths of this machine. A reply such as "yes" would make a useless example. */
async function requestToLearn({ env, home }: Host, { prompt, cwd }: HookEvent): Promise<string | undefined> {
  const { isFollowUp } = await import("../routing/offer");
  const { redact, secretsIn } = await import("../system/redact");
  if (isFollowUp(prompt)) return undefined;
  const masked = redact(prompt.slice(0, MAX_MASKED_LENGTH), { secrets: secretsIn(env), folders: [cwd, home] });
  return masked.slice(0, MAX_REQUEST_LENGTH);
}

async function countLoad(
  host: Host,
  event: HookEvent,
  load: LoadLibrary,
  route: Route,
  subjects: string[],
): Promise<undefined> {
  if (!subjects.some(Boolean)) return;
  const { noteLoads, projectOf } = load();
  await noteLoads(projectOf(host, event), event, route, subjects);
}
