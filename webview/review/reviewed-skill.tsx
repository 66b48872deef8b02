import type { ComponentChildren, VNode } from "preact";
import type { ReviewedSkill } from "../../src/protocol/panels";
import { Link } from "../controls/buttons";
import { Icon } from "../controls/indicators";
import { Markdown, visible } from "../panel/markdown";
import { SkillPage } from "../panel/skill-page";
import { count, number } from "../shared/format";
import { Note } from "../shared/parts";
import { RISK_ICONS, RiskMark } from "../shared/risk";
import { ChangedFiles } from "./changed-files";
import { Conflict } from "./conflict";

interface Props {
  skill: ReviewedSkill;
  /** Opens one of `skill.changes`. */
  open(position: number): unknown;
}

export function ReviewedSkillPage({ skill, isNew, open }: Props & { isNew: boolean }): VNode {
  const { instructions, changes, scripts, commit, plugin, risk } = skill;
  const problems = [
    ...skill.problems
      .filter(({ severity }) => severity !== "info")
      .map(({ severity, line, message }) => ({ severity, text: `SKILL.md, line ${line}: ${message}` })),
    ...skill.warnings.map((text) => ({ severity: "warning" as const, text })),
  ];
  const reading = { title: "Instructions", content: <Markdown text={instructions} /> };
  const running = { title: "Scripts", count: scripts.length, content: <Scripts skill={skill} open={open} /> };
  const files = isNew
    ? { title: "Files", count: changes.length, content: <ChangedFiles files={changes} areNew open={open} /> }
    : { title: "Changes", count: changes.length, content: <Changes skill={skill} open={open} /> };
  const faults = {
    title: "Problems",
    count: problems.length,
    content: (
      <div class="prose">
        {problems.map(({ severity, text }) => (
          <Note icon={severity} tone={severity}>
            {text}
          </Note>
        ))}
      </div>
    ),
  };
  return (
    <SkillPage
      {...skill}
      tabs={[
        ...(isNew ? [reading, running, files] : [files, reading, running]),
        ...(problems.length > 0 ? [faults] : []),
      ]}
      facts={{
        Contents: { Files: number(skill.files), Scripts: number(scripts.length), Audit: <RiskMark risk={risk} /> },
        Source: {
          From: skill.source,
          Plugin: plugin,
          Commit: commit && <code>{commit.slice(0, 7)}</code>,
          Licence: skill.license ?? "None stated",
        },
      }}
    >
      <Note icon="shield" tone="quiet">
        {skill.abilities}
      </Note>
      <Callouts skill={skill} open={open} />
    </SkillPage>
  );
}

/** The one thing that the list of skills says of it. */
export function concernOf(skill: ReviewedSkill): { tone: "error" | "warning" | "info"; text: string } | undefined {
  if (skill.harms.length > 0) return { tone: "error", text: "Looks harmful" };
  if (skill.conflicts.length > 0) return { tone: "error", text: "Conflicts with your edits" };
  if (skill.newFindings.length > 0) return { tone: "warning", text: "Has a new risk" };
  if (skill.problems.some(({ severity }) => severity === "error")) return { tone: "warning", text: "Has errors" };
  if (skill.needs.skills.length + skill.needs.files.length > 0) return { tone: "info", text: "Needs other files" };
}

/** What must be seen whichever tab is open. */
function Callouts({ skill, open }: Props): VNode {
  const { harms, conflicts, needs } = skill;
  const newRisks = skill.newFindings.filter(
    (finding) => !harms.some(({ file, line }) => file === finding.file && line === finding.line),
  );
  const needed = [...needs.skills, ...needs.files];
  return (
    <>
      {harms.length > 0 && (
        <Callout tone="error" title="This looks harmful, so it is not chosen unless you check it.">
          <Findings skill={skill} findings={harms} open={open} />
        </Callout>
      )}
      {conflicts.length > 0 && (
        <Callout tone="error" title="The new version conflicts with your edits, so this skill stays as it is.">
          {conflicts.map(Conflict)}
        </Callout>
      )}
      {newRisks.length > 0 && (
        <Callout tone="warning" title="This version does something that the installed one does not.">
          <Findings skill={skill} findings={newRisks} open={open} />
        </Callout>
      )}
      {needed.length > 0 && (
        <Callout tone="info" title="It refers to skills or files that would not be installed with it.">
          <p>{needed.join(", ")}</p>
        </Callout>
      )}
    </>
  );
}

