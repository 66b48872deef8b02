import { approvalCommands } from "./tools/approvals";
import { inspectionCommands } from "./tools/inspection";
import { policyCommand } from "./tools/policy";
import { runCommands } from "./tools/running";

export const commands = [...inspectionCommands, ...runCommands, ...approvalCommands, policyCommand];
