/** Where a sidecar is now. */
export interface Endpoint {
  /** With no slash at its end. It may have a path, as behind a proxy. */
  base: string;
  token: string;
  /** The discovery file that named it, if one did. Its `ownerToken` is new on every start. */
  file?: { path: string; ownerToken: string };
}

/** Takes a discovery file's `url` or `eventsUrl`, or in a page a path such as `/ucl`. */
export function endpointAt(url: string | URL, token?: string): Endpoint {
  const page = globalThis.location?.href;
  const parsed = URL.canParse(url, page) ? new URL(url, page) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol)) throw new TypeError("The sidecar's URL must start with http://");
  const secret = token ?? parsed.searchParams.get("session");
  if (!secret) throw new TypeError("No token: give `token`, or a URL that has ?session=TOKEN");
  // fetch would refuse it with a message that quotes it.
  if (/[^ -~]/.test(secret)) throw new TypeError("The token has a character that cannot travel in a header");
  return { base: parsed.origin + parsed.pathname.replace(/(\/events)?\/*$/, ""), token: secret };
}
