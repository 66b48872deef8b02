import type { Client } from "../known-clients/client";
import type { Skill } from "../skills/skill";
import type { Survey } from "./survey";

export interface Subject {
  skill: Skill;
  /** "client-skill" and "command" are not in Skilldeck's library, so Skilldeck neither serves nor switches them. */
  kind: "skill" | "client-skill" | "command";
}

/**
 * What a name means to the user of these clients. Besides a skill's own name, that can be the name that a client gives
 * it, a command file, or a skill in a place that only the client reads. Throws if nobody knows the name.
 */
export function findSubject(survey: Survey, clients: Client[], name: string): Subject {
  for (const client of survey.library.get(name) ? [] : clients) {
    const { skills } = survey.view(client);
    const seen = [...skills.values()].find((one) => one.name === name && !one.rival?.isCertain);
    if (!seen) continue;
    if (seen.skill) return { skill: seen.skill, kind: "skill" };
    const { root, path, realPath, command } = seen.found;
    const place = { root, path, realPath, file: seen.file, stamp: "", scope: root.scope };
    return {
      skill: { ...seen.summary, ...place, name, enabled: true, shadowedBy: undefined },
      kind: command ? "command" : "client-skill",
    };
  }
  return { skill: survey.library.find(name), kind: "skill" };
}
