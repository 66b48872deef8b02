import { UserError } from "../system/errors";
import type { Environment } from "../system/host";

interface EndpointChoice {
  endpoint?: string;
  model?: string;
  apiKey?: string;
  allowRemote?: boolean;
}

export interface Endpoint {
  /** Without `/chat/completions`. */
  baseUrl: string;
  model: string;
  apiKey: string | undefined;
  /** The proxy to go through, and the hosts that bypass it. Never set for a server on this machine. */
  proxy?: { url: string; except: string };
}

const THIS_MACHINE = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** Fills the choice in from the environment. Undefined if neither names an endpoint. */
export function resolveEndpoint(choice: EndpointChoice, env: Environment): Endpoint | undefined {
  const variable = (name: string): string | undefined =>
    env[`SKILLDECK_LLM_${name}`] || env[`PARASITE_SKILL_LLM_${name}`];
  const [url, model] = [choice.endpoint ?? variable("URL"), choice.model ?? variable("MODEL")];
  if (!url) return undefined;
  const baseUrl = checkEndpoint(url, choice.allowRemote ?? false);
  if (!model) throw new UserError("no-model", "The endpoint has no model. Name one, or set SKILLDECK_LLM_MODEL.");
  return { baseUrl, model, apiKey: (choice.apiKey ?? variable("API_KEY"))?.trim(), ...proxyFor(baseUrl, env) };
}

/** Reads the usual proxy variables, of which the lower-case one comes first. */
function proxyFor(baseUrl: string, env: Environment): Pick<Endpoint, "proxy"> {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const typed = variable("https_proxy") ?? variable("http_proxy") ?? variable("all_proxy");
  if (!typed || THIS_MACHINE.test(new URL(baseUrl).hostname)) return {};
  return { proxy: { url: typed.includes("://") ? typed : `http://${typed}`, except: variable("no_proxy") ?? "" } };
}

/** Requests and skill text leave the machine only over HTTPS, and only when the person said so. */
export function checkEndpoint(typed: string, allowRemote: boolean): string {
  const refuse = (reason: string): UserError => new UserError("refused-endpoint", reason);
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw refuse("The endpoint must be a URL such as http://127.0.0.1:8080/v1.");
  if (url.username || url.password) throw refuse("Leave the key out of the URL, and set SKILLDECK_LLM_API_KEY.");
  if (!THIS_MACHINE.test(url.hostname)) {
    if (url.protocol !== "https:") throw refuse(`${url.host} is not this machine, so it needs HTTPS.`);
    // The editor always allows it, since the user picks the endpoint by its host there, so it never shows this flag.
    if (!allowRemote) throw refuse(`${url.host} is not this machine. Add --allow-remote to send requests there.`);
  }
  return url.origin + url.pathname.replace(/\/+$/, "").replace(/\/chat\/completions$/, "") + url.search;
}
