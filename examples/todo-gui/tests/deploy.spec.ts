import { expect, test } from "ucl-conformance/playwright";

test.beforeEach(async ({ page, mock }) => {
  await mock.use({
    tools: { deploy: { progress: [{ step: "Building" }, { hold: "building" }], progressIntervalMs: 0 } },
  });
  await page.goto("/");
});

test("a double click deploys once, and another cancels once", async ({ page, mock }) => {
  await page.getByRole("button", { name: "Deploy" }).dblclick({ delay: 100 });
  await expect(page.getByText("Building…")).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).dblclick({ delay: 100 });
  await expect(page.getByText("Cancelled")).toBeVisible();
  expect(mock.calls("deploy")).toMatchObject([{ ending: "cancel" }]);
  expect(mock.journal({ path: "/cancel" })).toHaveLength(1);
});

test("every tab shows how the last deploy ended", async ({ page, context, mock }) => {
  await page.getByRole("button", { name: "Deploy" }).click();
  await mock.reached("building");
  mock.release("building");
  const other = await context.newPage();
  await other.goto("/");
  for (const tab of [page, other]) await expect(tab.getByText("Deployed")).toBeVisible();

  await other.getByRole("button", { name: "Deploy" }).click();
  await mock.reached("building");
  await other.getByRole("button", { name: "Cancel" }).click();
  for (const tab of [page, other]) await expect(tab.getByText("Cancelled")).toBeVisible();
});

test("a deploy whose reply is lost goes on, and its end shows", async ({ page, mock }) => {
  await page.getByRole("button", { name: "Deploy" }).click();
  await expect(page.getByText("Building…")).toBeVisible();
  await mock.disrupt("drop-calls");
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(page.getByRole("button", { name: "Deploy" })).toBeDisabled();

  mock.release("building");
  await expect(page.getByText("Deployed")).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();
  expect(mock.calls("deploy")).toHaveLength(1);
});
