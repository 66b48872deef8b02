import "@vscode/codicons/dist/codicon.css";
import { render, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Destination, Tab } from "../src/protocol/messages";
import type { PanelName } from "../src/protocol/panels";
import "./page.css";
import { AuditTab } from "./audit/audit-tab";
import { ComposeTab } from "./compose/compose-tab";
import { focusTab, Tabs } from "./controls/tabs";
import { listen, post, useRemembered } from "./host";
import { LedgerTab } from "./ledger/ledger-tab";
import { SkillsTab } from "./skills/skills-tab";

const TABS = [
  { id: "skills", title: "Skills", Content: SkillsTab },
  { id: "compose", title: "Compose", Content: ComposeTab },
  { id: "audit", title: "Audit", Content: AuditTab },
  { id: "ledger", title: "Ledger", Content: LedgerTab },
] as const;

function Sidebar(): VNode {
  const [active, setActive] = useRemembered<Tab>("tab", "skills");
  const [texts, setTexts] = useRemembered<Partial<Record<Tab, string>>>("texts", {});

  function show({ tab, text }: Destination): void {
    if (!TABS.some(({ id }) => id === tab)) return;
    setActive(tab);
    if (typeof text === "string") setTexts({ ...texts, [tab]: text });
    requestAnimationFrame(() => focusTab(tab));
  }

  useEffect(() => listen("show", ({ destination }) => show(destination)), [texts]);
  useEffect(() => post({ kind: "ready" }), []);
  const tabs = TABS.map(({ id, title, Content }) => ({
    id,
    title,
    content: (
      <Content
        active={id === active}
        text={texts[id] ?? ""}
        setText={(text) => setTexts({ ...texts, [id]: text })}
        show={show}
      />
    ),
  }));
  return <Tabs active={active} onChange={setActive} tabs={tabs} />;
}

// One bundle holds every page. Those of the editor area are evaluated only where they are shown.
const { page } = document.body.dataset;
if (page === "sidebar") render(<Sidebar />, document.body);
else void import("./panel/pages").then(({ showPage }) => showPage(page as PanelName));
