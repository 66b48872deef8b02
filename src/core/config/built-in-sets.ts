/**
 * The sets that parasite-skill's users refer to by name, as `[purpose, members in load order]`. The members are
 * third-party skills: a set shows only those that are installed, and no set affects how a skill ranks.
 */
export const BUILT_IN_SETS: Record<string, [string, string]> = {
  thinking: [
    "Reason before acting",
    "tractatus-thinking sequential-thinking 7-scared-circle-clarity debug-thinking doubt-driven-development",
  ],
  research: ["Look things up", "deepwiki context7 find-docs web-reader research gitingest source-driven-development"],
  planning: [
    "From an idea to a plan",
    "interview-me brainstorming idea-refine spec-driven-development writing-plans planning-and-task-breakdown story-quality",
  ],
  build: [
    "Write the code",
    "incremental-implementation api-and-interface-design system-connector mcp-builder tdd test-driven-development autonomous-implementation-pattern",
  ],
  docs: [
    "Write documents",
    "documentation-writer documentation-and-adrs readme-skill api-docs-skill internal-comms stop-slop docx pdf pptx",
  ],
  review: [
    "Check finished work",
    "code-review-and-quality code-review-graph code-simplification verification-before-completion",
  ],
  frontend: [
    "Build and test interfaces",
    "frontend-design frontend-ui-engineering theme-factory artifacts-builder favicon browser-testing-with-devtools webapp-testing playwright-cli agent-browser",
  ],
  ops: [
    "Ship and operate",
    "git-workflow-and-versioning using-git-worktrees ci-cd-and-automation github-actions-docs shipping-and-launch observability-and-instrumentation security-and-hardening",
  ],
  intelligence: [
    "Understand a codebase",
    "ix understand code-review-graph graphify improve-codebase-architecture knip",
  ],
  "brainstorm-max": [
    "Explore an idea fully",
    "interview-me brainstorming idea-refine 7-scared-circle-clarity doubt-driven-development",
  ],
  "plan-execute": [
    "Plan, then carry it out",
    "writing-plans planning-and-task-breakdown spec-driven-development incremental-implementation autonomous-implementation-pattern test-driven-development",
  ],
  "research-deep": [
    "Research from the sources",
    "deepwiki context7 find-docs web-reader source-driven-development gitingest",
  ],
  "thinking-max": [
    "Reason, doubt and verify",
    "tractatus-thinking sequential-thinking doubt-driven-development debug-thinking verification-before-completion",
  ],
  "mega-injector": [
    "Connect systems",
    "system-connector mcp-builder api-and-interface-design security-and-hardening cli-anything computer-use",
  ],
  "token-saver": [
    "Keep the context small",
    "agent-token-optimizer context-engineering prompt-optimizer stop-slop workspace-memory",
  ],
  "agent-ecosystem": [
    "Map an architecture",
    "ix understand code-review-graph api-and-interface-design documentation-and-adrs",
  ],
  "agent-release": [
    "Cut a release",
    "git-workflow-and-versioning ci-cd-and-automation github-actions-docs shipping-and-launch verification-before-completion",
  ],
  "agent-security": [
    "Review for security",
    "security-and-hardening doubt-driven-development code-review-and-quality debugging-and-error-recovery",
  ],
  "agent-mcp": ["Build an MCP server", "mcp-builder system-connector api-and-interface-design security-and-hardening"],
  "agent-frontend": [
    "Verify an interface",
    "frontend-design frontend-ui-engineering browser-testing-with-devtools webapp-testing playwright-cli",
  ],
  "agent-history": [
    "Recover past work",
    "workspace-memory security-and-hardening documentation-writer verification-before-completion",
  ],
};
