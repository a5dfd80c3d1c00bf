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

test("an answer shows as text while it is written, and then once", async ({ page, mock }) => {
  await mock.use({ conversation: { replies: [{ steps: [{ text: ["<b>Half ", { hold: "half" }, "of it"] }] }] } });
  await page.goto("/");
  await page.getByLabel("Message").fill("Hello");
  await page.getByRole("button", { name: "Send" }).click();
  await mock.reached("half");
  const turns = page.getByRole("log").getByRole("paragraph");
  await expect(turns.last()).toHaveText("<b>Half");
  const count = await turns.count();

  mock.release("half");
  await expect(turns.last()).toHaveText("<b>Half of it");
  await expect(turns).toHaveCount(count);
});

test("the chat leaves out synthetic turns", async ({ page, mock }) => {
  await mock.useScenario("showcase");
  await page.goto("/");
  await expect(page.getByRole("log")).toContainText("Send any message");
  await expect(page.getByRole("log")).not.toContainText("A UI does not show this turn.");
});

test("a todo can be completed, and a refusal shows", async ({ page, mock }) => {
  const refusal = { content: [], details: { error: "Not yours" } };
  await mock.use({ tools: { todo: { cases: [{ when: { id: "1" }, result: refusal }] } } });
  mock.setState({ todos: ["Mine", "Theirs"].map((subject, id) => ({ id: `${id}`, subject, status: "pending" })) });
  await page.goto("/");
  const todo = (hasText: string) => page.getByRole("listitem").filter({ hasText });
  await todo("Mine").getByRole("button", { name: "Complete" }).click();
  await expect(todo("Mine")).toContainText("completed");
  await todo("Theirs").getByRole("button", { name: "Complete" }).click();
  await expect(todo("Theirs").getByRole("alert")).toHaveText("Not yours");
});

test("long text does not scroll a narrow window sideways", async ({ page }) => {
  const long = "w".repeat(300);
  await page.setViewportSize({ width: 240, height: 600 });
  await page.goto("/");
  for (const label of ["New todo", "Message"]) {
    await page.getByLabel(label).fill(long);
    await page.getByLabel(label).press("Enter");
  }
  await expect(page.getByText(long)).toHaveCount(3);
  for (const box of [page.locator("html"), page.getByRole("log")]) {
    expect(await box.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  }
});
