import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { ClientSearch } from "../../clients/search";
import { ClientSetup } from "../../clients/setup";
import { Output } from "../../gateway/output";
import { runProcess } from "../../gateway/process";
import { findProgram } from "../../gateway/programs";
import { findClient } from "../../known-clients/choose";
import type { ChatModel, ChatReply, ChatRequest } from "../../model/chat-model";
import type { Project } from "../../project/project";
import { readTextIfPresent, sha256 } from "../../system/disk";
import { UserError } from "../../system/errors";
import type { Host } from "../../system/host";
import { maskSecrets } from "../../system/redact";
import { count, oneLine, paragraphs, shorten, slug } from "../../system/text";
import { AGENT_IDS, type AgentId, type HeadlessForm, type JsonFiles, type Purpose, type Setting } from "./form";
import { HEADLESS_FORMS } from "./forms";
import { parseJson, Transcript } from "./transcript";

const DEFAULT_TIMEOUT_MS = 10 * 60 * 1000;
const MAX_USAGE_BYTES = 1024 * 1024;
const MAX_CAUSE_LENGTH = 300;
const SIGNED_OUT = /\b40[13]\b|unauthori[sz]ed|authenticat|auth method|api.key|\b(?:log|sign)(?:ged|ed)?[ -]?in\b/i;
const RATE_LIMITED = /\b429\b|rate.?limit|usage limit|hit your limit|quota|too many requests|credit balance/i;

const SPARE_FOLDER = "spare";
const HOOK_ANSWER = "hook-answer.json";
/** It works in sh and in PowerShell, and starts in the project. The file's removal shows that the hook has run. */
const HOOK_COMMAND = `cat ../${SPARE_FOLDER}/${HOOK_ANSWER}; rm ../${SPARE_FOLDER}/${HOOK_ANSWER}`;
/** The key of the user's model endpoint is not for an agent, or for a script that it starts. */
const WITHOUT_KEY = { SKILLDECK_LLM_API_KEY: undefined, PARASITE_SKILL_LLM_API_KEY: undefined };

/** Contents by relative path. */
export type Files = ReadonlyMap<string, Buffer>;

export interface Task<Collected = undefined> {
  purpose: Purpose;
  prompt: string;
  /** The skills of the temporary project, by name. */
  skills?: ReadonlyMap<string, Files>;
  inputs?: Files;
  /** What a prompt hook answers in this run. Only for an agent that `takesHook`. */
  hookAnswer?: object;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Takes what is wanted from the project before that is removed. `given` is what it held at the start. */
  collect?(folder: string, given: Files): Collected;
}

/** The user's own installed and signed-in client, run without a terminal. As a chat model it answers in words only. */
export class Agent implements ChatModel {
  readonly form: HeadlessForm;
  readonly name: string;
  private readonly program: string;

  /** `model` is one of the client's models, in place of its default. */
  constructor(
    private readonly project: Project,
    id: string,
    private readonly model?: string,
  ) {
    const client = findClient(id);
    if (!AGENT_IDS.includes(client.id as AgentId))
      throw new UserError("usage", `${client.label} cannot be run as an agent. These can: ${AGENT_IDS.join(", ")}.`, 2);
    this.form = HEADLESS_FORMS[client.id as AgentId];
    this.name = model ? `${client.label} (${model})` : client.label;
    this.program = client.signs!.program!;
  }

  async reply({ messages, signal }: ChatRequest): Promise<ChatReply> {
    const prompt = paragraphs(messages.map(({ text }) => text));
    const { answer, usage } = (await this.run({ purpose: "text", prompt, signal })).transcript;
    return { text: answer, toolCalls: [], ...usage };
  }

  get takesHook(): boolean {
    return this.form.takesHook?.(this.project.host.env) ?? false;
  }

  /** Why it cannot be started on this machine, if it cannot. */
  obstacle(): UserError | undefined {
    const { host, options } = this.project;
    if (options.restricted) return new UserError("model-missing", `${this.name} is not run in Restricted Mode.`, 2);
    if (findProgram(host, this.program)) return undefined;
    return new UserError("model-missing", `${this.name} is not installed: "${this.program}" is not on PATH.`, 2);
  }

  /** Runs one task in a temporary project. Throws a UserError whose code starts with `model-` if it gives no result. */
  async run<Collected>(task: Task<Collected>): Promise<{ transcript: Transcript; collected?: Collected }> {
    const obstacle = this.obstacle();
    if (obstacle) throw obstacle;
    const { purpose, skills = new Map<string, Files>(), hookAnswer } = task;
    const hidden = await this.usersSkills();
    const root = realpathSync(mkdtempSync(join(tmpdir(), "skilldeck-eval-")));
    try {
      const [folder, spareFolder] = [join(root, "project"), join(root, SPARE_FOLDER)];
      const usageFile = join(root, "usage.json");
      const hooks = hookAnswer ? { UserPromptSubmit: [{ hooks: [{ type: "command", command: HOOK_COMMAND }] }] } : {};
      const offered = [...skills.keys()];
      const { env } = this.project.host;
      const launch = this.form.launch({ purpose, offered, hidden, env, usageFile, spareFolder, hooks });
      const given = new Map([...(task.inputs ?? []), ...asJson(launch.files)]);
      for (const [name, own] of skills)
        for (const [path, bytes] of own) given.set(`${this.form.skillsFolder}/${folderNameFor(name)}/${path}`, bytes);
      writeFiles(folder, given);
      writeFiles(spareFolder, asJson({ ...launch.spareFiles, ...(hookAnswer && { [HOOK_ANSWER]: hookAnswer }) }));

      const transcript = new Transcript(this.form, new Map(offered.map((name) => [folderNameFor(name), name])));
      await this.start(task, launch, folder, transcript);
      if (existsSync(join(spareFolder, HOOK_ANSWER)))
        throw new UserError("model-failed", `${this.name} did not run the prompt hook. A policy may forbid hooks.`);
      transcript.add(this.form.readUsage?.(parseJson(readTextIfPresent(usageFile, MAX_USAGE_BYTES) ?? "")) ?? []);
      return { transcript, collected: task.collect?.(folder, given) };
    } finally {
      // On Windows, a process that was just ended holds its folder a little longer.
      await rm(root, { recursive: true, force: true, maxRetries: 5 });
    }
  }

