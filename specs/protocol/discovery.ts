import { problemsUnder, type SchemaProblem } from "../validator.ts";

/** Where a value lacks the contract's nine fields. */
export const discoveryShapeProblems = (value: unknown) => problemsUnder("discovery-file", value);

/** Where a discovery file's URLs disagree with its port and token. The messages never hold the token. */
export function discoveryUrlProblems(value: unknown): SchemaProblem[] {
  const file: Record<string, unknown> = Object(value);
  const { port, token } = file;
  if (typeof port !== "number" || typeof token !== "string") return [];
  return Object.entries({ url: "/", eventsUrl: "/events" }).flatMap(([field, path]) => {
    const text = file[field];
    if (typeof text !== "string") return [];
    const url = URL.canParse(text) ? new URL(text) : undefined;
    // The protocol spells out only `url`.
    const hosts = field === "url" ? ["127.0.0.1"] : ["127.0.0.1", "localhost"];
    const wrong = [
      url?.protocol !== "http:" || !hosts.includes(url.hostname) ? "scheme or host" : "",
      Number(url?.port || 80) !== port ? "port" : "",
      url?.pathname !== path ? "path" : "",
      url?.searchParams.get("session") !== token ? "token" : "",
    ].find(Boolean);
    const message = `must be http://127.0.0.1:${port}${path}?session=TOKEN, but has another ${wrong}`;
    return wrong ? [{ path: `$.${field}`, segments: [field], message }] : [];
  });
}

/** All that is wrong with the content of a discovery file. */
export function discoveryProblems(value: unknown): SchemaProblem[] {
  return [...discoveryShapeProblems(value), ...discoveryUrlProblems(value)];
}
