import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, resolve } from "node:path";
import { expect, test } from "./fixtures.js";
import { kernel } from "./library.js";
import { CYCLELAB } from "./servers.js";

test.describe.configure({ timeout: 240_000 });

/** A solution whose `build_kernel` has this body. Its cycles show what it built. */
const solution = (head, body) =>
  `${head}\nclass KernelBuilder:\n    def build_kernel(self, *sizes):\n        ${body}\n`;
const idle = (head, cycles) => solution(head, `self.instrs = [{"alu": []}] * (${cycles})`);
const slow = { timeout: 90_000 };

function writeFolder(root, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(`${root}/${name}`), { recursive: true });
    writeFileSync(`${root}/${name}`, text);
  }
  return root;
}

function zip(root, name, ...members) {
  execFileSync("python3", ["-m", "zipfile", "-c", name, ...members], { cwd: root });
  return `${root}/${name}`;
}

test("the Python starter scores, its slots know their lines, and the switch keeps both drafts", async ({
  lab,
  page,
}) => {
  await lab.append("idle 9");
  await lab.button("Python").click();
  await expect(page.getByRole("tab", { name: "perf_takehome.py" })).toBeVisible();
  await expect(lab.cycles).toHaveText("147,734", slow);
  await expect(lab.editor.locator(".tok-keyword").first()).toHaveText("from");
  await lab.set("Size", "rounds", "1");
  await expect(lab.cycles).toHaveText("9,494", slow);
  await expect(page.locator(".cost-gutter span").first()).toBeAttached(slow);
  await page.getByRole("searchbox").fill("alu %");
  await page.keyboard.press("Enter");
  await lab.button("Next match").click();
  await expect(page.locator(".line-selected")).toContainText('("%", t1, val, number[2])');
  await page.getByRole("tab", { name: "Generated bundles" }).click();
  await expect(lab.editor).toContainText("scratch addr");
  await lab.button("Bundle text").click();
  await expect(lab.cycles).toHaveText("147,743");
  await lab.button("Python").click();
  await expect(lab.cycles).toHaveText("9,494", slow);
});

test("Python reaches no storage, page or network", async ({ lab, page, start }) => {
  // A static host sends no policy, so there the sandbox stands alone.
  await page.goto((await start.staticHost()).url);
  await lab.settled();
  const requests = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url)))).listen(
    0,
    "127.0.0.1",
  );
  server.on("upgrade", (request, socket) => socket.end(String(requests.push(request.url))));
  await once(server, "listening");
  const url = `127.0.0.1:${server.address().port}/`;
  const attempts = {
    indexedDB: "indexedDB.open('cyclelab')",
    caches: "caches.open",
    localStorage: "localStorage.length",
    document: "document.title",
    parent: "parent.location",
    request: `{ const r = new XMLHttpRequest(); r.open('GET', 'http://${url}xhr', false); r.send() }`,
  };
  const later = `self.attempted ??= Promise.allSettled([
    async () => Object.getPrototypeOf(Object.getPrototypeOf(self)).fetch.call(self, 'http://${url}fetch', {mode: 'no-cors'}),
    async () => import('http://${url}import'),
    () => new Promise((end) => Object.assign(new WebSocket('ws://${url}socket'), {onerror: end, onclose: end})),
  ].map((attempt) => attempt())).then(() => { self.haveEnded = true })`;
  const probe = `import js
print("origin", js.eval("origin"))
for name, code in ${JSON.stringify(attempts)}.items():
    try: js.eval(code); print("REACHED", name)
    except Exception: print("refused", name)
js.eval(${JSON.stringify(later)})
if js.eval("Boolean(self.haveEnded)"): print("all have ended")`;
  await lab.openFiles({ "perf_takehome.py": idle(probe, 3) });
  await expect(lab.cycles).toHaveText("3", slow);
  await expect(page.getByRole("log")).toHaveText(
    ["origin null", ...Object.keys(attempts).map((name) => `refused ${name}`)].join("\n"),
  );
  // The attempts that take time end after the run, so a later run in the same interpreter reports them.
  await expect(async () => {
    await lab.button("Run").click();
    await expect(page.getByRole("log")).toContainText("all have ended", { timeout: 3000 });
  }).toPass();
  // The page itself can reach the server, so silence from Python means something.
  await page.evaluate((url) => fetch(`http://${url}page`, { mode: "no-cors" }), url);
  server.close();
  expect(requests).toEqual(["/page"]);
});

