import * as z from "zod";
import { type RouteResult, routerFor } from "../../core/compose/route-report";
import { checkpoint } from "../../core/system/progress";
import { request } from "../fields";
import { defineOperation } from "../operation";

const options = z.object({
  top: z.int().positive().optional().describe("How many skills to list. The default is 8."),
  set: z.string().optional().describe("Keep to this set's members."),
});

export const routeRequest = defineOperation({
  name: "routeRequest",
  description: "Rank the skills for a request, and say why",
  input: options.extend({ request }),
  changes: false,
  run: async (project, input, { progress }) => routerFor(await project.library({ progress }), input)(input.request),
});

export const routeBatch = defineOperation({
  name: "routeBatch",
  description: "Rank the skills for many requests at once",
  input: options.extend({ requests: z.array(z.string()) }),
  changes: false,
  async run(project, input, caller) {
    const route = routerFor(await project.library({ progress: caller.progress }), input);
    const results: RouteResult[] = [];
    for (const request of input.requests) {
      results.push(await route(request));
      await checkpoint(caller, { message: "Routing", done: results.length, total: input.requests.length });
    }
    return results;
  },
});
