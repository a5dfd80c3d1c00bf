import { expect, test } from "ucl-conformance/playwright";

for (const { label, name, path } of [
  { label: "New todo", name: "Add", path: "/tools/todo" },
  { label: "Message", name: "Send", path: "/conversation/messages" },
]) {
  test(`${name} sends once for a double click and a second Enter`, async ({ page, mock }) => {
    // A hold cannot stop a message on its way, so Playwright does.
    let answer = () => {};
    const answered = new Promise<void>((resolve) => (answer = resolve));
    await page.route(`**/ucl${path}`, (route) => answered.then(() => route.fallback()));
    await page.goto("/");
    await page.getByLabel(label).fill("Only once");
    await page.getByRole("button", { name }).dblclick();
    await page.getByLabel(label).press("Enter");
    await page.keyboard.press("End");
    await page.keyboard.type("Typed meanwhile");
    answer();
    await expect(page.getByLabel(label)).toHaveValue("Typed meanwhile");
    expect(mock.journal({ method: "POST", path })).toHaveLength(1);
  });

  test(`${name} sends no blank text`, async ({ page, mock }) => {
    await page.goto("/");
    for (const text of ["   ", "Not blank"]) {
      await page.getByLabel(label).fill(text);
      await page.getByLabel(label).press("Enter");
    }
    await expect(page.getByText("Not blank").first()).toBeVisible();
    expect(mock.journal({ method: "POST", path })).toHaveLength(1);
  });

  test(`${name} keeps the text when the connection drops, for another try`, async ({ page, mock }) => {
    mock.setFaults({ errors: [{ route: path, drop: true, times: 1 }] });
    await page.goto("/");
    await page.getByLabel(label).fill("Try again");
    await page.getByRole("button", { name }).dblclick({ delay: 100 });
    await expect(page.getByRole("alert")).toBeVisible();
    await expect(page.getByLabel(label)).toHaveValue("Try again");

    await page.getByRole("button", { name }).click();
    await expect(page.getByText("Try again").first()).toBeVisible();
    await expect(page.getByLabel(label)).toBeEmpty();
    await expect(page.getByRole("alert")).toBeHidden();
  });
}
