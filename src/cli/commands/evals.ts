import { optimizeCommand } from "./evals/optimize";
import { reviewCommands } from "./evals/review";
import { runCommands } from "./evals/run";
import { suiteCommands } from "./evals/suites";

export const commands = [...suiteCommands, ...runCommands, ...reviewCommands, optimizeCommand];
