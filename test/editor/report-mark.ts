/** Starts each line of Mocha's report, which reaches the runner mixed with the editor's own log. */
export const REPORT_MARK = "│";