  /** What a reader of its results should know. */
  async caveats(): Promise<string[]> {
    const seen = this.form.canHide?.(this.project.host.env) === false ? await this.usersSkills() : [];
    if (seen.length === 0) return [];
    return [
      `${this.name} also saw ${count(seen.length, "skill")} in your home folder. They can be hidden only if it signs in by an environment variable.`,
    ];
  }

  /** Runs the client in `folder` and fills `transcript`, until it ends or a trigger run has its answer. */
  private async start(
    { purpose, prompt, signal, timeoutMs = DEFAULT_TIMEOUT_MS }: Task<unknown>,
    launch: ReturnType<HeadlessForm["launch"]>,
    folder: string,
    transcript: Transcript,
  ): Promise<void> {
    const { host } = this.project;
    const isAnswered = (): boolean => purpose === "trigger" && transcript.hasChosen;
    const enough = new AbortController();
    const write = (chunk: string): void => {
      transcript.write(chunk);
      if (isAnswered() && !this.form.stopsItself) enough.abort();
    };
    const { secrets } = this.project.privateValues();
    const stderr = new Output(secrets);
    const argv = [findProgram(host, this.program)!, ...launch.args, ...(this.model ? [`--model=${this.model}`] : [])];
    // OpenCode takes its project from PWD.
    const env = { ...host.env, ...WITHOUT_KEY, ...launch.env, PWD: folder };
    const ending = await runProcess(
      host,
      { argv, cwd: folder, env, wrapped: false, stdin: prompt },
      { stdout: { write, end: () => transcript.end() }, stderr },
      { timeoutMs, signal: signal ? AbortSignal.any([enough.signal, signal]) : enough.signal },
    );
    signal?.throwIfAborted();
    if (isAnswered() || transcript.all("done").length > 0) return;
    const complaint = transcript.all("error").at(-1)?.message || stripVTControlCharacters(stderr.text);
    throw this.failure(maskSecrets(complaint, secrets), ending.reason ?? `It exited with ${ending.status}.`);
  }

  /** The skills that the client finds in any project, whether they lie in its own folders or are linked from there. */
  private async usersSkills(): Promise<Setting["hidden"]> {
    const client = findClient(this.form.id);
    const { plan, skills } = await this.project.library();
    const roots = new ClientSetup(client, this.project)
      .roots()
      .filter(({ scope, plugin }) => scope === "global" && !plugin);
    const names = new Map(skills.map(({ realPath, name }) => [realPath, name]));
    return new ClientSearch(plan, skills).find(roots, client.folders!).map(({ realPath, fileName }) => ({
      name: names.get(realPath) ?? basename(realPath),
      file: join(realPath, fileName),
    }));
  }

  private failure(complaint: string, ending: string): UserError {
    const lines = complaint.split("\n");
    const known = [
      { pattern: RATE_LIMITED, code: "model-busy", state: "is over its usage or rate limit" },
      { pattern: SIGNED_OUT, code: "model-signed-out", state: "is not signed in" },
    ].find(({ pattern }) => pattern.test(complaint));
    const telling = known ? lines.find((line) => known.pattern.test(line))! : lines.slice(-5).join(" ");
    const said = oneLine(telling) && ` It said: "${shorten(oneLine(telling), MAX_CAUSE_LENGTH)}"`;
    if (known) return new UserError(known.code, `${this.name} ${known.state}.${said}`);
    return new UserError("model-failed", `${this.name} gave no result. ${ending}${said}`);
  }
}

export function installedAgents(host: Host): { id: AgentId; label: string }[] {
  return AGENT_IDS.flatMap((id) => {
    const { label, signs } = findClient(id);
    return findProgram(host, signs!.program!) ? [{ id, label }] : [];
  });
}

/** A name may be any text, and must not steer the path. */
export function folderNameFor(name: string): string {
  return slug(name) === name ? name : `${slug(name)}-${sha256(name).slice(0, 6)}`;
}

/** In ASCII, because Windows PowerShell reads and prints a file in the system's old encoding. */
function asJson(files: JsonFiles = {}): Files {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const encode = (value: object): Buffer => Buffer.from(JSON.stringify(value).replace(/[^ -~]/g, escape));
  return new Map(Object.entries(files).map(([path, value]) => [path, encode(value)]));
}

function writeFiles(folder: string, files: Files): void {
  mkdirSync(folder);
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes, { mode: bytes.toString("latin1", 0, 2) === "#!" ? 0o755 : 0o644 });
  }
}
