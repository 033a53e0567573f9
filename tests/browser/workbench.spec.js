import { expect, test } from "./fixtures.js";

test("it opens on the scored starter, and an edit changes the number and the trace", async ({ lab }) => {
  await expect(lab.cycles).toHaveText("147,734");
  await expect(lab.verdict).toContainText("18,532");
  await lab.replace("flow pause", "");
  await expect(lab.cycles).toHaveText("147,732");
  await expect(lab.verdict.locator(".headline")).toContainText("−2");
  await lab.openPanel("Summary");
  await expect(lab.panel).toContainText("147,732 operations");
  await lab.editor.press("Control+z");
  await expect(lab.cycles).toHaveText("147,734");
});

test("fast typing loses no key", async ({ lab }) => {
  const comment = "# the quick brown fox jumps over the lazy dog 0123456789";
  await lab.editor.press("Control+End");
  await lab.page.keyboard.type(comment, { delay: 8 });
  await lab.settled();
  expect(
    (await lab.download(() => lab.fileMenu("Download this file"))).text.endsWith(`flow pause\n${comment}`),
  ).toBe(true);
});

test("several errors are underlined and listed, each with its hint", async ({ lab }) => {
  await lab.write("scratch a\nload const a, 1 ; load const a, 2 ; load const a, 3\nalu + a, a, b");
  await expect(lab.status).toContainText("Does not build");
  await expect(lab.page.locator(".cm-lintRange-error")).toHaveText(["load const a, 3", "b"]);
  await expect(lab.verdict).toContainText("3 load slots; the machine has 2");
  await expect(lab.verdict).toContainText("Move the extra slots to another line");
});

test("the editor completes, explains and shows slot use", async ({ lab }) => {
  await lab.write("scratch v[8]\nalu + v, v, v ; alu + 9, 9, 9 ; flow pause\n");
  await expect(lab.page.locator(".slot-gutter span").first()).toHaveAttribute(
    "title",
    /alu 2 of 12, valu 0 of 6.*flow 1 of 1/,
  );
  // Completion loads when an editor is first used.
  await expect(lab.editor).toHaveAttribute("aria-autocomplete", "list");
  await lab.page.keyboard.type("valu mul");
  await lab.page.getByRole("option", { name: /multiply_add/ }).click();
  await lab.editor.getByText("multiply_add").hover();
  await expect(lab.page.locator(".help-box")).toContainText("valu multiply_add dest, a, b, c");
  await expect(lab.editor.getByText("multiply_add")).toHaveClass(/engine-1/);
});

test("a wrong result has no score, and leads to its cause and the last correct run", async ({ lab }) => {
  await lab.replace("alu ^ val, val, node", "alu + val, val, node");
  await expect(lab.status).toContainText("Wrong result");
  await expect(lab.verdict).toContainText(/values\[0\] is \d+, not \d+/);
  await expect(lab.verdict).toContainText("Not a score");
  await expect(lab.verdict).toContainText(/first goes wrong on the way to mixed_val of round 0/);
  await lab.verdict
    .getByRole("button", { name: /^kernel\.vliw:\d+/ })
    .first()
    .click();
  await expect(lab.page.locator(".line-suspect", { hasText: "alu + val, val, node" })).toHaveCount(1);
  await lab.button("What changed since the last correct run?").click();
  await expect(lab.page.locator(".diff .added")).toHaveText(/alu \+ val, val, node/);
  await lab.button("Go back to it").click();
  await expect(lab.status).toContainText("Correct");
});

test("an endless loop ends at the cycle limit, or at Stop", async ({ lab }) => {
  await lab.set("Checking", "cycle limit", "1000");
  await lab.write("top: flow jump top");
  await expect(lab.verdict).toContainText("Still running after 1,000 cycles");
  await lab.set("Checking", "cycle limit", "900000000000");
  await expect(lab.verdict).toContainText("Running");
  await lab.button("Stop").click();
  await expect(lab.status).toContainText("Stopped");

  // The loop is run again while the new worker still loads, and must not get ahead of the edit.
  const held = [];
  await lab.page.context().route("**/app_bg.wasm", (request) => held.push(request));
  await lab.button("Run").click();
  await expect.poll(() => held.length).toBeGreaterThan(0);
  await lab.write("idle 7");
  await lab.page.context().route("**/app_bg.wasm", (request) => request.continue());
  await Promise.all(held.map((request) => request.continue()));
  await expect(lab.cycles).toHaveText("7");
});

test("a smaller task or another machine is marked unscored", async ({ lab }) => {
  await lab.set("Size", "rounds", "1");
  await lab.set("Machine", "cores", "2");
  await expect(lab.verdict).toContainText("Not a score: rounds 1, cores 2");
  await lab.set("Size", "height", "99");
  await expect(lab.verdict).toContainText("from 0 to 16");
  await lab.button("Back to the scored task").click();
  await expect(lab.verdict).toContainText("Fewer cycles is better");
});

