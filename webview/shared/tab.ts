import type { Destination } from "../../src/protocol/messages";

export interface TabProps {
  /** A tab that is not in front asks the host nothing. */
  active: boolean;
  /** What is typed in its search or request field. */
  text: string;
  setText(text: string): void;
  show(destination: Destination): void;
}
