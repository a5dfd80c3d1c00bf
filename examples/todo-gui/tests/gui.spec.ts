import { expect, test } from "ucl-conformance/playwright";

test("a crash in mid-call shows, and the page recovers", async ({ page, mock }) => {
  await mock.use({ tools: { deploy: { progress: [], hold: "running" } } });
  await page.goto("/");
  await page.getByRole("button", { name: "Deploy" }).click();
  await mock.reached("running");
  await mock.stop({ crash: true });
  await expect(page.getByRole("status")).toHaveText(/retrying/);

  await mock.start({ keepState: true });
  await expect(page.getByRole("status")).toHaveText("open");
  expect(mock.calls("deploy")).toHaveLength(1);
});

test("an answer shows while it is written", async ({ page, mock }) => {
  await mock.use({ conversation: { replies: [{ steps: [{ text: ["Half of ", { hold: "half" }, "the answer"] }] }] } });
  await page.goto("/");
  await page.getByLabel("Message").fill("Hello");
  await page.getByRole("button", { name: "Send" }).click();
  await expect(page.getByText("Half of", { exact: true })).toBeVisible();
  mock.release("half");
  await expect(page.getByText("Half of the answer")).toBeVisible();
});

test("todos and the chat follow the agent, also after a restart", async ({ page, mock }) => {
  await page.goto("/");
  await page.getByLabel("New todo").fill("Write the docs");
  await page.getByRole("button", { name: "Add" }).click();
  await expect(page.getByText("Write the docs")).toBeVisible();

  await mock.restart();
  mock.setState({ todos: [{ id: "0", subject: "Added after the restart", status: "pending" }] });
  await expect(page.getByRole("listitem")).toHaveText([/Added after the restart/]);

  await page.getByLabel("Message").fill("Hello");
  await page.getByRole("button", { name: "Send" }).click();
  await expect(page.getByText("You said “Hello”. A scenario wrote this answer.")).toBeVisible();
});

test("a deployment shows its progress, and can be cancelled", async ({ page, mock }) => {
  await mock.use({ tools: { deploy: { progress: [{ step: "Building" }, { hold: "building" }] } } });
  await page.goto("/");
  await page.getByRole("button", { name: "Deploy" }).click();
  await expect(page.getByText("Building…")).toBeVisible();

  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("button", { name: "Deploy" })).toBeVisible();
  expect(await mock.waitForCall("deploy")).toMatchObject({ ending: "cancel" });
});
