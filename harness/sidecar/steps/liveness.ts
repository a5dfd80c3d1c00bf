import { Wire, type WireOptions } from "../wire/wire.ts";

/** Whether the sidecar still answers anything. It asks two routes, in case only one is broken. */
export async function answers({ origin, credential, timeoutMs }: WireOptions): Promise<boolean> {
  const wire = new Wire({ origin, credential, timeoutMs });
  const asked = Promise.any(["/health", "/state/goal"].map((path) => wire.get(path)));
  return asked
    .then(
      () => true,
      () => false,
    )
    .finally(() => wire.close());
}
