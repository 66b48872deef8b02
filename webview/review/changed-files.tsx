import type { VNode } from "preact";
import type { ChangedFile } from "../../src/protocol/panels";
import { Icon } from "../controls/indicators";
import { visible } from "../panel/markdown";

const MARKS = {
  added: { icon: "diff-added", tone: "good", word: "added" },
  modified: { icon: "diff-modified", tone: "warning", word: "changed" },
  removed: { icon: "diff-removed", tone: "error", word: "deleted" },
} as const;

/** With `areNew`, the files are those of a new skill, so none is marked as a change. */
export function ChangedFiles(props: {
  files: ChangedFile[];
  areNew?: boolean;
  open(position: number): unknown;
}): VNode {
  return (
    <ul class="files">
      {props.files.map(({ path, change, canOpen }, position) => {
        const { icon, tone, word } = MARKS[change];
        const state = [!props.areNew && word, !canOpen && "cannot be shown as text"].filter(Boolean).join(", ");
        return (
          <li>
            <button disabled={!canOpen} onClick={() => props.open(position)}>
              {props.areNew ? <Icon icon="file" /> : <Icon icon={icon} tone={tone} />}
              <span class="path">{visible(path)}</span> <span class="quiet">{state}</span>
            </button>
          </li>
        );
      })}
    </ul>
  );
}