test("JSON and Python literals open, convert and download", async ({ lab }) => {
  await lab.openFiles({ "OUT.TXT": "\uFEFF[{'load': [('const', 0, 5)],},\r\n {'alu': []}, ]" });
  await expect(lab.cycles).toHaveText("2");
  await lab.fileMenu("Convert to bundle text");
  await expect(lab.editor).toHaveText("load const 0, 5idle");
  const { name, text } = await lab.download(() => lab.fileMenu("Download as JSON"));
  expect([name, JSON.parse(text).instrs]).toEqual(["OUT.json", [{ load: [["const", 0, 5]] }, { alu: [] }]]);
});

test("a dropped file opens, and one past the limit is refused unread", async ({ lab }) => {
  const drop = (name, size) =>
    lab.editor.evaluate(
      (editor, [name, size]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["idle 3", new Uint8Array(size).fill(32)], name));
        editor.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      [name, size],
    );
  await drop("<img src=x>.vliw", 0);
  await expect(lab.cycles).toHaveText("3");
  await expect(lab.page.getByLabel("Draft name")).toHaveValue("<img src=x>.vliw");
  await drop("big.vliw", 128 << 20);
  await expect(lab.alert).toContainText("big.vliw is 129 MB; the limit for a program is 128 MB");
  await expect(lab.editor).toHaveText("idle 3");
});

test("the leaderboard has the library, the milestones and only correct runs of one's own", async ({
  lab,
  page,
}) => {
  await lab.replace("flow pause", "");
  await expect(lab.cycles).toHaveText("147,732");
  await lab.write("idle 5");
  await expect(lab.cycles).toHaveText("5");
  await page.getByRole("link", { name: "Leaderboard" }).click();
  await expect(page.locator("tr.library")).toContainText(["147,734"]);
  await expect(page.locator("tr.published")).toHaveCount(7);
  await expect(page.locator("tr.yours")).toHaveText([/^147,732/]);
  await page.getByLabel("Ranked task").selectOption("trie-walk");
  await page.locator("tr.library", { hasText: "interleaved" }).getByRole("button").click();
  await expect(lab.cycles).toHaveText("2,587");
});

test("the reference describes the machine and the task", async ({ lab, page }) => {
  await page.getByRole("link", { name: "Reference" }).click();
  await expect(page.getByRole("row", { name: /load_offset dest, addr, offset/ })).toBeVisible();
  await page.getByRole("link", { name: "VLIW tasks" }).click();
  await expect(page.getByRole("article")).toContainText("0x7ED55D16");
  await expect(lab.editor).toBeHidden();
});

test("on a phone the panes are tabs, and nothing overflows", async ({ lab, page }) => {
  await page.setViewportSize({ width: 390, height: 760 });
  for (const [tab, shown] of [
    ["147,734", lab.cycles],
    ["Profile", lab.timeline],
    ["Code", lab.editor],
  ]) {
    await expect(shown).toBeHidden();
    await page.locator(".pane-tabs").getByRole("tab", { name: tab }).click();
    await expect(shown).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  }
});

test("a paste too large for the editor is refused, and the draft stays", async ({ lab }) => {
  await lab.write("idle 3");
  await lab.editor.evaluate((editor) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "idle\n".repeat(1 << 20));
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await expect(lab.alert).toContainText("The editor holds up to 4 MB");
  await expect(lab.editor).toHaveText("idle 3");
});

test("each vector operation in Wasm's SIMD agrees with the scalar one", async ({ lab }) => {
  await lab.write(`scratch a[8], b[8], c[8], r[8], word, same, agreed
const VALUES = [0, 1, 31, 32, 7, 0x80000000, 0xFFFFFFFF, 0x9E3779B1]
macro compare(i) {
  alu == same, word, r[i]
  alu + agreed, agreed, same
}
for turn in 0..16 {
  for i in 0..8 {
    load const a[i], VALUES[i] ; load const b[i], VALUES[turn < 8 ? (i + turn) % 8 : turn - 8]
    load const c[i], 5 + i
  }
  for op in ["+", "-", "*", "^", "&", "|", "<", "==", "<<", ">>"] {
    valu op r, a, b
    for i in 0..8 {
      alu op word, a[i], b[i]
      compare(i)
    }
  }
  valu multiply_add r, a, b, c
  for i in 0..8 {
    alu * word, a[i], b[i]
    alu + word, word, c[i]
    compare(i)
  }
  flow vselect r, a, b, c
  for i in 0..8 {
    flow select word, a[i], b[i], c[i]
    compare(i)
  }
}
flow trace_write agreed`);
  await expect(lab.verdict).toContainText(new RegExp(`Trace buffer\\s*${16 * 12 * 8}`));
});
