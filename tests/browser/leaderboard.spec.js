// The shared board and short links, each test with a server of its own.

import { expect, test } from "./fixtures.js";
import { adding, enterByApi, shared, toBoard, visit } from "./leaderboard-page.js";

const MARKUP = "<img src=x onerror=alert(1)>";

test("a run is submitted, ranked, published and deleted, and markup stays text", async ({
  lab,
  start,
  friend,
}) => {
  const { url } = await start.cyclelab();
  await visit(lab, url);
  await lab.openKernel("vliw-add", "Pipelined");
  await expect(lab.cycles).toHaveText("515");
  await lab.button("Submit").click();
  const token = await lab.claim(MARKUP);
  await lab.dialog.getByLabel("Title").fill("</td><script>1</script>");
  await lab.button("Send it").click();
  await expect(lab.dialog).toContainText("Accepted at 515 cycles, right on 32 secret inputs");
  await lab.dialog.getByRole("link", { name: "Rank 1 of 1" }).click();
  await expect(shared(lab).locator(".standing.own")).toContainText(
    `${MARKUP} you library: pipelined </td><script>1</script>`,
  );
  await expect(shared(lab).getByRole("img", { name: /^alu .* load >99%/ })).toBeVisible();
  await expect(shared(lab).locator("img, script")).toHaveCount(0);

  const theirs = await friend(lab.page.url());
  await expect(shared(theirs).locator(".standing")).toContainText(MARKUP);
  await expect(shared(theirs).getByRole("button", { name: "Open" })).toHaveCount(0);
  await theirs.page.getByRole("textbox", { name: "Name", exact: true }).fill(MARKUP.toUpperCase());
  await theirs.button("Claim it").click();
  await expect(theirs.alert).toContainText("is taken");
  await lab.button("Publish").click();
  await expect(lab.button("Make private")).toBeVisible();
  await theirs.page.reload();
  await shared(theirs).getByRole("button", { name: "Open" }).click();
  await expect(theirs.cycles).toHaveText("515");

  await toBoard(theirs);
  await theirs.button("I have a token").click();
  await theirs.page.getByRole("textbox", { name: "Token" }).fill(` ${token} `);
  await theirs.button("Use it").click();
  theirs.page.once("dialog", (dialog) => dialog.accept());
  await theirs.button("Delete entry 1").click();
  await expect(shared(theirs)).toContainText("Nobody has entered");
});

test("the queue position shows, and a refusal says why", async ({ lab, start, request }) => {
  const { url } = await start.cyclelab("--workers", "0");
  await enterByApi(request, url, "earlier", adding(1));
  await visit(lab, url);
  await lab.openKernel("vliw-add", "Pipelined");
  // Right on the page's inputs, but past the server's limit.
  await lab.append(
    "\nload const 0, 2000000 ; load const 1, 1\nspin:\nalu - 0, 0, 1 ; flow cond_jump 0, spin",
  );
  await expect(lab.cycles).toHaveText("2,000,517");
  await lab.button("Submit").click();
  await lab.claim("ann");
  await lab.button("Send it").click();
  await expect(lab.dialog).toContainText("Number 2 in the queue");
  await start.cyclelab();
  await expect(lab.dialog).toContainText("Refused: still running after 2,000,000 cycles");
  await lab.button("Close").click();
  await lab.write("idle");
  await expect(lab.status).toContainText("Wrong");
  await expect(lab.button("Submit")).toHaveCount(0);
});

test("a board has pages, plots, milestones and one's own place", async ({ lab, start, request }) => {
  const { url } = await start.cyclelab();
  for (let index = 0; index < 27; index++)
    await enterByApi(request, url, `n${index}`, adding(2700 - 100 * index));
  await visit(lab, url);
  await lab.page.getByRole("combobox", { name: "Task" }).selectOption("vliw-add");
  await expect(lab.cycles).toHaveText("36,869");
  await lab.button("Submit").click();
  await lab.claim("ann");
  await lab.button("Send it").click();
  await expect(lab.dialog).toContainText("Accepted");
  await expect.poll(async () => (await (await request.get(`${url}api/v1/health`)).json()).queued).toBe(0);
  await lab.dialog.getByRole("link").click();
  await expect(shared(lab).locator(".standing")).toHaveCount(26);
  await expect(shared(lab).locator(".standings tbody tr")).toContainText([
    /615/,
    /1,915/,
    /2,015/,
    /28.*ann/,
  ]);
  await expect(lab.page.getByRole("region", { name: "Milestones" }).locator("tbody tr")).toContainText([
    /15,000/,
    /2,000/,
    /530/,
  ]);
  await expect(
    shared(lab)
      .getByRole("img", { name: /record over time/ })
      .locator("circle"),
  ).toHaveCount(27);
  await expect(shared(lab).getByRole("img", { name: /each best score/ })).toContainText("You: 28 of 28");
  await lab.button("Your page").click();
  await expect(shared(lab).locator(".standings tbody tr")).toContainText([/n1/, /n0/, /ann/]);
});

