import * as z from "zod";
import { findIn, type Found } from "../../core/compose/find";
import { checkpoint } from "../../core/system/progress";
import { request } from "../fields";
import { defineOperation } from "../operation";

export const findSkills = defineOperation({
  name: "findSkills",
  description: "List the skills that are closest to a request, to choose from",
  input: z.object({ request }),
  changes: false,
  run: async (project, input, { progress }) =>
    findIn([await project.library({ progress })], input.request, project.privateValues()),
});

export const findBatch = defineOperation({
  name: "findBatch",
  description: "List the closest skills for many requests at once",
  input: z.object({ requests: z.array(z.string()) }),
  changes: false,
  async run(project, { requests }, caller) {
    const library = await project.library({ progress: caller.progress });
    const results: Found[] = [];
    for (const each of requests) {
      results.push(await findIn([library], each, project.privateValues()));
      await checkpoint(caller, { message: "Finding skills", done: results.length, total: requests.length });
    }
    return results;
  },
});
