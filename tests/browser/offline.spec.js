// On a plain static host, under a sub-path. "Offline" is that host being gone.

import { expect, test } from "./fixtures.js";
import { LabPage } from "./lab-page.js";
import { Page } from "./page.js";

test.use({ serviceWorkers: "allow" });

/** Waits until the service worker has taken over, with files whose addresses end in each of `names`. */
async function kept(page, ...names) {
  const missing = () =>
    page.evaluate(async (names) => {
      const lists = await Promise.all(
        (await caches.keys()).map(async (name) => (await caches.open(name)).keys()),
      );
      const { active, installing, waiting } = await navigator.serviceWorker.ready;
      const lacks = names.filter((name) => !lists.flat().some(({ url }) => url.endsWith(name)));
      return active.state === "activated" && !installing && !waiting ? lacks : ["a worker"];
    }, names);
  await expect.poll(missing, { timeout: 60_000 }).toEqual([]);
}

test("after one visit the app opens with no network, and so do Python and the lab once used", async ({
  page,
  start,
}) => {
  const [host, lab, models] = [await start.staticHost(), new Page(page), new LabPage(page)];
  await page.goto(host.url);
  await lab.settled();
  await lab.button("Python").click();
  await expect(page.locator(".file-tabs")).toBeVisible();
  await models.visit();
  await kept(page, "vliw-worker_bg.wasm", "pyodide.asm.wasm", "engine_bg.wasm");
  host.stop();

  await page.goto("about:blank");
  await page.goto(host.url);
  await expect(lab.cycles).toHaveText("147,734", { timeout: 60_000 });
  await lab.button("Bundle text").click();
  await lab.write("idle 3");
  await expect(lab.status).toContainText("Wrong");
  await lab.settled();
  await page.getByRole("link", { name: "Reference" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("The VLIW machine");
  await models.open("digits-transformer");
});

test("an update leaves an open tab on its own files, and a reload takes all the new ones and the draft", async ({
  page,
  context,
  start,
}) => {
  const [host, lab, asked] = [await start.staticHost(), new Page(page), []];
  await page.goto(host.url);
  await lab.append("\nidle 6");
  await expect(lab.cycles).toHaveText("147,740");
  await kept(page, "pages_bg.wasm");
  const [old, next] = await host.update();
  const other = await context.newPage();
  await other.goto(host.url);
  await kept(other, `${next}/pages_bg.wasm`, `${next}/app_bg.wasm`);
  await other.close();

  const versions = () => [...new Set(asked.splice(0).flatMap((url) => url.match(/v[0-9a-f]{12}/) ?? []))];
  page.on("request", (request) => asked.push(request.url()));
  await page.getByRole("link", { name: "Tasks" }).click();
  await expect(page.locator(".card").first()).toBeVisible();
  expect(versions()).toEqual([old]);
  host.stop();
  await page.reload();
  await page.getByRole("link", { name: "Workbench" }).click();
  await expect(lab.cycles).toHaveText("147,740");
  expect(versions()).toEqual([next]);
});
