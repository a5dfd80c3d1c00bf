/** Where a sidecar is now. */
export interface Endpoint {
  /** With no slash at its end. It may have a path, as behind a proxy. */
  base: string;
  /** `undefined` behind a proxy that adds it. */
  token: string | undefined;
  /** The discovery file that named it, if one did. Its `ownerToken` is new on every start. */
  file?: { path: string; ownerToken: string };
}

const NO_PAGE = "http://page.invalid";

/** Takes a discovery file's `url` or `eventsUrl`, or in a page a path such as `/ucl`. */
export function endpointAt(url: string | URL, token?: string): Endpoint {
  // A path stays a path where there is no page, so that a module with a client in it can load on a server too.
  const isPath = /^\/(?!\/)/.test(String(url));
  const page = globalThis.location?.href ?? (isPath ? NO_PAGE : undefined);
  const parsed = URL.canParse(url, page) ? new URL(url, page) : undefined;
  // A desktop shell serves its pages, and the proxy beside them, under a scheme of its own.
  const schemes = ["http:", "https:", globalThis.location?.protocol];
  if (!parsed || !schemes.includes(parsed.protocol)) throw new TypeError("The sidecar's URL must start with http://");
  const path = parsed.pathname.replace(/(\/events)?\/*$/, "");
  const secret = token ?? parsed.searchParams.get("session") ?? undefined;
  // A sidecar has its routes at the root, so a path shows a proxy, which may add the token itself.
  if (!secret && !path && !isPath) throw new TypeError("No token: give `token`, or a URL that has ?session=TOKEN");
  // fetch would refuse it with a message that quotes it.
  if (/[^ -~]/.test(secret ?? "")) throw new TypeError("The token has a character that cannot travel in a header");
  // Not its `origin`, which is "null" under such a scheme.
  const origin = page === NO_PAGE ? "" : `${parsed.protocol}//${parsed.host}`;
  return { base: origin + path, token: secret || undefined };
}
