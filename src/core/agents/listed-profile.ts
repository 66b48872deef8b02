import type { Profile } from "../config/profiles";
import type { Library } from "../project/library";

interface ListedProfile extends Profile {
  /** Those of its skills, and of its sets' members, that are installed and on. */
  skills: string[];
}

export function listedProfile(library: Library, profile: Profile): ListedProfile {
  const members = [...profile.skills, ...profile.sets.flatMap((name) => library.sets.get(name)?.members ?? [])];
  return { ...profile, skills: [...new Set(members)].filter((name) => library.offers(name)) };
}
