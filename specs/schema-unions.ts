// Code generators need a union as `oneOf`, but a validator then reports a wrong field once for every branch. So the
// schemas are published with `oneOf`, and rewritten here before they are compiled.
import { eachNode, resolved, type SchemaNode } from "./schema-node.ts";

/** A copy that accepts the same values, in which each union that can do so picks its branch with if/then. */
export function withBranchesChosen(schema: object): SchemaNode {
  const text = JSON.stringify(schema);
  const root: SchemaNode = JSON.parse(text);
  // A reference into a union needs its branches to stay where they are.
  if (/"\$ref":"[^"]*\/(one|any)Of\//.test(text)) return root;
  eachNode(root, (node) => {
    for (const keyword of ["oneOf", "anyOf"] as const) {
      const choice = node[keyword] && chooseAmong(node[keyword], root);
      if (!choice) continue;
      delete node[keyword];
      node.allOf = [...(node.allOf ?? []), choice];
    }
  });
  return root;
}

/** The if/then form of a union whose branches differ in type or in constant fields. Any other union has none. */
export function chooseAmong(branches: SchemaNode[], root: SchemaNode): SchemaNode | undefined {
  if (branches.length <= 1) return branches[0];
  const shapeOf = (branch: SchemaNode) => resolved(branch, root);

  /** Sorts the branches by a trait that each has, and leads a value to those that share its own. */
  function byTrait<Trait>(traitOf: (shape: SchemaNode) => Trait, test: (trait: Trait, shapes: SchemaNode[]) => object) {
    const traits = [...new Set(branches.map(shapeOf).map(traitOf))];
    if (traits.length < 2 || traits.some((trait) => trait === undefined || trait instanceof Object)) return;
    const allOf = traits.map((trait) => {
      const group = branches.filter((branch) => traitOf(shapeOf(branch)) === trait);
      // biome-ignore lint/suspicious/noThenProperty: the JSON Schema keyword
      return { if: test(trait, group.map(shapeOf)), then: chooseAmong(group, root) };
    });
    return allOf.every(({ then }) => then) ? { traits, allOf } : undefined;
  }

  if (branches.some((branch) => shapeOf(branch).type !== "object")) {
    const choice = byTrait(
      ({ type }) => type as string,
      (type) => ({ type }),
    );
    const overlap = choice?.traits.includes("integer") && choice.traits.includes("number");
    return choice && !overlap ? { type: choice.traits, allOf: choice.allOf } : undefined;
  }

  const shapes = branches.map(shapeOf);
  for (const tag of Object.keys(shapes[0]?.properties ?? {})) {
    const tagOf = (shape: SchemaNode) => shape.properties?.[tag]?.const;
    const lackable = (group: SchemaNode[]) => group.filter(({ required }) => !required?.includes(tag));
    const required = (group: SchemaNode[]) => (lackable(group).length > 0 ? [] : [tag]);
    // A value without the tag must have one place to go.
    if (new Set(lackable(shapes).map(tagOf)).size > 1) continue;
    const choice = byTrait(tagOf, (value, group) => ({
      type: "object",
      required: required(group),
      properties: { [tag]: { const: value } },
    }));
    if (!choice) continue;
    return {
      type: "object",
      required: required(shapes),
      properties: { [tag]: { enum: choice.traits } },
      allOf: choice.allOf,
    };
  }
}