function Callout({
  tone,
  title,
  children,
}: {
  tone: "error" | "warning" | "info";
  title: string;
  children: ComponentChildren;
}): VNode {
  return (
    <div class={`callout ${tone}`}>
      <Note icon={tone} tone={tone}>
        <b>{title}</b>
      </Note>
      {children}
    </div>
  );
}

function Scripts({ skill, open }: Props): VNode {
  const { scripts, findings, unread } = skill;
  const elsewhere = findings.filter(({ file }) => !scripts.some(({ path }) => path === file));
  return (
    <div class="prose">
      {scripts.length === 0 && (
        <p>This skill has no scripts. Its instructions can still tell an agent to run commands.</p>
      )}
      {scripts.map(({ path, abilities }) => (
        <section class="card">
          <div class="across">
            <Icon icon="file-code" />
            <b>
              <FileLink skill={skill} path={path} open={open} />
            </b>
          </div>
          <p>{abilities}</p>
          <Findings skill={skill} findings={findings.filter(({ file }) => file === path)} open={open} />
        </section>
      ))}
      {elsewhere.length > 0 && (
        <section class="card">
          <b>In other files</b>
          <Findings skill={skill} findings={elsewhere} open={open} />
        </section>
      )}
      {unread.map(({ file, reason }) => (
        <Note icon="warning" tone="warning">{`The audit could not read ${file}. ${reason}`}</Note>
      ))}
      <p class="quiet">
        The audit reads the files and runs nothing. Where it finds nothing, a script may still do harm.
      </p>
    </div>
  );
}

function Changes({ skill, open }: Props): VNode {
  const { changes, edits, log } = skill;
  return (
    <div class="prose">
      <p class="quiet">Select a file to compare it with the installed one.</p>
      <ChangedFiles files={changes} open={open} />
      {edits.length > 0 && skill.conflicts.length === 0 && (
        <Note
          icon="git-merge"
          tone="good"
        >{`Your edits to ${count(edits.length, "file")} are kept: ${edits.map(({ path }) => path).join(", ")}.`}</Note>
      )}
      {log.length > 0 && (
        <section>
          <h2>Commits</h2>
          {log.map(({ id, date, author, subject }) => (
            <Note icon="git-commit" tone="quiet">
              {subject} <span class="quiet">{`${author}, ${date}, ${id.slice(0, 7)}`}</span>
            </Note>
          ))}
        </section>
      )}
    </div>
  );
}

/** Each rule's sentence is said once, above all the lines that it matched. */
function Findings({ skill, findings, open }: Props & { findings: ReviewedSkill["findings"] }): VNode {
  const firstOfEachRule = findings.filter(({ rule }, at) => findings.findIndex((other) => other.rule === rule) === at);
  return (
    <>
      {firstOfEachRule.map(({ rule, level, why }) => (
        <Note {...RISK_ICONS[level]}>
          <p>{why}</p>
          {findings
            .filter((finding) => finding.rule === rule)
            .map(({ file, line, evidence }) => (
              <code class="evidence">
                <FileLink skill={skill} path={file} line={line} open={open} /> {visible(evidence.trim())}
              </code>
            ))}
        </Note>
      ))}
    </>
  );
}

/** A file that an update leaves as it is has no change to open, so it is only named. */
function FileLink({ skill, path, line, open }: Props & { path: string; line?: number }): VNode {
  const position = skill.changes.findIndex((file) => file.path === path && file.canOpen);
  const label = visible(line ? `${path}:${line}` : path);
  return position < 0 ? <span>{label}</span> : <Link onClick={() => open(position)}>{label}</Link>;
}
