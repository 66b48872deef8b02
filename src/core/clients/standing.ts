/** Quick answers about one client, for a hook that runs before every prompt. Unlike a `Survey`, they parse no skill. */
import { basename } from "node:path";
import type { Client } from "../known-clients/client";
import type { Library } from "../project/library";
import type { Project } from "../project/project";
import { textOrNothing } from "../skills/files";
import { withCopies } from "../skills/namesakes";
import type { Skill } from "../skills/skill";
import { forecast } from "./catalog";
import { switchReader } from "./off-switch";
import { ClientSearch } from "./search";
import { ClientSetup } from "./setup";
import { forbidsImplicitUse, isOffered, nameIn, openedFromIndex, type Seen, seenCopies, viewOf } from "./view";

/**
 * "off" is the choice of the user, or of an author who keeps the skill from this client's model. "moved" was done by a
 * fit to make room, so Skilldeck still offers that skill.
 */
export type Standing = "on" | "off" | "moved";

const OFF_IN_HEADER = /^---[ \t]*\n(?:(?!---).*\n)*?(?:disabled: *true|enabled: *false)\b/;

export class ClientStanding {
  private readonly setup: ClientSetup;
  private readonly positionOf: ReturnType<typeof switchReader>;

  /** Reads the client's settings, and nothing else. */
  constructor(client: Client, project: Project) {
    this.setup = new ClientSetup(client, project);
    this.positionOf = switchReader(this.setup);
  }

  /** Where the client's own switch for a skill stands. The time does not depend on the size of the library. */
  of(skill: Skill): Standing {
    const { client, setting } = this.setup;
    if (client.masterSwitch && setting(...client.masterSwitch) === false) return "off";
    const standings = withCopies(skill).map((copy) => this.ofCopy(copy));
    return standings.includes("off") ? "off" : standings.includes("moved") ? "moved" : "on";
  }

  /**
   * The offered skills whose names the client does not give its model, other than those that are "off" there and those
   * that must be asked for by name. It lists the client's skills folders and takes the rest from the index, so it does
   * not notice a skill that the client skips for a header key that is valid in itself.
   */
  lacking({ skills, offered, plan }: Pick<Library, "skills" | "offered" | "plan">): Skill[] {
    const { catalog } = this.setup.client;
    const known = new Map(skills.map((skill) => [skill.realPath, skill]));
    const view = viewOf(this.setup, new ClientSearch(plan, skills), known, ({ realPath }) =>
      openedFromIndex(realPath, known.get(realPath)),
    );
    // Only a catalog that shortens every description goes on to drop whole entries.
    const losses = catalog?.overflow === "shortens-all" ? forecast(view, catalog).losses : undefined;
    const isListed = (seen: Seen): boolean => isOffered(seen) && losses?.get(seen) !== "its entry";
    return offered.filter(
      (skill) => !skill.onlyWhenNamed && !seenCopies(view, skill).some(isListed) && this.of(skill) !== "off",
    );
  }

  private ofCopy({ name, bareName = name, path, realPath, file, root }: Skill): Standing {
    const { client, setting } = this.setup;
    if (root.plugin && client.plugins && setting(...client.plugins.switchKey(root.plugin)) === false) return "off";
    if (client.reading?.hides?.includes("openai.yaml") && forbidsImplicitUse(realPath)) return "off";
    if (client.offSwitch?.shape === "header") return OFF_IN_HEADER.test(textOrNothing(file)) ? "off" : "on";
    const position = this.positionOf({ name: nameIn(client, bareName, basename(path), root), file });
    if (position?.byFit) return "moved";
    return position?.state === "off" || position?.state === "hidden" ? "off" : "on";
  }
}
