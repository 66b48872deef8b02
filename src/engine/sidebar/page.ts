import { messageOf } from "../../core/system/errors";
import type { Progress } from "../../core/system/progress";
import { Watcher } from "../../core/system/watcher";
import { parseInput } from "../../operations/input-errors";
import { type Action, actions, fromPage, queries, type Query } from "../../protocol/messages";
import type { EngineSession } from "../editor";
import { Refresh } from "../refresh";
import { auditHandlers } from "./audit";
import { clientHandlers } from "./clients";
import { composeHandlers } from "./compose";
import { Places } from "./ids";
import { ledgerHandlers } from "./ledger";
import { meaningHandlers } from "./meaning";
import type { Handlers, Sidebar } from "./sidebar";
import { SkillList } from "./skill-list";
import { skillHandlers } from "./skills";
import { toolHandlers } from "./tools";

const SETTLE_MS = 100;
const INPUTS = { ...queries, ...actions };

const HANDLERS: Handlers = {
  ...skillHandlers,
  ...clientHandlers,
  ...composeHandlers,
  ...meaningHandlers,
  ...auditHandlers,
  ...toolHandlers,
  ...ledgerHandlers,
};

/** The engine's end of the sidebar's page: it answers the page, and tells it of changes. */
export class Page {
  private readonly sidebar: Sidebar;
  private readonly refresh: Refresh;
  private visible = true;

  constructor(session: EngineSession) {
    const { workspace, editor } = session;
    const places = new Places();
    const list = new SkillList(workspace, places, editor.postToPage);
    this.refresh = new Refresh(editor.logWarning, SETTLE_MS, async () => {
      if (!this.visible) return;
      for (const project of workspace.projects) project.announceTo(this.sidebar.watcher);
      await list.update();
      await editor.postToPage({ kind: "stale" });
    });
    this.sidebar = { ...session, list, places, watcher: new Watcher(() => this.refresh.soon()) };
    workspace.onChange(() => void this.refresh.now());
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    void this.refresh.now();
  }

  /** Checks `input`, and does what `name` stands for. */
  async handle(name: Query | Action, input: unknown, progress?: Progress): Promise<unknown> {
    const caller = { ...this.sidebar.caller, progress };
    return HANDLERS[name]({ ...this.sidebar, caller }, parseInput(INPUTS[name], input) as never);
  }

  /** Returns the answer to a query. An action has none, and throws if it fails. */
  async receive(raw: unknown): Promise<{ value?: unknown; error?: string }> {
    const message = parseInput(fromPage, raw);
    if (message.kind === "ready") {
      this.visible = true;
      return this.sidebar.list.resend().then(() => ({}));
    }
    const { kind, ticket, name, input } = message;
    if (kind === "action") return this.handle(name, input).then(() => ({}));
    const progress: Progress = ({ message, done = 0, total }) => {
      if (total) void this.sidebar.editor.postToPage({ kind: "progress", ticket, progress: { message, done, total } });
    };
    return this.handle(name, input, progress).then(
      (value) => ({ value }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
  }
}
