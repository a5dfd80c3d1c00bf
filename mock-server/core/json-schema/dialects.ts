// Tools come with schemas of any draft from 4 to 2020-12, and often do not say which. Here each becomes one of 2020-12
// with only the keywords that validate, and with every reference pointing into one flat list of definitions.
import { isObject, type JsonObject } from "../json.ts";
import { patternOf } from "./patterns.ts";
import { referencesOf } from "./references.ts";

const TYPES = ["null", "boolean", "object", "array", "number", "integer", "string"];

/** The keywords that validate, by what each holds. */
const HOLDINGS = {
  number: /^((min|max)(imum|Length|Items|Contains|Properties)|exclusiveM(in|ax)imum|multipleOf)$/,
  string: /^pattern$/,
  boolean: /^uniqueItems$/,
  array: /^(enum|required)$/,
  anything: /^(const|type|dependentRequired)$/,
  schema: /^(not|if|then|else|items|contains|propertyNames|additionalProperties|unevaluated(Items|Properties))$/,
  schemas: /^((all|any|one)Of|prefixItems)$/,
  schemasByName: /^(properties|patternProperties|dependentSchemas|dependencies)$/,
};

/** The keywords that a draft does not know yet, and so ignores. */
const UNKNOWN_TO_7 = /^(prefixItems|unevaluated\w+|dependent\w+|m(in|ax)Contains|\$(dynamic|recursive)Ref)$/;
const UNKNOWN_TO_2019 = /^(prefixItems|\$dynamicRef)$/;

/** It throws if the schema cannot be used, and says why. */
export function asDraft2020(root: JsonObject): JsonObject {
  const draft = String(root.$schema);
  const isOld = /draft-0\d/.test(draft);
  const unknown = isOld ? UNKNOWN_TO_7 : draft.includes("2019-09") ? UNKNOWN_TO_2019 : undefined;
  const resolve = referencesOf(root, /draft-0[67]|20\d\d-/.test(draft) ? ["$id"] : ["$id", "id"]);
  const targets = new Map<unknown, string>();

  function referenceTo(target: unknown): JsonObject {
    if (!targets.has(target)) targets.set(target, String(targets.size));
    return { $ref: `#/definitions/${targets.get(target)}` };
  }

  function convert(node: unknown): unknown {
    if (typeof node === "boolean") return node;
    // Some generators write null for a schema that is absent.
    if (!isObject(node)) return true;
    const known = Object.fromEntries(
      Object.entries(node).filter(([key, value]) => value !== undefined && !unknown?.test(key)),
    );
    const references = ["$ref", "$dynamicRef", "$recursiveRef"].flatMap((keyword) => {
      const ref = known[keyword];
      const outermost = keyword === "$dynamicRef" || (keyword === "$recursiveRef" && root.$recursiveAnchor === true);
      return typeof ref === "string" ? [referenceTo(resolve(node, ref, outermost))] : [];
    });
    // Up to draft 7, whatever stands beside a reference is ignored.
    if (isOld && references[0]) return references[0];
    if (Array.isArray(node.enum) && node.enum.length === 0) return false;

    const schema: JsonObject = { ...references.shift() };
    for (const [keyword, value] of Object.entries(inNewSpelling(known))) {
      const kept = value === undefined ? undefined : convertValue(keyword, value);
      if (kept !== undefined) schema[keyword] = kept;
    }
    return references.length > 0 ? { ...schema, allOf: [schema.allOf ?? [], references].flat() } : schema;
  }

  function convertValue(keyword: string, value: unknown): unknown {
    const holding = Object.entries(HOLDINGS).find(([, keywords]) => keywords.test(keyword))?.[0];
    const refuse = (expected: string): never => {
      throw new Error(`${keyword} must be ${expected}`);
    };
    switch (holding) {
      case undefined:
        return undefined;
      case "schema":
        return isObject(value) || typeof value === "boolean" ? convert(value) : refuse("a schema");
      case "schemas":
        return Array.isArray(value) ? value.map(convert) : refuse("a list of schemas");
      case "schemasByName": {
        const entries = isObject(value) ? Object.entries(value) : refuse("an object");
        if (keyword === "patternProperties") for (const [pattern] of entries) patternOf(pattern);
        // Under `dependencies`, a list holds the names of other fields.
        const isNames = (entry: unknown) => keyword === "dependencies" && Array.isArray(entry);
        return Object.fromEntries(entries.map(([name, entry]) => [name, isNames(entry) ? entry : convert(entry)]));
      }
    }
    if (holding !== "anything" && holding !== (Array.isArray(value) ? "array" : typeof value))
      refuse(`of type ${holding}`);
    if (keyword === "type" && ![value].flat().every((type) => TYPES.includes(type as string)))
      refuse(`one of ${TYPES.join(", ")}, not ${JSON.stringify(value)}`);
    if (keyword === "pattern") patternOf(value as string);
    return value;
  }

  const top = convert(root);
  const definitions: JsonObject = {};
  // Converting one may add more, which the loop then reaches.
  for (const [target, name] of targets) definitions[name] = convert(target);
  return { allOf: [top], definitions };
}

/** Rewrites what older drafts and OpenAPI 3.0 say in other words. */
function inNewSpelling(schema: JsonObject): JsonObject {
  const next = { ...schema };
  if (Array.isArray(schema.items)) Object.assign(next, { prefixItems: schema.items, items: schema.additionalItems });
  if (schema.nullable === true && schema.type) next.type = [...new Set([schema.type, "null"].flat())];
  for (const [exclusive, bound] of Object.entries({ exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" })) {
    if (typeof schema[exclusive] === "boolean") next[exclusive] = schema[exclusive] ? schema[bound] : undefined;
  }
  return next;
}
