// A route fault, and its `route`: a path with or without its method, in which `*` stands for any text.
import type { RouteFault } from "../../../specs/scenario.ts";
import type { Request } from "../../core/exchange.ts";
import { matchesGlob } from "../../scenario/match.ts";

export const isCall = ({ method, path }: Request) => method === "POST" && path.startsWith("/tools/");

export const onlyDelays = ({ delayMs, drop, code, status, message }: RouteFault) =>
  delayMs !== undefined && !drop && (code ?? status ?? message) === undefined;

/** With no stray spaces, and its method in capitals. */
export const tidyRoute = (route: string) =>
  route.trim().replace(/^([a-z]+)\s+/i, (_, method: string) => `${method.toUpperCase()} `);

/** `asked` is a method and a path. */
export function routeFits(route: string, asked: string): boolean {
  const tidy = tidyRoute(route);
  return matchesGlob(tidy, /^[A-Z]|^\* /.test(tidy) ? asked : asked.slice(asked.indexOf(" ") + 1));
}

/** Why no request can fit a route, if none can. `served` are the sidecar's routes, such as `GET /state/:sub`. */
export function routeProblem(route: string, served: string[]): string | undefined {
  const tidy = tidyRoute(route);
  const subject = `The route ${JSON.stringify(route)}`;
  if (!/^(([A-Z]+|\*) )?[/*]\S*$/.test(tidy)) {
    return `${subject} must be a path, with or without its method, as in GET /state or /tools/*`;
  }
  if (/[?#]/.test(tidy)) return `${subject} has a query, but only the path is compared: write ${tidy.split(/[?#]/)[0]}`;
  if (served.some((pattern) => canFit(tidy, pattern))) return undefined;
  return `${subject} fits none of the sidecar's routes, which are ${served.join(", ").replace(/:\w+/g, "*")}`;
}

/** A parameter is the last segment, so the end of the route, with its stars filled, is the one value worth trying. */
function canFit(route: string, pattern: string): boolean {
  const lastSegment = route.slice(route.lastIndexOf("/") + 1).replaceAll("*", "x");
  return routeFits(
    route,
    pattern.replace(/:\w+/, () => lastSegment || "x"),
  );
}
