import type { ChatModel } from "../model/chat-model";
import type { Skill } from "../skills/skill";
import { shorten } from "../system/text";
import { MAX_EXAMPLE_LENGTH, MAX_EXAMPLES, tidyExamples } from "./store";

/** The specification's limit for a description. */
const MAX_DESCRIPTION_LENGTH = 1024;

const TASK =
  `Write ${MAX_EXAMPLES.model} different requests that a developer might type to a coding agent when this skill is ` +
  "the right one. Write them as people really type: short and casual, about their goal or the symptom that they see, " +
  "sometimes with a file name, a tool's name or a line of error text. Prefer everyday words to the description's " +
  `own. Each must be under ${MAX_EXAMPLE_LENGTH} characters.`;

/** Has the model write example requests for one skill, in one call. Returns none if its reply holds no list. */
export async function askForExamples(model: ChatModel, skill: Skill, signal?: AbortSignal): Promise<string[]> {
  const about = JSON.stringify({ name: skill.name, description: shorten(skill.description, MAX_DESCRIPTION_LENGTH) });
  const prompt = `${TASK}\n\nThe skill:\n${about}\n\nReply with a JSON array of strings and nothing else.`;
  const { text } = await model.reply({ messages: [{ role: "user", text: prompt }], signal });
  return tidyExamples(requestsIn(text)).slice(0, MAX_EXAMPLES.model);
}

/** Models often put a code fence or a sentence around the array, and some write a Markdown list instead. */
function requestsIn(reply: string): string[] {
  try {
    const list = JSON.parse(reply.slice(reply.search(/\[\s*"/), reply.lastIndexOf("]") + 1)) as unknown[];
    return list.filter((item) => typeof item === "string");
  } catch {
    return Array.from(reply.matchAll(/^ *(?:[-*]|\d+[.)]) +"?(.+?)"?\r?$/gm), (match) => match[1]!);
  }
}
