import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { findProgram } from "../../gateway/programs";
import { Output } from "../../gateway/output";
import { runProcess } from "../../gateway/process";
import { findClient } from "../../known-clients/choose";
import type { ChatModel, ChatReply, ChatRequest } from "../../model/chat-model";
import type { Project } from "../../project/project";
import { readTextIfPresent, sha256 } from "../../system/disk";
import { UserError } from "../../system/errors";
import type { Host } from "../../system/host";
import { maskSecrets } from "../../system/redact";
import { count, oneLine, paragraphs, shorten, slug } from "../../system/text";
import { AGENT_IDS, type AgentId, type HeadlessForm, type Purpose } from "./form";
import { HEADLESS_FORMS } from "./forms";
import { parseJson, Transcript } from "./transcript";

const DEFAULT_TIMEOUT_MS = 10 * 60 * 1000;
const MAX_USAGE_BYTES = 1024 * 1024;
const MAX_CAUSE_LENGTH = 300;
const SIGNED_OUT = /\b40[13]\b|unauthori[sz]ed|authenticat|auth method|api.key|\b(?:log|sign)(?:ged|ed)?[ -]?in\b/i;
const RATE_LIMITED = /\b429\b|rate.?limit|usage limit|hit your limit|quota|too many requests|credit balance/i;

/** Contents by relative path. */
export type Files = ReadonlyMap<string, Buffer>;

export interface Task<Collected = undefined> {
  purpose: Purpose;
  prompt: string;
  /** The skills of the temporary project, by name. */
  skills?: ReadonlyMap<string, Files>;
  inputs?: Files;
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
    return { text: answer, toolCalls: [], totalTokens: usage?.tokens, costUsd: usage?.costUsd ?? undefined };
  }

  /** Why it cannot be started on this machine, if it cannot. */
  obstacle(): UserError | undefined {
    const { host, options } = this.project;
    if (options.restricted) return new UserError("model-missing", `${this.name} is not run in Restricted Mode.`);
    if (findProgram(host, this.program)) return undefined;
    return new UserError("model-missing", `${this.name} is not installed: "${this.program}" is not on PATH.`);
  }

  /** Runs one task in a temporary project. Throws a UserError whose code starts with `model-` if it gives no result. */
  async run<Collected>(task: Task<Collected>): Promise<{ transcript: Transcript; collected?: Collected }> {
    const { host } = this.project;
    const obstacle = this.obstacle();
    if (obstacle) throw obstacle;
    const program = findProgram(host, this.program)!;
    const { purpose, skills = new Map<string, Files>(), signal, timeoutMs = DEFAULT_TIMEOUT_MS } = task;
    const setting = { purpose, offered: [...skills.keys()], env: host.env };
    const hidden = await this.usersSkills();
    const root = realpathSync(mkdtempSync(join(tmpdir(), "skilldeck-eval-")));
    try {
      const [folder, usageFile] = [join(root, "project"), join(root, "usage.json")];
      const {
        args,
        env,
        files = {},
      } = this.form.launch({ ...setting, hidden, usageFile, spareFolder: join(root, "spare") });
      const given = new Map(task.inputs);
      for (const [name, own] of skills)
        for (const [path, bytes] of own) given.set(`${this.form.skillsFolder}/${folderOf(name)}/${path}`, bytes);
      for (const [path, value] of Object.entries(files)) given.set(path, Buffer.from(JSON.stringify(value)));
      writeFiles(folder, given);

      const transcript = new Transcript(this.form, new Map([...skills.keys()].map((name) => [folderOf(name), name])));
      const isAnswered = (): boolean => purpose === "trigger" && transcript.hasChosen;
      const enough = new AbortController();
      const write = (chunk: string): void => {
        transcript.write(chunk);
        if (isAnswered() && !this.form.stopsItself) enough.abort();
      };
      const { secrets } = this.project.privateValues();
      const stderr = new Output(secrets);
      const argv = [program, ...args, ...(this.model ? [`--model=${this.model}`] : [])];
      // OpenCode takes its project from PWD.
      const launch = {
        argv,
        cwd: folder,
        env: { ...host.env, ...env, PWD: folder },
        wrapped: false,
        stdin: task.prompt,
      };
      const ending = await runProcess(
        host,
        launch,
        { stdout: { write, end: () => transcript.end() }, stderr },
        { timeoutMs, signal: AbortSignal.any([enough.signal, ...(signal ? [signal] : [])]) },
      );
      signal?.throwIfAborted();
      transcript.add(this.form.readUsage?.(parseJson(readTextIfPresent(usageFile, MAX_USAGE_BYTES) ?? "")) ?? []);
      if (!isAnswered() && transcript.all("done").length === 0) {
        const complaint = transcript.all("error").at(-1)?.message || stripVTControlCharacters(stderr.text);
        throw this.failure(maskSecrets(complaint, secrets), ending.reason ?? `It exited with ${ending.status}.`);
      }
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

  /** The skills that the client finds in any project. */
  private async usersSkills(): Promise<{ name: string; file: string }[]> {
    const folders = findClient(this.form.id).folders!.user(this.project.host);
    const { skills } = await this.project.library();
    return skills.filter(({ root }) => folders.includes(root.path)).map(({ name, file }) => ({ name, file }));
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
function folderOf(name: string): string {
  return slug(name) === name ? name : `${slug(name)}-${sha256(name).slice(0, 6)}`;
}

function writeFiles(folder: string, files: Files): void {
  mkdirSync(folder);
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes, { mode: bytes.toString("latin1", 0, 2) === "#!" ? 0o755 : 0o644 });
  }
}
