import { createRequire } from "node:module";
import { join } from "node:path";

const require = createRequire(import.meta.url);

/** A path from the package's root, which is the same whether this runs from source or from dist. */
export function packageFile(path: string): string {
  return join(require.resolve("ucl-conformance/package.json"), "..", path);
}
