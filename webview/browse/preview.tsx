import type { VNode } from "preact";
import type { Found } from "../../src/protocol/panels";
import { Button } from "../controls/buttons";
import { Icon } from "../controls/indicators";
import { useLoaded } from "../panel/host";
import { Markdown, visible } from "../panel/markdown";
import { SkillPage, Waiting } from "../panel/skill-page";
import { ago } from "../shared/format";
import { Note } from "../shared/parts";
import { host, useAction } from "./host";

/** A skill as it was when its source was last fetched. */
export function PreviewPage({ found: { source, id, because } }: { found: Found }): VNode {
  const { value: skill, error } = useLoaded(() => host.preview(source, id), []);
  const [busy, run] = useAction();
  if (!skill) return <Waiting error={error} />;
  const files = (
    <ul class="files">
      {skill.files.map((path) => (
        <li>
          <div>
            <Icon icon="file" /> {visible(path)}
          </div>
        </li>
      ))}
    </ul>
  );
  return (
    <SkillPage
      {...skill}
      tabs={[
        { title: "Instructions", content: <Markdown text={skill.instructions} /> },
        { title: "Files", count: skill.files.length, content: files },
      ]}
      facts={{
        Source: {
          From: source,
          Plugin: skill.plugin,
          Commit: skill.commit && <code>{skill.commit.slice(0, 7)}</code>,
          Fetched: ago(Date.parse(skill.fetched_at)),
          Licence: skill.license ?? "None stated",
        },
      }}
    >
      <div class="actions">
        {skill.installed ? (
          <Button onClick={() => host.openInstalled(source, id)}>Open Installed Skill</Button>
        ) : (
          <Button primary disabled={busy} onClick={() => run(() => host.install(source, id))}>
            Review and Install…
          </Button>
        )}
        {skill.installed && (
          <Note icon="check" tone="good">
            Installed
          </Note>
        )}
        {skill.name_taken && (
          <Note icon="warning" tone="warning">
            A different skill of this name is installed.
          </Note>
        )}
        {because && !skill.installed && (
          <Note icon="lightbulb" tone="quiet">{`Suggested because ${because.manifest} has ${because.name}.`}</Note>
        )}
      </div>
    </SkillPage>
  );
}
