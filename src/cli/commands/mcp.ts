import { dirname } from "node:path";
import { resolveTyped } from "../../core/system/paths";
import { Workspace } from "../../core/workspace";
import { defineCommand } from "../command";
import { list, repeated, toggle } from "../flags";

export const commands = [
  defineCommand({
    name: "mcp",
    summary: "Serve skills to an MCP client on standard input and output",
    flags: {
      root: repeated("dir", "serve this project instead of the working directory's; may be repeated"),
      allTools: toggle("also offer the rest of parasite-skill's tools"),
      without: list("a,b", "leave these tools out"),
      restricted: toggle("trust no project, and run no script"),
    },
    examples: ["mcp", "mcp --root ~/code/shop --root ~/code/docs"],
    async run({ project, flags, cwd, caller }) {
      const [{ serve }, { MCP_TOOLS }] = await Promise.all([
        import("../../mcp/server"),
        import("../../operations/model-tools"),
      ]);
      const older = flags.allTools ? (await import("../../operations/older-model-tools")).OLDER_TOOLS : [];
      const { host } = project;
      const folders = flags.root?.map((typed) => resolveTyped(typed, cwd, host.home));
      const workspace = new Workspace(host, folders ?? [cwd], {
        ...project.options,
        restricted: flags.restricted,
        watch: true,
      });
      await serve(workspace, {
        tools: [...MCP_TOOLS, ...older].filter(({ name }) => !flags.without?.includes(name)),
        followRoots: !folders && (project.isHome || dirname(project.folder) === project.folder),
        signal: caller.signal,
      });
    },
  }),
];
