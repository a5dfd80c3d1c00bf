// The mock with a very large project.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { newTodo } from "../../mock-server/scenario/default-project/todo.ts";
import type { Figure } from "./figure.ts";
import { inTurns } from "./in-turns.ts";
import { TOKEN } from "./mock-load.ts";
import { timeOfNode, timeToFirstAnswer, withMockProcess } from "./mock-process.ts";

const todosOf = (length: number) => Array.from({ length }, (_, id) => newTodo(`${id}`, { subject: `Task ${id}` }, 0));

/** Each has a schema of its own, so that nothing can be shared between them. */
function toolsOf(length: number) {
  const tool = (index: number) => {
    const properties = {
      [`path${index}`]: { type: "string", minLength: 1 },
      limit: { type: "integer", maximum: index },
    };
    return { description: `Tool ${index}`, parameters: { type: "object", properties }, text: "Done" };
  };
  return Object.fromEntries(Array.from({ length }, (_, index) => [`tool-${index}`, tool(index)]));
}

async function withFile<T>(name: string, text: string, use: (path: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "ucl-bench-"));
  try {
    writeFileSync(join(folder, name), text);
    return await use(join(folder, name));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function timeOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Gives `use` a function that renames a todo over HTTP, and reads the whole reply. */
function withTodos<T>(count: number, use: (update: () => Promise<void>) => Promise<T>): Promise<T> {
  let updates = 0;
  async function update(port: number): Promise<void> {
    const body = JSON.stringify({ token: TOKEN, args: { action: "update", id: "7", subject: `Name ${++updates}` } });
    const reply = await fetch(`http://127.0.0.1:${port}/tools/todo`, { method: "POST", body });
    if (!Buffer.from(await reply.arrayBuffer()).includes(`Name ${updates}`)) throw new Error("The update failed");
  }
  const scenario = JSON.stringify({ extends: "default", state: { todos: todosOf(count) } });
  return withFile("todos.json", scenario, (path) => withMockProcess([path], (port) => use(() => update(port))));
}

export async function mockTodoUpdate(): Promise<Figure[]> {
  const list = todosOf(50_000);
  const [ours = 0, tenth = 0, serialised = 0] = await withTodos(50_000, (large) =>
    withTodos(5000, (small) => inTurns(21, [large, small, () => JSON.stringify(list)], timeOf)),
  );
  const common = { what: "Mock, a todo update with 50,000 todos", ours, unit: "ms" };
  return [
    { ...common, baseline: tenth, baselineName: "with 5,000", target: "10 times or less", met: ours <= 10 * tenth },
    {
      ...common,
      baseline: serialised,
      baselineName: "JSON.stringify of the list",
      target: "under 5 times",
      met: ours < 5 * serialised,
    },
  ];
}

export async function mockLargeStart(): Promise<Figure[]> {
  const scenario = { tools: toolsOf(2000), state: { todos: todosOf(50_000) } };
  const forms = [
    { form: "JSON", text: JSON.stringify(scenario), parser: "JSON", rounds: 7 },
    { form: "YAML", text: stringify(scenario, { aliasDuplicateObjects: false }), parser: 'require("yaml")', rounds: 1 },
  ];
  const figures: Figure[] = [];
  for (const { form, text, parser, rounds } of forms) {
    const parse = `${parser}.parse(fs.readFileSync(process.argv[1], "utf8"))`;
    const [ours = 0, baseline = 0] = await withFile(`large.${form.toLowerCase()}`, text, (path) =>
      inTurns(rounds, [() => timeToFirstAnswer(path), () => timeOfNode(parse, path)], (measure) => measure()),
    );
    const what = `Mock, start with 2,000 tools and 50,000 todos in ${form}`;
    const [baselineName, target] = ["Node parsing that file", "3 times or less"];
    figures.push({ what, ours, baseline, unit: "ms", baselineName, target, met: ours <= 3 * baseline });
  }
  return figures;
}
