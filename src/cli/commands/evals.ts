import { runCommands } from "./evals/run";
import { suiteCommands } from "./evals/suites";

export const commands = [...suiteCommands, ...runCommands];