test("Python from a link waits for Run, through edits and reloads", async ({ lab, friend }) => {
  await lab.openFiles({ "perf_takehome.py": idle("print('ran')", 4) });
  const theirs = await friend(await lab.shareLink());
  const waiting = theirs.page.getByText("It will not run until you press Run");
  await expect(waiting).toBeVisible();
  await theirs.append("# an edit");
  await expect(theirs.page.locator(".save-state")).toHaveText("Saved");
  await theirs.page.clock.install();
  await theirs.page.reload();
  await expect(waiting).toBeVisible();
  await expect(theirs.button("Sweep")).toBeDisabled();
  // Any timer that was set to start Python fires now.
  await theirs.page.clock.runFor(10_000);
  await expect(theirs.page.locator("iframe")).toHaveCount(0);
  await theirs.button("Run").click();
  await expect(theirs.page.getByRole("log")).toHaveText("ran", slow);
});

test("a folder and a zip bring their modules and data, and a rerun sees no stale module", async ({
  lab,
  page,
}, info) => {
  const files = {
    "repo/perf_takehome.py": idle(
      "import os, helper, problem\nfrom pkg import inner\nproblem.HASH_STAGES.pop()",
      "helper.N + inner.N + len(open('data/n.bin', 'rb').read()) + len(problem.HASH_STAGES) + int(os.getenv('EXTRA', 0))",
    ),
    "repo/helper.py": "N = 100",
    "repo/pkg/inner.py": "N = 20",
    "repo/data/n.bin": "\r\n\0",
  };
  const root = writeFolder(info.outputPath(), files);
  await page.getByLabel("Open a folder").setInputFiles(`${root}/repo`);
  await expect(lab.cycles).toHaveText("128", slow);
  await page.getByRole("tab", { name: "helper.py" }).click();
  await lab.write("N = 200");
  await expect(lab.cycles).toHaveText("228", slow);
  await lab.set("Environment", "EXTRA", "1000");
  await expect(lab.cycles).toHaveText("1,228", slow);
  await lab.openFiles(zip(root, "repo.zip", "repo"));
  await expect(lab.cycles).toHaveText("128", slow);
});

test("a traceback has only the user's frames, a missing module is named, and a wheel or NumPy supplies it", async ({
  lab,
  page,
}, info) => {
  await lab.openFiles({
    "perf_takehome.py": solution("import helper", "helper.parse()"),
    "helper.py": "import json\ndef parse():\n    json.loads('{')",
  });
  await expect(lab.verdict.locator(".places button")).toHaveText(["helper.py:3", "perf_takehome.py:4"], slow);
  await lab.button("helper.py:3").click();
  await expect(page.locator(".line-selected")).toHaveText("json.loads('{')");

  await lab.openFiles({
    "perf_takehome.py": idle("import tiny, numpy", "tiny.N + int(numpy.arange(4).sum())"),
  });
  await expect(lab.verdict).toContainText("There is no module tiny", slow);
  const wheel = zip(
    writeFolder(info.outputPath(), { "tiny/__init__.py": "N = 30" }),
    "tiny-1.0-py3-none-any.whl",
    "tiny",
  );
  await page.getByLabel("Open files").setInputFiles(wheel);
  await expect(lab.cycles).toHaveText("36", slow);
  await lab.openFiles({ "perf_takehome.py": "x = 1" });
  await expect(lab.verdict.locator(".problems")).toHaveText(
    "perf_takehome.py has no class KernelBuilder.",
    slow,
  );
});

test("runaway Python ends in a clear message, with the draft intact", async ({ lab, page }) => {
  await lab.openFiles({ "perf_takehome.py": solution("print('looping')", "while True: pass") });
  await expect(page.getByRole("log")).toHaveText("looping", slow);
  await lab.button("Stop").click();
  await expect(lab.status).toContainText("Stopped");
  const cases = [
    ["import sys; sys.exit(2)", "called sys.exit(2)"],
    ["input('n?')", "asked for input"],
    ["while True: print('x' * 500)", "printing without end"],
    ["hoard = [bytearray(50_000_000) for _ in range(1000)]", "ran out of memory"],
    ["import os; os._exit(1)", "Python crashed"],
    ["self.instrs = []", "Wrong result"],
  ];
  for (const [body, message] of cases) {
    await lab.write(solution("", body));
    await expect(lab.verdict).toContainText(message, slow);
    await expect(lab.editor).toContainText(body);
  }
});

