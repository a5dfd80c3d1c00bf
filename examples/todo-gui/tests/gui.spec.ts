import { expect, test } from "ucl-conformance/playwright";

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

test.describe("with a clock that the test moves", () => {
  test.use({ mockOptions: { clock: "manual" } });

  test("a deployment shows its progress, and can be cancelled", async ({ page, mock }) => {
    await page.goto("/");
    await page.getByRole("button", { name: "Deploy" }).click();
    await expect(page.getByText("Building…")).toBeVisible();
    await mock.advance(1500);
    await expect(page.getByText("Testing…")).toBeVisible();

    await page.getByRole("button", { name: "Cancel" }).click();
    await expect(page.getByRole("button", { name: "Deploy" })).toBeVisible();
    expect(mock.journal({ path: "/tools/deploy", status: 499 })).toHaveLength(1);
  });
});
