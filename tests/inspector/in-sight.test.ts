import { describe, it } from "vitest";
import { noBrowser } from "../support/browser.ts";
import { button, callTool, field, goTo, inSight, newestCall, useInspector } from "./support.ts";

describe.skipIf(noBrowser)("the inspector keeps in sight", () => {
  const open = useInspector();

  it.each([1024, 600])("the field that has the focus, the Call button and the result, at %i px", async (width) => {
    const { page } = await open({ view: "tools" });
    await page.setViewportSize({ width, height: 700 });
    await page.getByRole("option", { name: "todo", exact: true }).click();
    await field(page, "action").selectOption("list");
    await callTool(page, "todo");
    await field(page, "action").focus();
    const controls = await page.getByRole("form").locator("input, select, textarea, fieldset button").count();
    for (let passed = 1; passed < controls; passed++) {
      await page.keyboard.press("Tab");
      await inSight(page.locator(":focus"));
    }
    await inSight(button(page, "Call"));
    await inSight(newestCall(page).getByRole("status"));
  });

  it("the error for a bad route, each time that it comes", async () => {
    const { page } = await open({ view: "faults" });
    await page.setViewportSize({ width: 600, height: 700 });
    await field(page, "Route").fill("POST /state");
    for (let tries = 0; tries < 2; tries++) {
      await button(page, "Add").evaluate((add) => add.scrollIntoView({ block: "end" }));
      await button(page, "Add").click();
      await inSight(page.getByRole("alert"));
    }
  });

  it("the Close of a long detail, and the start of the next", async () => {
    const { mock, page } = await open({ scenario: {} });
    await page.setViewportSize({ width: 600, height: 700 });
    for (const name of ["first", "second"]) mock.pushEvent(name, [...Array(100).keys(), "End"]);
    const detail = page.getByRole("region", { name: "Detail" });
    await page.getByRole("option", { name: "first" }).click();
    await detail.getByText("End").scrollIntoViewIfNeeded();
    await inSight(button(page, "Close"));
    await page.getByRole("option", { name: "second" }).click();
    await inSight(detail.getByRole("heading", { name: "second" }));
  });

  it("a sign of each action that may change nothing else on the page", async () => {
    const { page } = await open();
    await page.setViewportSize({ width: 600, height: 700 });
    await page.context().grantPermissions(["clipboard-write"]);
    await button(page, "Push event").click();
    for (const [view, name, sign] of [
      ["Traffic", "Push", "Pushed state.changed"],
      ["Tools", "Refresh", "Read the catalogue again"],
      ["Faults", "Trigger: Drop streams", "Triggered: Drop streams"],
      ["Faults", "Reset", "Started the scenario afresh"],
      ["Faults", "Restart", "Restarted the sidecar"],
      ["Faults", "Copy the sidecar's URL, with its token", "Copied the sidecar's URL"],
    ]) {
      await goTo(page, view);
      await button(page, name).click();
      await page.getByText(sign).waitFor();
    }
    await page.getByText("Copied the sidecar's URL").waitFor({ state: "detached" });
  });
});
