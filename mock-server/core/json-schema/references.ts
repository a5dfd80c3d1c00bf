// Finds what the references of a schema point to. Nothing is ever fetched.
import { childrenOf } from "../../../specs/schema-node.ts";
import { isObject, type JsonObject } from "../json.ts";

const NO_ID = "schema://root/";

/** `idFields` are the keywords that give a schema its URL: draft 4 has `id`. */
export function referencesOf(root: JsonObject, idFields: string[]) {
  const bases = new Map<JsonObject, string>();
  const byUrl = new Map<string, JsonObject>([[NO_ID, root]]);

  function index(node: unknown, outer: string): void {
    if (!isObject(node) || bases.has(node)) return;
    const ids = idFields.map((field) => node[field]).filter((id) => typeof id === "string");
    const url = ids[0] === undefined ? outer : absolute(ids[0], outer);
    const [base = outer] = url.split("#");
    const anchors = [node.$anchor, node.$dynamicAnchor].filter(Boolean).map((anchor) => `${base}#${anchor}`);
    for (const name of [url, ...anchors]) if (!byUrl.has(name)) byUrl.set(name, node);
    bases.set(node, base);
    for (const child of childrenOf(node)) index(child, base);
  }
  index(root, NO_ID);

  function find(url: string): unknown {
    const [base = "", fragment = ""] = url.split("#");
    if (!fragment.startsWith("/")) return byUrl.get(url);
    const keys = decodeURIComponent(fragment.replace(/%(?![\da-f]{2})/gi, "%25"))
      .split("/")
      .slice(1);
    const step = (node: unknown, key: string) =>
      Object.getOwnPropertyDescriptor(node ?? {}, key.replaceAll("~1", "/").replaceAll("~0", "~"))?.value;
    const found = keys.reduce(step, byUrl.get(base));
    // It may stand where no schema is expected, as under `components`.
    index(found, base);
    return found;
  }

  /** What `ref` means where `node` stands. `outermost` is for a dynamic reference, which the root may take over. */
  return function resolve(node: JsonObject, ref: string, outermost = false): unknown {
    const own = absolute(ref, bases.get(node) ?? NO_ID);
    // Schemas that were pasted into one another often keep pointers and short names that only fit another part.
    const [name = ""] = ref.split("#");
    const others = [...new Set(bases.values())]
      .filter((base) => base.endsWith(name) || name.endsWith(base.replace(NO_ID, "") || NO_ID))
      .map((base) => absolute(ref.slice(name.length), base));
    for (const url of outermost ? [...others, own] : [own, ...others]) {
      const found = find(url);
      if (found !== undefined) return found;
    }
    throw new Error(`can't resolve the reference ${JSON.stringify(ref)} inside it`);
  };
}

function absolute(ref: string, base: string): string {
  const [name = "", fragment] = ref.split("#");
  const document = name === "" ? base : URL.canParse(name, base) ? new URL(name, base).href : name;
  return fragment ? `${document}#${fragment}` : document;
}
