// Who may talk to the sidecar.
import { UserError } from "../../specs/user-error.ts";
import type { Bodies } from "./bodies.ts";
import { queryOf, type Request } from "./exchange.ts";
import { isRefusal, Refusal } from "./refusal.ts";

const LOOPBACK_HOST = /^(?:(?:[\w-]+\.)*localhost\.?|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?$/i;

export const isLoopback = (host: string) => LOOPBACK_HOST.test(host);
export const unauthorized = () => new Refusal("unauthorized", "The token is missing or wrong");

/** An empty token would let in a request that has none, and a header cannot carry every character. */
export function checkToken(token: unknown): void {
  if (typeof token !== "string" || !/^[\x21-\x7e]+$/.test(token)) {
    throw new UserError("the token must be printable ASCII, with no spaces");
  }
}

export type Access = ReturnType<typeof createAccess>;

export function createAccess(token: string, bodies: Bodies) {
  const access = {
    /** The guard against DNS rebinding. HTTP/1.0 has no Host, and no browser leaves it out. */
    checkHost({ headers: { host } }: Pick<Request, "headers">): void {
      if (host !== undefined && !isLoopback(`${host}`)) {
        throw new Refusal("unauthorized", "The Host is not a loopback host");
      }
    },
    /** The token that a request offers: in its header, else in its query, else in its body. */
    credential(request: Request): string | undefined {
      const bearer = /^bearer +(.+)$/i.exec(`${request.headers.authorization}`)?.[1];
      if (bearer) return bearer;
      const [query, inBody] = [queryOf(request), request.body?.token];
      return (query.get("session") ?? query.get("token")) || (typeof inBody === "string" ? inBody : undefined);
    },
    /** It takes as long wherever the first difference is. */
    tokenMatches(given = ""): boolean {
      let difference = given.length ^ token.length;
      for (let at = 0; at < token.length; at++) difference |= given.charCodeAt(at) ^ token.charCodeAt(at);
      return difference === 0;
    },
    authenticate: (request: Request): boolean => access.tokenMatches(access.credential(request)),
    /** Authenticates a request and reads the body of a POST, in that order where it can. */
    accept(request: Request): void | Promise<void> {
      if (request.method === "POST") return acceptPost(request);
      if (!access.authenticate(request)) throw unauthorized();
    },
  };

  async function acceptPost(request: Request): Promise<void> {
    const trusted = access.authenticate(request);
    if (!trusted && access.credential(request) !== undefined) throw unauthorized();
    request.body ??= await bodies.read(request).catch((error: unknown) => {
      throw !trusted && isRefusal(error, "invalid_body") ? unauthorized() : error;
    });
    if (!trusted && !access.authenticate(request)) throw unauthorized();
  }
  return access;
}
