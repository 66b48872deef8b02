import { auditHandlers } from "./audit";
import { clientHandlers } from "./clients";
import { composeHandlers } from "./compose";
import { ledgerHandlers } from "./ledger";
import { meaningHandlers } from "./meaning";
import type { Handlers } from "./sidebar";
import { skillHandlers } from "./skills";
import { toolHandlers } from "./tools";

export const HANDLERS: Handlers = {
  ...skillHandlers,
  ...clientHandlers,
  ...composeHandlers,
  ...meaningHandlers,
  ...auditHandlers,
  ...toolHandlers,
  ...ledgerHandlers,
};
