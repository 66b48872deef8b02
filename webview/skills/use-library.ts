import { useEffect, useRef, useState } from "preact/hooks";
import type { LibraryOutline, SkillRow } from "../../src/protocol/skills";
import { act, listen } from "../host";

export interface Library {
  /** Absent until the first scan has ended. */
  outline?: LibraryOutline;
  error?: string;
  /** By name. */
  skills: SkillRow[];
}

const byName = new Intl.Collator("en", { numeric: true });

/** The page's copy of the list, and a way to switch skills that shows before the host has answered. */
export function useLibrary(): [Library, (skills: SkillRow[], enabled: boolean) => void] {
  const [library, setLibrary] = useState<Library>({ skills: [] });
  const rows = useRef(new Map<string, SkillRow>()).current;
  const wished = useRef(new Map<string, { enabled: boolean }>()).current;

  function publish(change: Partial<Library> = {}): void {
    const skills = [...rows.values()].map((row) => (wished.has(row.id) ? { ...row, ...wished.get(row.id) } : row));
    skills.sort((left, right) => byName.compare(left.name, right.name));
    setLibrary((before) => ({ ...before, ...change, skills }));
  }

  useEffect(() => {
    listen("rows", ({ changed, removed }) => {
      for (const row of changed) rows.set(row.id, row);
      for (const id of removed) rows.delete(id);
    });
    listen("library", ({ outline }) => publish({ outline, error: undefined }));
    listen("libraryFailed", ({ message }) => publish({ outline: undefined, error: message }));
  }, []);

  async function switchSkills(skills: SkillRow[], enabled: boolean): Promise<void> {
    const wish = { enabled };
    for (const { id } of skills) wished.set(id, wish);
    publish();
    // The host sends the new rows before it answers, so what shows next is the truth, also after a failure.
    await act("switchSkills", { skills: skills.map(({ id }) => id), enabled });
    for (const { id } of skills) if (wished.get(id) === wish) wished.delete(id);
    publish();
  }

  return [library, switchSkills];
}
