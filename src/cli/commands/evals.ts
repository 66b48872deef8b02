import { UserError } from "../../core/system/errors";
import { type Command, runCommand } from "../command";
import { optimizeCommand } from "./evals/optimize";
import { reviewCommands } from "./evals/review";
import { runCommands } from "./evals/run";
import { suiteCommands } from "./evals/suites";

/** Here exit 1 says that a test failed, so these take 2, as any missing prerequisite does. */
const CANNOT_START = ["invalid-input", "unknown-skill", "no-model", "refused-endpoint"];

export const commands = [...suiteCommands, ...runCommands, ...reviewCommands, optimizeCommand].map(
  (command): Command => ({
    ...command,
    usageExitCode: 2,
    keepsFinishedWork: ["evals run", "evals optimize"].includes(command.name),
    run: (invocation) =>
      runCommand(command, invocation).catch((error: unknown) => {
        if (error instanceof UserError && CANNOT_START.includes(error.code)) error.exitCode = 2;
        throw error;
      }),
  }),
);
