import { isUtf8 } from "node:buffer";
import { unescape } from "node:querystring";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import {
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { isPublishable, publish, publishedBytes, publishedPaths } from "../core/skills/published";
import type { Skill } from "../core/skills/skill";
import { quietly } from "../core/system/errors";
import { compareText } from "../core/system/text";

export const SKILLS_CAPABILITIES = { resources: {}, extensions: { "io.modelcontextprotocol/skills": {} } };

const PAGE_SIZE = 100;
/** Skills are local files that may change at any time. */
const FRESHNESS = { resultType: "complete", ttlMs: 0, cacheScope: "private" };

/** Adds `skills/list`, `skills/get` and the `skill://` resources, over the skills that `offered` gives. */
export function serveSkills(server: McpServer["server"], offered: () => Promise<Skill[]>): void {
  async function page(cursor: unknown): Promise<{ skills: Skill[]; nextCursor: string | undefined }> {
    if (cursor !== undefined && typeof cursor !== "string")
      throw invalid("The cursor must be one that a listing gave.");
    const rest = (await offered())
      .filter((skill) => !skill.onlyWhenNamed && isPublishable(skill) && (cursor === undefined || skill.name > cursor))
      .sort((left, right) => compareText(left.name, right.name));
    return {
      skills: rest.slice(0, PAGE_SIZE),
      nextCursor: rest.length > PAGE_SIZE ? rest[PAGE_SIZE - 1]!.name : undefined,
    };
  }

  async function locate(uri: unknown): Promise<{ skill: Skill; path: string }> {
    const [, name = "", path = ""] = /^skill:\/\/([^/]+)\/(.+)$/.exec(String(uri))?.map((part) => unescape(part)) ?? [];
    const skill = (await offered()).find((candidate) => candidate.name === name && isPublishable(candidate));
    if (skill && publishedPaths(skill)?.includes(path)) return { skill, path };
    throw invalid(`No skill file is served at ${String(uri)}.`);
  }

  server.setRequestHandler(method("skills/list"), async ({ params }) => {
    const { skills, nextCursor } = await page(params?.cursor);
    return { ...FRESHNESS, skills: skills.flatMap((skill) => entryOf(skill) ?? []), nextCursor };
  });
  server.setRequestHandler(method("skills/get"), async ({ params }) => {
    const { skill, path } = await locate(params?.uri);
    const entry = path === "SKILL.md" && entryOf(skill);
    if (!entry) throw invalid("Give the URI of a skill's SKILL.md.");
    return { ...FRESHNESS, skill: entry };
  });
  server.setRequestHandler(ListResourcesRequestSchema, async ({ params }) => {
    const { skills, nextCursor } = await page(params?.cursor);
    return {
      resources: skills.map(({ name }) => ({ uri: uriOf(name, "SKILL.md"), name, mimeType: "text/markdown" })),
      nextCursor,
    };
  });
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({
    resourceTemplates: [{ name: "Skill file", uriTemplate: "skill://{name}/{+path}" }],
  }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const { skill, path } = await locate(uri);
    const bytes = publishedBytes(skill, path);
    const content = isUtf8(bytes)
      ? { mimeType: path.endsWith(".md") ? "text/markdown" : "text/plain", text: bytes.toString() }
      : { mimeType: "application/octet-stream", blob: bytes.toString("base64") };
    return { contents: [{ uri, ...content }] };
  });
}

/** A file that cannot be read costs its own skill's entry, and no other. */
function entryOf(skill: Skill): object | undefined {
  const published = quietly(() => publish(skill));
  const resources = published?.files.map(({ path, ...file }) => ({ uri: uriOf(skill.name, path), ...file }));
  return published && { uri: uriOf(skill.name, "SKILL.md"), frontmatter: published.frontmatter, resources };
}

function uriOf(name: string, path: string): string {
  return `skill://${[name, ...path.split("/")].map(encodeURIComponent).join("/")}`;
}

/** The SDK reports parameters that fail this schema as an internal error, so the handlers check them. */
function method<Name extends string>(
  name: Name,
): z.ZodObject<{ method: z.ZodLiteral<Name>; params: z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodUnknown>> }> {
  return z.object({ method: z.literal(name), params: z.record(z.string(), z.unknown()).optional() });
}

function invalid(message: string): McpError {
  return new McpError(ErrorCode.InvalidParams, message);
}