test("a sweep tries each value, never picks a wrong run, and applies the best", async ({ lab, page }) => {
  await lab.openKernel("trie-walk", "Interleaved");
  await lab.replace("SPACING = 4", "SPACING = 6");
  await lab.settled();
  await lab.button("Sweep").click();
  await page.getByLabel("Knob").selectOption({ label: "SPACING (interleaved.vliw:12)" });
  await page.getByLabel("Values").fill("3..6");
  await lab.button("Start").click();
  await expect(page.getByText("Finished: 3 of 3")).toBeVisible();
  await expect(page.locator(".sweep-table tbody tr")).toContainText(["Does not build", "2,587", "+"]);
  await expect(page.locator(".plot circle")).toHaveCount(2);
  expect((await lab.download(() => lab.button("Download as CSV").click())).text).toContain(
    '\n4,"Correct",2587,\n',
  );
  await lab.button("Apply SPACING = 4").click();
  await expect(lab.cycles).toHaveText("2,587");
  await expect(lab.editor).toContainText("SPACING = 4");
  await lab.button("Sweep").click();
  // `TREE` comes first in the file, but it is an address.
  await expect(page.getByLabel("Knob").locator("option:checked")).toContainText("SPACING");
  await page.getByLabel("Budget").fill("3");
  await lab.button("Start").click();
  await expect(lab.dialog).toContainText(
    "The present program is already the best of these, at 2,587 cycles.",
  );
});

test("a sweep sets Python's literals and environment, and can be cancelled", async ({ lab, page }) => {
  const starter = kernel("tree-walk/starter.py");
  const pad = `import os\nPAD = 5\nwhile os.getenv("HANG") == "1": pass\n${starter.replace("= []", '= [{"alu": []}] * PAD')}`;
  await lab.openFiles({ "perf_takehome.py": pad });
  await lab.set("Size", "rounds", "1");
  await expect(lab.cycles).toHaveText("9,499", slow);
  await lab.button("Sweep").click();
  await page.getByLabel("Values").fill("0, 1, 2");
  await lab.button("Start").click();
  await expect(page.getByText(/Running: [12] of 3/)).toBeVisible(slow);
  await lab.button("Cancel").click();
  await expect(page.getByText(/Cancelled: [12] of 3/)).toBeVisible();
  await page.getByLabel("Knob").selectOption({ label: "PAD (perf_takehome.py:2)" });
  await page.getByLabel("Values").fill("9, 2");
  await lab.button("Start").click();
  await lab.button("Apply PAD = 2").click(slow);
  await expect(lab.cycles).toHaveText("9,496", slow);
});

test("bundle text downloads as a solution that scores the same", async ({ lab }) => {
  await lab.openKernel("trie-walk", "Interleaved");
  await lab.settled();
  const { name, text } = await lab.download(() => lab.fileMenu("Download as perf_takehome.py"));
  await lab.openFiles({ [name]: text });
  await expect(lab.page.getByRole("tab", { name })).toBeVisible();
  await expect(lab.cycles).toHaveText("2,587", slow);
});

test("watch keeps the page in step with files that an editor saves", async ({ friend }, info) => {
  const root = writeFolder(info.outputPath(), {
    "k.py": idle("import helper", "helper.N"),
    "helper.py": "N = 1",
  });
  const program = resolve(CYCLELAB);
  const watch = spawn(program, [
    "watch",
    `${root}/k.py`,
    "--task",
    "tree-walk",
    "--site",
    "dist",
    "--no-open",
  ]);
  try {
    const lab = await friend(String(await once(watch.stdout, "data")).match(/http\S+/)[0]);
    await expect(lab.page.getByLabel("Draft name")).toHaveValue("Watching k.py");
    await expect(lab.cycles).toHaveText("1", slow);
    writeFileSync(`${root}/saving`, "N = 2");
    renameSync(`${root}/saving`, `${root}/helper.py`);
    await expect(lab.cycles).toHaveText("2", slow);
  } finally {
    watch.kill();
  }
});

test("Stop while Python is still loading keeps the code from running", async ({ lab, page, context }) => {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  await context.route("**/python_stdlib.zip", (route) => held.then(() => route.continue()));
  // The sandbox's first report says that Python has started.
  await page.evaluate(() => {
    window.MessageChannel = class extends MessageChannel {
      constructor() {
        super();
        this.port1.addEventListener("message", ({ data }) => {
          window.hasPythonStarted ||= Boolean(data.report);
        });
      }
    };
  });
  await lab.openFiles({
    "perf_takehome.py": idle("import builtins\nbuiltins.runs = getattr(builtins, 'runs', 0) + 1", "runs"),
  });
  await expect(lab.verdict).toContainText(/Loading Python, \d+%/);
  await lab.button("Stop").click();
  release();
  await expect.poll(() => page.evaluate(() => window.hasPythonStarted), slow).toBe(true);
  await expect(lab.status).toContainText("Stopped");
  await lab.button("Run").click();
  await expect(lab.cycles).toHaveText("1", slow);
});