test("Python is built in the page, and a tile entry goes to its chip's board", async ({ lab, start }) => {
  await visit(lab, (await start.cyclelab()).url);
  await lab.button("Python").click();
  await expect(lab.page.getByRole("tab", { name: "Generated bundles" })).toBeVisible();
  await lab.button("Submit").click({ timeout: 90_000 });
  await lab.claim("ann");
  await expect(lab.dialog.getByRole("checkbox")).toHaveCount(0);
  await lab.button("Send it").click();
  await expect(lab.dialog).toContainText(/147,734 cycles.*values only.*with indices/);
  await lab.button("Close").click();

  await lab.openKernel("vector-add", "Streamed");
  await expect(lab.verdict).toContainText("modelled");
  await lab.button("Submit").click({ timeout: 90_000 });
  await lab.dialog.getByRole("checkbox").check();
  await lab.button("Send it").click();
  await expect(lab.dialog).toContainText(/Accepted at [\d.]+ µs, modelled/);
  await lab.dialog.getByRole("link").click();
  await expect(lab.page.getByLabel("Board", { exact: true })).toHaveValue("vector-add.trn1");
  await shared(lab).locator(".standing").getByRole("button", { name: "Open" }).click();
  await expect(lab.editor).toContainText("nki");
  await expect(lab.status).toHaveText("Not run yet");
});

test("a short link opens in another profile, and an unknown one says so", async ({ lab, start, friend }) => {
  const { url } = await start.cyclelab();
  await visit(lab, url);
  await lab.write("idle 77");
  await lab.button("Share").click();
  await expect(lab.dialog).toContainText("authors ask that solutions are not published");
  await expect(lab.dialog.getByRole("textbox")).toHaveCount(0);
  await lab.button("Make a private link").click();
  await lab.button("Upload it for a short link").click();
  const field = lab.dialog.getByRole("textbox", { name: "Link" });
  await expect(field).toHaveValue(/#\/l\/[0-9a-f]{24}$/);
  const theirs = await friend(`${await field.inputValue()}).`);
  await expect(theirs.cycles).toHaveText("77");
  expect(theirs.page.url()).toBe(`${url}#/`);
  await theirs.page.goto(`${url}#/l/abc`);
  await expect(theirs.alert).toContainText("no such link");
});

test("a static site has the local board, and can be pointed at a server", async ({
  lab,
  page,
  start,
  friend,
}) => {
  const [host, server, other] = [await start.staticHost(), await start.cyclelab(), await start.cyclelab()];
  await visit(lab, host.url);
  await lab.append("\nidle 6");
  await expect(lab.cycles).toHaveText("147,740");
  await lab.settled();
  await toBoard(lab);
  await expect(page.getByRole("main")).toContainText("This site has no server");
  await expect(page.locator("tr.yours")).toContainText("147,740");

  await lab.set("Server", "Server address", "lab.example.org");
  await expect(lab.alert).toContainText("not a server's address");
  await lab.set("Server", "Server address", server.url);
  await lab.claim("ann");
  const authorised = [];
  page.on("request", (request) => request.headers().authorization && authorised.push(request.url()));
  await lab.set("Server", "Server address", other.url);
  await expect(lab.button("Claim it")).toBeVisible();
  expect(authorised.filter((url) => url.startsWith(other.url))).toEqual([]);
  await other.stop();
  await page.reload();
  await expect(lab.alert).toContainText("cannot be reached");
  await lab.set("Server", "Server address", server.url);
  await expect(shared(lab)).toContainText("You are ann");

  const theirs = await friend(`${(await start.staticHost(server.url)).url}#/leaderboard`);
  await expect(shared(theirs)).toContainText("Nobody has entered");
});

test("the server's policy stops a script that is slipped into the page", async ({ page }) => {
  await page.goto("./");
  await expect(page.addScriptTag({ content: "window.ran = true" })).rejects.toThrow(
    /Content.Security.Policy/,
  );
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});
