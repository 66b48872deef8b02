import Ajv, { type ErrorObject, type Options, type ValidateFunction } from "ajv";
import Ajv2020 from "ajv/dist/2020";
import { RE2JS } from "re2js";
import { messageOf, UserError } from "../system/errors";
import { isMap } from "../system/json";
import { shorten } from "../system/text";

/** A schema with one of these says for itself which other keys it takes. */
const OPEN_ENDED = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "if", "$ref"];

// A skill's own pattern meets a model's text, and a backtracking engine could take minutes over the pair.
function linearRegExp(pattern: string): { test(text: string): boolean; toString(): string } {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
  return { test: (text) => compiled.matcher(text).find(), toString: () => pattern };
}

const OPTIONS: Options = {
  strict: false,
  allErrors: true,
  ownProperties: true,
  validateFormats: false,
  logger: false,
  code: { regExp: Object.assign(linearRegExp, { code: "linearRegExp" }) },
};

const validators = new Map<string, ValidateFunction>();

/** One phrase for each way in which `values` break the schema, each naming its field. */
export function faultsIn(values: Record<string, unknown>, schema: Record<string, unknown>): string[] {
  const validate = compileSchema(schema);
  const known = [...Object.keys(isMap(schema.properties) ? schema.properties : {}), ...[schema.required ?? []].flat()];
  const unknown = OPEN_ENDED.some((key) => key in schema)
    ? []
    : Object.keys(values).filter((key) => !known.includes(key));
  return [
    ...(validate(values) ? [] : validate.errors!.map(describeFault)),
    ...unknown.map((key) => `"${shorten(key, 100)}" is unknown (it takes ${[...new Set(known)].join(", ") || "none"})`),
  ];
}

/** Throws if the schema itself is wrong. */
export function compileSchema(schema: Record<string, unknown>): ValidateFunction {
  // `$async` would turn each answer into a promise, which counts as a yes.
  const { $schema, $async: _async, ...rest } = schema;
  const key = JSON.stringify(schema);
  try {
    if (rest.type !== undefined && rest.type !== "object") throw new Error('its type must be "object"');
    const Dialect = /2019|2020/.test(String($schema)) ? Ajv2020 : Ajv;
    const validate = validators.get(key) ?? new Dialect(OPTIONS).compile(JSON.parse(JSON.stringify(rest)) as object);
    validators.set(key, validate);
    return validate;
  } catch (error) {
    throw new UserError("bad-schema", `The tool's argsSchema cannot be used: ${shorten(messageOf(error), 300)}.`, 3);
  }
}

function describeFault({ instancePath, keyword, params, message }: ErrorObject): string {
  const path = instancePath.split("/").slice(1);
  const field = (...more: string[]): string => `"${shorten([...path, ...more].join("."), 100)}"`;
  if (keyword === "required") return `${field(params.missingProperty as string)} is required`;
  if (keyword === "additionalProperties") return `${field(params.additionalProperty as string)} is unknown`;
  if (keyword === "enum") return `${field()} must be one of ${JSON.stringify(params.allowedValues)}`;
  return `${path.length > 0 ? field() : "they"} ${message}`;
}
