import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { openOutFile } from "../../mock-server/record/out-file.ts";
import { scratchFolder } from "../support/cli.ts";

async function open(files = {}) {
  const [folder, kept] = [scratchFolder(), []];
  const path = (name) => join(folder, name);
  for (const name in files) writeFileSync(path(name), files[name], { mode: 0o600 });
  const { save } = await openOutFile(path("mine.yaml"), (copy) => kept.push(basename(copy)));
  const contents = () =>
    Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(path(name), "utf8")]));
  return { save, kept, path, contents };
}

test("what someone else wrote is kept, before and during a recording, and never over an earlier copy", async () => {
  const { save, kept, path, contents } = await open({ "mine.yaml": "by hand", "mine.old-1.yaml": "older" });
  await save(["first"]);
  await save(["second"]);
  writeFileSync(path("mine.yaml"), "edited meanwhile");
  await save(["third"]);
  expect(kept).toEqual(["mine.old-2.yaml", "mine.old-3.yaml"]);
  expect(contents()).toEqual({
    "mine.yaml": "third",
    "mine.old-1.yaml": "older",
    "mine.old-2.yaml": "by hand",
    "mine.old-3.yaml": "edited meanwhile",
  });
});

test("an empty file needs no copy", async () => {
  const { save, contents } = await open({ "mine.yaml": "" });
  await save(["new"]);
  expect(contents()).toEqual({ "mine.yaml": "new" });
});

test.skipIf(process.platform === "win32")("a link stays, and a private file and its copy stay private", async () => {
  const { save, path, contents } = await open({ "real.yaml": "secret" });
  symlinkSync("real.yaml", path("mine.yaml"));
  await save(["new"]);
  expect(lstatSync(path("mine.yaml")).isSymbolicLink()).toBe(true);
  expect(contents()).toEqual({ "mine.yaml": "new", "real.yaml": "new", "mine.old-1.yaml": "secret" });
  for (const name of ["real.yaml", "mine.old-1.yaml"]) expect(statSync(path(name)).mode & 0o777).toBe(0o600);
});

test("a save that fails half way leaves the folder as it was", async () => {
  const { save, kept, contents } = await open({ "mine.yaml": "by hand" });
  function* failing() {
    yield "x".repeat(100_000);
    throw new Error("no space left");
  }
  await expect(save(failing())).rejects.toThrow(/mine\.yaml cannot be written: no space left/);
  expect(contents()).toEqual({ "mine.yaml": "by hand" });
  expect(kept).toEqual([]);
});
