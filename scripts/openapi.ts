import {
  CONTROL_ROUTES,
  ERROR_CAUSES,
  errorsOf,
  groupOf,
  PATH_PARAMETERS,
  ROUTE_ERROR_STATUS,
  ROUTE_GROUPS,
  type Route,
  type RouteError,
  SIDECAR_ROUTES,
} from "../specs/routes.ts";
import { resolved, type SchemaNode } from "../specs/schema-node.ts";
import { jsonText, schemaOf } from "./schemas/generate.ts";

interface Api {
  title: string;
  description: string;
  port: string;
  routes: Record<string, Route>;
  /** The type in specs/routes.ts that says what travels on them. */
  shapes: string;
}

const APIS: Record<string, Api> = {
  "specs/openapi.json": {
    title: "UCL sidecar",
    description:
      "The server through which a GUI drives a coding agent. Its port and token are in `.workflow/gui.json`.",
    port: "4100",
    routes: SIDECAR_ROUTES,
    shapes: "SidecarShapes",
  },
  "specs/control-openapi.json": {
    title: "Control API of the UCL mock",
    description: "Steers `ucl-conformance mock`, which prints this port and its token as it starts.",
    port: "4101",
    routes: CONTROL_ROUTES,
    shapes: "ControlShapes",
  },
};

const string = { type: "string" };
const object = (properties: Record<string, SchemaNode>, optional?: string): SchemaNode => ({
  type: "object",
  properties,
  required: Object.keys(properties).filter((name) => name !== optional),
});
const ref = (name: string) => ({ $ref: `#/definitions/${name}` });
const FAILURE = object({ ok: { type: "boolean", const: false }, error: string, code: string }, "code");
const LAST_EVENT_ID = { name: "Last-Event-ID", in: "header", description: "Replays what came after.", schema: string };

function documentOf({ title, description, port, routes, shapes }: Api): object {
  const root = schemaOf("specs/routes.ts", shapes);
  const schemas: Record<string, SchemaNode> = { ...root.definitions, Failure: FAILURE };
  const paths: Record<string, object> = {};

  for (const [route, entry] of Object.entries(routes)) {
    const [method = "", path = ""] = route.split(" ");
    const { query, body, result, events } = root.properties?.[route]?.properties ?? {};
    /** A schema with no name of its own gets one from its route, for the sake of code generators. */
    const named = (role: string, schema: SchemaNode) => {
      if (schema.$ref) return schema;
      const name = entry.name.replace(/^./, (first) => first.toUpperCase()) + role;
      schemas[name] = schema;
      return ref(name);
    };
    const success = events
      ? streamResponse(named("Event", eventSchema(resolved(events, root))))
      : jsonContent(
          "It succeeded.",
          named("Reply", object({ ok: { type: "boolean", const: true }, result: result ?? {} })),
        );
    const parameters = [
      ...pathParameters(path),
      ...(query ? queryParameters(resolved(query, root)) : []),
      ...(events ? [LAST_EVENT_ID] : []),
    ];
    const template = path.replace(/:(\w+)/g, "{$1}");
    const operation = {
      operationId: entry.name,
      summary: route,
      description: entry.summary,
      tags: [groupOf(route)],
      ...(parameters.length > 0 && { parameters }),
      ...(body && {
        requestBody: { required: true, ...jsonContent("It may also hold the `token`.", named("Body", body)) },
      }),
      responses: { 200: success, ...errorResponses(errorsOf(route, entry)) },
    };
    paths[template] = { ...paths[template], [method.toLowerCase()]: operation };
  }

  return {
    openapi: "3.1.0",
    info: { title, description, version: "1", license: { name: "MIT", identifier: "MIT" } },
    servers: [{ url: "http://127.0.0.1:{port}", variables: { port: { default: port } } }],
    security: [{ bearer: [] }, { session: [] }],
    tags: [...new Set(Object.keys(routes).map(groupOf))].map((name) => ({ name, description: ROUTE_GROUPS[name] })),
    paths,
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        session: { type: "apiKey", in: "query", name: "session" },
      },
      schemas: inUse(schemas, paths),
    },
  };
}

function pathParameters(path: string): object[] {
  return (path.match(/(?<=:)\w+/g) ?? []).map((name) => {
    const { description, ...schema } = PATH_PARAMETERS[name] ?? {};
    return { name, in: "path", required: true, description, schema: { ...string, ...schema } };
  });
}

function queryParameters({ properties = {} }: SchemaNode): object[] {
  return Object.entries(properties).map(([name, { description, ...schema }]) => ({
    name,
    in: "query",
    description,
    schema,
  }));
}

function jsonContent(description: string, schema: SchemaNode, examples?: object): object {
  return { description, content: { "application/json": { schema, examples } } };
}

/** OpenAPI 3.1 has no way to describe a stream, so the schema is that of each event. */
function streamResponse(schema: SchemaNode): object {
  const description = "A stream of Server-Sent Events. The schema is that of one event, with its `data` read as JSON.";
  return { description, content: { "text/event-stream": { schema } } };
}

function eventSchema({ properties: dataByName = {} }: SchemaNode): SchemaNode {
  const event = (name: SchemaNode, data: SchemaNode) =>
    object({ id: string, event: { ...string, ...name }, data }, "id");
  const known = Object.entries(dataByName).map(([name, data]) => event({ const: name }, data));
  return { anyOf: [...known, event({ not: { enum: Object.keys(dataByName) } }, {})] };
}

/** A response for each status, with an example for each of its codes. */
function errorResponses(codes: RouteError[]): object {
  const responses = codes.map((first) => {
    const status = ROUTE_ERROR_STATUS[first];
    const alike = codes.filter((code) => ROUTE_ERROR_STATUS[code] === status);
    const description = alike.map((code) => `\`${code}\`: ${ERROR_CAUSES[code]}`).join("\n\n");
    const examples = alike.map((code) => [code, { value: { ok: false, error: ERROR_CAUSES[code], code } }]);
    return [status, jsonContent(description, ref("Failure"), Object.fromEntries(examples))];
  });
  return Object.fromEntries(responses);
}

/** Leaves out the types that were only a step on the way, such as a route's query. */
function inUse(schemas: Record<string, SchemaNode>, paths: object): object {
  const text = JSON.stringify([paths, schemas]);
  return Object.fromEntries(Object.entries(schemas).filter(([name]) => text.includes(`"${ref(name).$ref}"`)));
}

export function openApiFiles(): [path: string, text: string][] {
  return Object.entries(APIS).map(([path, api]) => [
    path,
    jsonText(documentOf(api)).replaceAll("#/definitions/", "#/components/schemas/"),
  ]);
}
