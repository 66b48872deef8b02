import { editPolicy, showPolicy } from "../../../operations/scripts/policy";
import { defineCommand } from "../../command";
import { listFlag, switchFlag, textFlag } from "../../flags";

export const policyCommand = defineCommand({
  name: "tools policy",
  operation: editPolicy,
  flags: {
    // As text, so that the operation refuses a value that is no number with the exit code that scripts know.
    timeoutMs: { ...textFlag("ms", "How long a script may run."), aliases: ["--policy-timeout-ms"] },
    scoped: textFlag("key", "Edit the rules for profile:<name> or sets:<name>."),
    scopedAllow: listFlag("a,b", "Replace that scope's allow list."),
    scopedDeny: listFlag("a,b", "Replace that scope's deny list."),
    scopedEnv: listFlag("a,b", "Replace that scope's variables."),
    clearScoped: switchFlag("Remove that scope."),
  },
  examples: ["tools policy", "tools policy --deny '*__wipe*' --dry-run", "tools policy --global --sandbox required"],
  async run({ project, flags, caller, ...invocation }) {
    const input = {
      ...invocation.input,
      timeoutMs: flags.timeoutMs === undefined ? undefined : Number(flags.timeoutMs),
    };
    const rules = { allow: flags.scopedAllow, deny: flags.scopedDeny, env: flags.scopedEnv, clear: flags.clearScoped };
    const scoped = hasAny(rules) ? { ...rules, key: flags.scoped! } : undefined;
    const { file, everywhere, dryRun, ...edits } = input;
    return scoped || hasAny(edits)
      ? editPolicy.run(project, { ...input, scoped }, caller)
      : showPolicy.run(project, { everywhere }, caller);
  },
  print(result, style) {
    if (!("file" in result)) return JSON.stringify(result, null, 2);
    const [before, after] = [result.before, result.after].map((block) => (block ? JSON.stringify(block) : "no policy"));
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
