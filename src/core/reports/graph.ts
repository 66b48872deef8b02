import { plainLine } from "../system/markdown";
import type { Inventory } from "./inventory";
import { relatedSkills } from "./related";

const NODE_TYPES = ["skill", "set", "agent", "tool"] as const;

type NodeType = (typeof NODE_TYPES)[number];

const SHAPES: Record<NodeType, { dot: string; mermaid: [string, string] }> = {
  skill: { dot: "box", mermaid: ["[", "]"] },
  set: { dot: "hexagon", mermaid: ["{{", "}}"] },
  agent: { dot: "doubleoctagon", mermaid: ["[[", "]]"] },
  tool: { dot: "ellipse", mermaid: ["([", "])"] },
};

interface GraphNode {
  /** `<type>:<label>`. */
  id: string;
  type: NodeType;
  label: string;
  [detail: string]: unknown;
}

interface Edge {
  from: string;
  to: string;
  relation: "provides" | "includes" | "uses" | "routes-through" | "may-call" | "related";
  weight: number;
}

export interface Graph {
  kind: "parasite-skill-ecosystem-graph";
  version: 1;
  node_types: readonly NodeType[];
  nodes: GraphNode[];
  edges: Edge[];
}

/** How skills, sets, profiles and tools refer to each other. */
export function ecosystemGraph({ skills, sets, profiles }: Inventory): Graph {
  const nodes = [
    ...skills.map(({ name, tags, spec_ok, path }) => node("skill", name, { tags, spec_ok, path })),
    ...skills.flatMap(({ tools }) =>
      tools.map(({ name, path, language, risk }) => node("tool", name, { path, language, risk })),
    ),
    ...sets.map(({ name, desc, project }) => node("set", name, { description: desc, project })),
    ...profiles.map(({ name, desc, guardrails }) => node("agent", name, { description: desc, guardrails })),
  ];
  const ids = new Set(nodes.map(({ id }) => id));
  const edgesFrom = (from: string, relation: Edge["relation"], type: NodeType, names: string[]): Edge[] =>
    names.map((name) => ({ from, to: `${type}:${name}`, relation, weight: 1 })).filter(({ to }) => ids.has(to));
  return graphOf(nodes, [
    ...skills.flatMap(({ name, tools }) =>
      tools.flatMap((tool) => edgesFrom(`skill:${name}`, "provides", "tool", [tool.name])),
    ),
    ...sets.flatMap(({ name, members }) => edgesFrom(`set:${name}`, "includes", "skill", members)),
    ...profiles.flatMap((profile) => [
      ...edgesFrom(`agent:${profile.name}`, "uses", "skill", profile.skills),
      ...edgesFrom(`agent:${profile.name}`, "routes-through", "set", profile.sets),
      ...edgesFrom(`agent:${profile.name}`, "may-call", "tool", profile.tools),
    ]),
  ]);
}

/** Every skill, and the `top` pairs with the most words in common. */
export function likenessGraph({ skills }: Inventory, limits: { top: number; threshold: number }): Graph {
  const nodes = skills.map(({ name }) => node("skill", name, {}));
  const edges = relatedSkills(skills, limits).flatMap((relations, position) =>
    relations
      .filter(({ other }) => other > position)
      .map(({ other, weight }): Edge => ({
        from: nodes[position]!.id,
        to: nodes[other]!.id,
        relation: "related",
        weight,
      })),
  );
  return graphOf(nodes, edges.sort((left, right) => right.weight - left.weight).slice(0, limits.top));
}

export function toDot({ nodes, edges }: Graph): string {
  const quote = (text: string): string => `"${plainLine(text).replaceAll("&", "&amp;").replace(/["\\]/g, "\\$&")}"`;
  return [
    "digraph skills {",
    "  rankdir=LR;",
    ...nodes.map(({ id, type, label }) => `  ${quote(id)} [label=${quote(label)}, shape=${SHAPES[type].dot}];`),
    ...edges.map((edge) => `  ${quote(edge.from)} -> ${quote(edge.to)} [label=${quote(labelOf(edge))}];`),
    "}\n",
  ].join("\n");
}

/** Nodes are numbered, since a name such as `end` is a keyword, and all that could be syntax is an entity. */
export function toMermaid({ nodes, edges }: Graph): string {
  const quote = (text: string): string =>
    `"${plainLine(text).replace(/[^\p{L}\p{N} ._-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
  const numbers = new Map(nodes.map(({ id }, position) => [id, `n${position}`]));
  return [
    "flowchart LR",
    ...nodes.map(
      ({ id, type, label }) =>
        `  ${numbers.get(id)}${SHAPES[type].mermaid[0]}${quote(label)}${SHAPES[type].mermaid[1]}`,
    ),
    ...edges.map((edge) => `  ${numbers.get(edge.from)} -->|${quote(labelOf(edge))}| ${numbers.get(edge.to)}`),
    "",
  ].join("\n");
}

function graphOf(nodes: GraphNode[], edges: Edge[]): Graph {
  return { kind: "parasite-skill-ecosystem-graph", version: 1, node_types: NODE_TYPES, nodes, edges };
}

function node(type: NodeType, label: string, details: object): GraphNode {
  return { id: `${type}:${label}`, type, label, ...details };
}

function labelOf({ relation, weight }: Edge): string {
  return relation === "related" ? `${Math.round(weight * 100)}%` : relation;
}
