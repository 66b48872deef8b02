import { Workspace } from "../../core/project/workspace";
import { resolveTyped } from "../../core/system/paths";
import { defineCommand } from "../command";
import { listFlag, repeatedFlag, switchFlag } from "../flags";

export const commands = [
  defineCommand({
    name: "mcp",
    summary: "Serve skills to an MCP client on standard input and output",
    flags: {
      root: repeatedFlag(
        "dir",
        "Serve this project instead of the working directory's. It may be given several times.",
      ),
      allTools: switchFlag("Also offer the rest of parasite-skill's tools."),
      without: listFlag("a,b", "Leave these tools out."),
      restricted: switchFlag("Trust no project, and run no script."),
    },
    examples: ["mcp", "mcp --root ~/code/shop --root ~/code/docs"],
    async run({ project, flags, cwd, caller }) {
      const [{ serve }, { MCP_TOOLS }] = await Promise.all([
        import("../../mcp/server"),
        import("../../model-tools/offered"),
      ]);
      const older = flags.allTools ? (await import("../../model-tools/older")).OLDER_TOOLS : [];
      const { host } = project;
      const folders = flags.root?.map((typed) => resolveTyped(typed, cwd, host.home));
      const workspace = new Workspace(host, folders ?? [cwd], {
        ...project.options,
        restricted: flags.restricted,
        watch: true,
      });
      await serve(workspace, {
        tools: [...MCP_TOOLS, ...older].filter(({ name }) => !flags.without?.includes(name)),
        followRoots: !folders,
        signal: caller.signal,
        howToTake: caller.howToTake,
      });
    },
  }),
];
