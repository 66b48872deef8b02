import { resolveTyped } from "../../../core/system/paths";
import { editPolicy, showPolicy } from "../../../operations/tool-policy";
import { defineCommand } from "../../command";
import { list, text, toggle } from "../../flags";

export const policyCommand = defineCommand({
  name: "tools policy",
  summary: "Show the tool policy, or change it",
  flags: {
    allow: list("a,b", "replace the allow list", "--policy-allow"),
    deny: list("a,b", "replace the deny list", "--policy-deny"),
    env: list("a,b", "replace the variables that scripts receive", "--policy-env"),
    policyTimeoutMs: text("ms", "how long a script may run", "--timeout-ms"),
    cwd: text("project|skill", "the folder in which scripts start"),
    sandbox: text("auto|required", "whether a model's pick may run without a sandbox"),
    scoped: text("key", "edit the rules for profile:<name> or sets:<name>"),
    scopedAllow: list("a,b", "replace that scope's allow list"),
    scopedDeny: list("a,b", "replace that scope's deny list"),
    scopedEnv: list("a,b", "replace that scope's variables"),
    clearScoped: toggle("remove that scope"),
    dropPolicy: toggle("remove the whole policy"),
    policyFile: text("file", "edit this file, in place of the project's config"),
    global: toggle("your own config, for every project", "-g"),
    dryRun: toggle("show the change, and write nothing", "--policy-dry-run"),
  },
  examples: ["tools policy", "tools policy --deny '*__wipe*' --dry-run", "tools policy --global --sandbox required"],
  async run({ project, flags, cwd, caller }) {
    const scoped = { allow: flags.scopedAllow, deny: flags.scopedDeny, env: flags.scopedEnv, clear: flags.clearScoped };
    const edits = {
      allow: flags.allow,
      deny: flags.deny,
      env: flags.env,
      timeoutMs: flags.policyTimeoutMs === undefined ? undefined : Number(flags.policyTimeoutMs),
      cwd: flags.cwd as "project" | undefined,
      sandbox: flags.sandbox as "auto" | undefined,
      scoped: hasAny(scoped) ? { ...scoped, key: flags.scoped! } : undefined,
      drop: flags.dropPolicy,
    };
    if (!hasAny(edits)) return showPolicy(project, { everywhere: flags.global }, caller);
    const file = flags.policyFile && resolveTyped(flags.policyFile, cwd, project.host.home);
    return editPolicy(project, { ...edits, file, everywhere: flags.global, dryRun: flags.dryRun }, caller);
  },
  print(result, style) {
    if (!("file" in result)) return JSON.stringify(result, null, 2);
    const [before, after] = [result.before, result.after].map((block) => JSON.stringify(block));
    if (before === after) return `${style.path(result.file)} already says that.`;
    return [
      `${result.dry_run ? "Would change" : "Changed"} ${style.path(result.file)}`,
      `  before: ${before}`,
      `  after:  ${after}`,
      ...(result.trusted ? [] : ['The file can only narrow your own policy until you run "skilldeck trust".']),
    ];
  },
});

function hasAny(values: object): boolean {
  return Object.values(values).some((value) => value !== undefined);
}
