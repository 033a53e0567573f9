import { expect, test } from "./fixtures.js";

const SAMPLE = `scratch p, x, y
region "start" { load const p, 2 }
load load x, p
alu + y, x, x
flow pause
store store p, y`;

async function openSample(lab) {
  await lab.write(SAMPLE);
  await expect(lab.cycles).toHaveText("5");
  await lab.settled();
}

const picture = (lab) => lab.timeline.evaluate((canvas) => canvas.toDataURL());

async function expectRedrawn(lab, change) {
  const before = await picture(lab);
  await change();
  await expect.poll(() => picture(lab)).not.toBe(before);
}

test("an operation shows its line, values, producers and consumers", async ({ lab, page }) => {
  await openSample(lab);
  await page.mouse.click(...(await lab.pointAt("alu 0", 0.5)));
  await expect(page.locator(".line-selected")).toHaveText("alu + y, x, x");
  await expect(lab.panel).toContainText(
    /readsx256.*writesy512.*Needs the result ofload load x, p.*used by 1 operationstore store p, y/,
  );
  await lab.panel.getByRole("button", { name: "store store p, y" }).last().click();
  await expect(page.locator(".line-selected")).toHaveText("store store p, y");
  await expect(page.locator(".cost-gutter span:visible")).toHaveText(["1", "1", "1", "1", "1"]);
});

test("an empty slot says what it waits for", async ({ lab, page }) => {
  await openSample(lab);
  await page.mouse.click(...(await lab.pointAt("alu 0", 0.3)));
  await expect(lab.panel).toContainText("It waits for x, which comes from load load x, p in cycle 1");
  await page.keyboard.press("ArrowRight");
  await expect(lab.panel.getByRole("heading").first()).toHaveText("alu + y, x, x");
});

test("wheel, keys, drag, pinch and the minimap move the view", async ({ lab, page }) => {
  const [x, y] = await lab.pointAt("alu 0", 0.5);
  const view = async () => {
    const [middle, right] = [await lab.cycleAt(x, y), await lab.cycleAt(x + 200, y)];
    await page.mouse.move(x, y);
    return { middle, span: right - middle };
  };
  const whole = await view();
  await page.mouse.wheel(0, -250);
  await expect.poll(async () => (await view()).span).toBeLessThan(whole.span / 2);
  const zoomed = await view();
  expect(Math.abs(zoomed.middle - whole.middle)).toBeLessThan(300);
  await page.keyboard.press("w");
  await page.keyboard.press("d");
  const keyed = await view();
  expect([keyed.span < zoomed.span, keyed.middle > zoomed.middle]).toEqual([true, true]);

  await page.mouse.down();
  await page.mouse.move(x + 200, y, { steps: 3 });
  await page.mouse.up();
  expect(Math.abs((await view()).middle - (keyed.middle - keyed.span))).toBeLessThan(100);

  const touch = await page.context().newCDPSession(page);
  const fingers = (type, apart) =>
    touch.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: apart
        ? [
            { x: x - apart, y },
            { x: x + apart, y },
          ]
        : [],
    });
  for (const [type, apart] of [["touchStart", 30], ["touchMove", 60], ["touchMove", 120], ["touchEnd"]])
    await fingers(type, apart);
  await expect.poll(async () => (await view()).span).toBeLessThan(keyed.span / 3);

  await lab.timeline.click({ position: { x: 80, y: 8 } });
  expect((await view()).middle).toBeLessThan(10_000);
  await page.keyboard.press("f");
  await expect.poll(view).toEqual(whole);
});

test("a range has its own summary, and markers have names", async ({ lab, page }) => {
  await openSample(lab);
  const [[from, y], [to]] = [await lab.pointAt("alu 0", 0.25), await lab.pointAt("alu 0", 0.55)];
  await page.keyboard.down("Shift");
  await page.mouse.move(from, y);
  await page.mouse.down();
  await page.mouse.move(to, y, { steps: 3 });
  await page.mouse.up();
  await page.keyboard.up("Shift");
  await expect(lab.panel).toContainText(/From cycle 1 to 3.*2 operations in 2 cycles/);
  for (const x of [from, to]) await page.mouse.click(x, y, { button: "right" });
  await expectRedrawn(lab, () => page.getByLabel("Marker name").last().fill("sum"));
  await expect(lab.panel.getByRole("row").last()).toContainText("cycle 32 cycles");
});

