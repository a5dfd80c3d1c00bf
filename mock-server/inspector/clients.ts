import { createClient } from "../../client/index.ts";
import { type ControlRoutes, SIDECAR_PREFIX } from "../../specs/control.ts";

export const pageQuery = new URLSearchParams(location.search);

export function clientAt(url: string, query = pageQuery) {
  // Encoded, so that a mistyped token is refused by the mock like any other wrong one.
  const token = query.get("session")?.replace(/[^ -~]/gu, encodeURIComponent);
  return createClient({ url, token: token || "none", backoff: { maxMs: 2000 } });
}

/** The sidecar, as any GUI sees it. */
export const sidecar = clientAt(SIDECAR_PREFIX);

/** The mock's control API, which speaks the same envelopes. */
export const control = clientAt("/");

type Command = {
  [Route in keyof ControlRoutes]: Route extends `POST ${infer Path}` ? Path : never;
}[keyof ControlRoutes];
type BodyOf<Path extends Command> = ControlRoutes[`POST ${Path}`] extends { body: infer Body } ? Body : object;
type ResultOf<Path extends Command> = ControlRoutes[`POST ${Path}`]["result"];

export function command<Path extends Command>(path: Path, body: BodyOf<Path> & object, id = "") {
  return control.post<ResultOf<Path>>(path.replace(":id", encodeURIComponent(id)), body);
}
