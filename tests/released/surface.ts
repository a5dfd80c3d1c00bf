// Lists all that a build of the package promises, a line for each thing.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import ts from "typescript";

const COMMANDS = ["", " demo", " client", " list", " explain", " reducer", " validate", " mock", " record"];

const manifestOf = (root) => JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const entriesOf = (root) => Object.entries(manifestOf(root).exports).filter(([, path]) => path.endsWith(".js"));

export const importEntry = (root, entry) => import(pathToFileURL(join(root, manifestOf(root).exports[entry])).href);

export const runCli = (root, args, options = {}) =>
  execa(process.execPath, [join(root, manifestOf(root).bin["ucl-conformance"]), ...args], {
    reject: false,
    env: { GITHUB_ACTIONS: undefined, GITHUB_STEP_SUMMARY: undefined },
    ...options,
  });

/** Each exported value and type, with the fields of a type and the strings of a union. */
function exportsOf(root) {
  const entries = entriesOf(root).map(([entry, path]) => [entry, join(root, path.replace(/js$/, "d.ts"))]);
  const options = {
    module: ts.ModuleKind.NodeNext,
    strict: true,
    types: [],
    lib: ["lib.es2023.d.ts"],
    resolveJsonModule: true,
  };
  const program = ts.createProgram(
    entries.map(([, path]) => path),
    options,
  );
  const checker = program.getTypeChecker();
  const membersOf = (type) => {
    if (type.isStringLiteral()) return [`"${type.value}"`];
    if (type.isUnion()) return type.types.flatMap(membersOf);
    const isOurs = ({ declarations = [] }) =>
      declarations.some((node) => node.getSourceFile().fileName.startsWith(join(root, "dist").replaceAll("\\", "/")));
    return type
      .getProperties()
      .filter(isOurs)
      .map(({ name }) => name);
  };
  return entries.flatMap(([entry, path]) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path))).flatMap((exported) => {
      const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const name = `${entry} ${exported.name}`;
      if (!(symbol.flags & ts.SymbolFlags.Type)) return [`declared ${name}`];
      return [
        `type ${name}`,
        ...membersOf(checker.getDeclaredTypeOfSymbol(symbol)).map((one) => `type ${name} ${one}`),
      ];
    }),
  );
}

async function valuesOf(root, entries) {
  const modules = await Promise.all(entries.map((entry) => importEntry(root, entry)));
  return modules.flatMap((module, index) =>
    Object.entries(module).map(([name, value]) => `value ${entries[index]} ${name} ${typeof value}`),
  );
}

async function flagsOf(root, commands) {
  const lines = [];
  for (const command of commands) {
    const { stdout } = await runCli(root, [...command.split(" ").slice(1), "--help"]);
    lines.push(`command ${/^Usage: (.*)/.exec(stdout)[1]}`);
    for (const [, flag, value] of stdout.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)( <)?/gm)) {
      lines.push(`flag ${command} ${flag}${value ? " VALUE" : ""}`);
    }
  }
  return lines;
}

async function fixtureToolsOf(root) {
  const { createFixtures } = await importEntry(root, "./fixtures");
  return createFixtures({ pushEvent() {}, setState() {} }).tools.flatMap(({ name, parameters, guiCallable }) => [
    `fixture ${name} requires [${parameters.required}]${guiCallable ? "" : " and is not callable"}`,
    ...Object.keys(parameters.properties).map((argument) => `fixture ${name} takes ${argument}`),
  ]);
}

const ROUTES = `GET /health, GET /tools, POST /tools/todo, POST /cancel, GET /state, GET /state/todos, GET /events,
  GET /conversation, GET /conversation/events, POST /conversation/messages, GET /api/status, GET /api/journal,
  POST /api/journal/wait, POST /api/journal/clear, POST /api/events, POST /api/state, POST /api/conversation,
  POST /api/approvals/none, POST /api/questions/none, POST /api/scenario, GET /api/faults, POST /api/faults,
  POST /api/faults/change, POST /api/state/swap, GET /api/feed, POST /api/disrupt, POST /api/clock, POST /api/reset, POST /api/restart`.split(
  /,\s+/,
);

/** How each route of the mock and its control API answers a request with nothing in it. */
async function routesOf(root) {
  const mock = await (await importEntry(root, "./mock")).startMock();
  const lines = [];
  try {
    for (const [method, path] of ROUTES.map((route) => route.split(" "))) {
      const { origin, token } = path.startsWith("/api/") ? mock.control : mock;
      const reply = await fetch(`${origin}${path}?session=${token}`, { method, body: method === "POST" ? "{}" : null });
      lines.push(`route ${method} ${path} ${reply.status} ${reply.headers.get("content-type").split(";")[0]}`);
      await reply.body.cancel();
    }
  } finally {
    await mock.close();
  }
  return lines;
}

export async function surfaceOf(root) {
  const { REQUIREMENTS } = await importEntry(root, ".");
  const lines = [
    ...Object.keys(manifestOf(root).exports).map((entry) => `entry ${entry}`),
    ...exportsOf(root),
    ...(await valuesOf(
      root,
      entriesOf(root).map(([entry]) => entry),
    )),
    ...readdirSync(join(root, "specs/schemas")).map((name) => `schema ${name}`),
    ...(await flagsOf(
      root,
      COMMANDS.map((command) => `ucl-conformance${command}`),
    )),
    ...REQUIREMENTS.map(({ id, profile }) => `check ${id} ${profile}`),
    ...(await fixtureToolsOf(root)),
    ...(await routesOf(root)),
  ];
  return [...new Set(lines)].sort();
}

/** Of the exports and their members, a release promises only those whose names its manual has. */
export async function documentedSurfaceOf(root) {
  const pages = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
  const manual = ["../README.md", ...pages].map((page) => readFileSync(join(root, "docs", page), "utf8")).join("\n");
  const words = new Set(manual.match(/\w+/g));
  const namesIn = (line) =>
    /^(?:type|declared) \S+ (.*)|^value \S+ (\S+)/.exec(line)?.slice(1).join("").match(/\w+/g) ?? [];
  return (await surfaceOf(root)).filter((line) => namesIn(line).every((name) => words.has(name)));
}