test("search, the editor's cursor, advice and the critical path each highlight their operations", async ({
  lab,
  page,
}) => {
  const chip = page.locator(".chip");
  await page.getByRole("searchbox").fill("SELECT IDX");
  await page.keyboard.press("Enter");
  await expect(chip).toContainText("4,096");
  await page.keyboard.press("Enter");
  await expect(page.locator(".line-selected")).toHaveText(/flow select idx/);
  await page.locator(".cm-line", { hasText: "alu < t1" }).click();
  await expect(chip).toContainText("line 63: 4,096");
  await lab.openPanel("Why slow?");
  await expect(lab.panel).toContainText(/Lower bounds for this program's operations.*alu slots9,899/);
  await lab.button("Draw the critical path").click();
  await expect(chip).toContainText("critical path: 371");
  await lab.button("Show them").first().click();
  await expect(chip).toContainText("advice: 110,592");
  const first = lab.panel.locator(".advice li").first();
  await expect(first).not.toContainText("vector");
  await lab.button("What is there?").first().click();
  await expect(first).toContainText("could be 13,824 vector operations");
  await expect(first).not.toContainText("consecutive");
  await lab.button("How?").click();
  await expect(first).toContainText(/consecutive scratch words.*would then be/);
});

test("rows fold, colours change, and the summary maps scratch", async ({ lab, page }) => {
  for (const colouring of ["operation", "source line", "region"]) {
    await expectRedrawn(lab, () => page.getByRole("combobox", { name: "Colour by" }).selectOption(colouring));
  }
  await expect(page.locator(".legend")).toHaveText("set-uploadhashnext indexstore");
  await expectRedrawn(lab, () => lab.timeline.click({ position: { x: 20, y: 78 } }));
  await expect(() => lab.pointAt("busy", 0.5)).toPass();
  await lab.openPanel("Summary");
  await expect(lab.panel).toContainText(
    /Commonest operationsalu \+53,248.*Costliest lines.*hash53%77,824 cycles/,
  );
  await lab.openPanel("Tensors");
  await expect(lab.panel).toContainText("275 of 1,536 words used");
});

test("the debugger steps both ways, stops at pauses and breakpoints, and knows who wrote a word", async ({
  lab,
  page,
}) => {
  await openSample(lab);
  const position = page.locator(".position");
  await lab.debugAt(1);
  await page.getByLabel("Add a watch").fill("y");
  await page.keyboard.press("Enter");
  await lab.button("Run to a breakpoint or pause").click();
  await expect(position).toHaveText("bundle 3");
  await expect(page.locator(".watch .written")).toHaveText("512");
  await expect(page.locator(".line-selected")).toHaveText("flow pause");
  await page.locator(".word-row", { hasText: /^x/ }).getByRole("button").click();
  await expect(page.locator(".picked-word")).toContainText("last written byload load x, p in cycle 1");
  await lab.button("Step back (,)").click();
  await expect(page.locator(".watch .word")).toHaveText("0");

  await page.locator(".cm-lineNumbers").getByText("3", { exact: true }).click();
  await lab.button("Run back to a breakpoint or pause").click();
  await expect(position).toHaveText("bundle 1");
  await lab.debugAt(5);
  await page.getByRole("tab", { name: "memory" }).click();
  await expect(page.locator(".word-row", { hasText: "header[0]" }).locator(".written")).toHaveText("512");
});

test("any two runs compare by figures, mix and source", async ({ lab, page }) => {
  await lab.replace("flow pause", "");
  await expect(lab.cycles).toHaveText("147,732");
  await lab.append("idle 10");
  await expect(lab.cycles).toHaveText("147,742");
  await lab.settled();
  await page.locator(".runs").getByRole("button", { name: "Compare" }).last().click();
  await expect(lab.panel.getByRole("row", { name: /^time/ })).toContainText("147,734 cycles147,742 cycles+8");
  await page.getByLabel("Shown").selectOption({ index: 2 });
  await expect(lab.panel.getByRole("row", { name: /flow pause/ })).toContainText("20−2");
  await expect(lab.panel.getByRole("row", { name: /^time/ })).toContainText("147,734 cycles147,732 cycles−2");
  await expect(page.locator(".diff .removed")).toHaveCount(2);
});

test("a trace exports and imports, and a bad one is refused", async ({ lab }) => {
  await openSample(lab);
  const { text } = await lab.download(() => lab.button("Export").click());
  expect(JSON.parse(text).traceEvents.filter((event) => event.ph === "X")).toHaveLength(5);
  await lab.openFiles({ "cut.json": text.slice(0, text.indexOf('"name":"pause"')) });
  await expect(lab.panel).toContainText("3 operations");
  await expect(lab.page.getByText("The file is cut off")).toBeVisible();
  await lab.openFiles("tests/data/original-style-trace.json");
  await expect(lab.panel).toContainText(/4 operations in 2 cycles.*Core 0 Scratch/);
  await lab.openFiles({ "trace.json": '[{"ph": "X",\n "ts": oops}]' });
  await expect(lab.alert).toContainText("trace.json:2: expected a value, found oops");
  await expect(lab.editor).toContainText("scratch p, x, y");
});

test("rows that are never used unfold, and each chart and band says what is under the pointer", async ({
  lab,
  page,
}) => {
  const tooltip = page.locator(".tooltip");
  await page.mouse.click(...(await lab.pointAt("Nothing ever runs here", 0.5)));
  await lab.pointAt("alu 7", 0.5);
  await lab.button("Profiling").click();
  await lab.pointAt("live scratch words: 26", 0.5);
  await lab.pointAt("Put more operations in each bundle", 0.5);
  await page.mouse.click(...(await lab.pointAt("4,096 turns, one every 36 cycles", 0.5)));
  await expect(lab.panel).toContainText(/in 147,45\d cycles.*Put more operations in each bundle/);

  await page.getByLabel("Beneath the engines").selectOption("Flame chart");
  await expect(() => lab.pointAt("for walker in 0..BATCH\nfrom", 0.5)).toPass();
  await page.getByLabel("Beneath the engines").selectOption("Memory");
  await expect(() => lab.pointAt("number\nfrom", 0.5)).toPass();
  await expect(tooltip).toContainText(/1 word from word \d+\nline \d+: for n in/);
});

test("the tree sorts and lights its operations, and What if times them away", async ({ lab, page }) => {
  await lab.openPanel("Tree");
  const rows = lab.panel.locator("tbody tr");
  await expect(rows.nth(2)).toContainText('region "hash"77,82477,824 · 53%');
  await lab.button("Source").click();
  await expect(rows.first()).toContainText('region "set-up"');
  await lab.button('region "hash"').click();
  await expect(page.locator(".chip")).toContainText("77,824");
  await lab.openPanel("What if");
  await expect(rows.first()).toContainText("69,910 cycles−77,824 cycles");
  await lab.openPanel("Tensors");
  await lab.button("tree").click();
  await expect(page.locator(".chip")).toContainText("tree: 4,096");
});

test("the square brackets walk a chain of dependences both ways", async ({ lab, page }) => {
  await openSample(lab);
  await page.mouse.click(...(await lab.pointAt("store 0", 0.9)));
  const heading = lab.panel.getByRole("heading").first();
  await expect(heading).toHaveText("store store p, y");
  for (const [key, label] of [
    ["[", "alu + y, x, x"],
    ["[", "load load x, p"],
    ["]", "alu + y, x, x"],
  ]) {
    await page.keyboard.press(key);
    await expect(heading).toHaveText(label);
  }
});

test("markers travel in a link, and an imported trace can be compared against", async ({
  lab,
  page,
  friend,
}) => {
  await openSample(lab);
  for (const share of [0.2, 0.8])
    await page.mouse.click(...(await lab.pointAt("alu 0", share)), { button: "right" });
  const other = await friend(await lab.shareLink());
  await expect(other.cycles).toHaveText("5");
  await other.settled();
  await other.openPanel("Selection");
  await other.button("3 cycles").click();
  await expect(other.panel).toContainText("From cycle 1 to 4");

  const { text } = await lab.download(() => lab.button("Export").click());
  await lab.openFiles({ "before.json": text });
  await lab.append("\nidle 2");
  await expect(lab.cycles).toHaveText("7");
  await lab.settled();
  await lab.openPanel("Compare");
  await page.getByLabel("Against").selectOption({ label: "before.json" });
  await expect(lab.panel.getByRole("row", { name: /^time/ })).toContainText("5 cycles7 cycles+2 cycles");
});
