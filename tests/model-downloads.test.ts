// Getting models from a mirror of the hub on loopback, which can break off or send the wrong bytes.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createReadStream, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, beforeEach, test } from "node:test";
import { Driver, type Launch, until } from "../drive/browser";
import { cachedModels, changeCatalogue } from "../drive/models";
import { post, site } from "../drive/site";
import { reference, runModel } from "./support/models";
import { press, shows } from "./support/world";

const CUT_AT = 9_000_000;
const CONVERTING_SECONDS = 300;

const hub = { url: "", asked: [] as string[], fault: undefined as "cut" | "wrong" | undefined };

const server = createServer((request, response) => {
  const [, repository, revision, path = ""] = request.url?.match(/^\/(.+)\/resolve\/(\w+)\/(.+)$/) ?? [];
  const model = Object.values(cachedModels()).find(({ folder }) =>
    folder.endsWith(`${repository}/${revision}`),
  );
  if (!model) return response.writeHead(404).end();
  const start = Number(request.headers.range?.match(/\d+/)?.[0] ?? 0);
  hub.asked.push(`${path} from ${start}`);
  response.writeHead(start > 0 ? 206 : 200);
  const file = join(model.folder, path);
  if (hub.fault === "wrong") return response.end(readFileSync(file).reverse());
  if (hub.fault !== "cut" || start > 0 || !path.endsWith(".safetensors"))
    return createReadStream(file, { start }).pipe(response);
  // It falls silent here, until the test cuts the line.
  return createReadStream(file, { end: CUT_AT - 1 }).pipe(response, { end: false });
});

before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  hub.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
beforeEach(() => Object.assign(hub, { asked: [], fault: undefined }));
after(() => server.close().closeAllConnections());

function launch(options: Launch): Promise<Driver> {
  const prepare = (extension: string) =>
    changeCatalogue(extension, (catalogue) => Object.assign(catalogue, { hub: hub.url }));
  return Driver.launch({ offline: true, models: [], prepare, ...options });
}

type State = { kind: string; bytes?: number; why?: string };

async function state(driver: Driver, role: string): Promise<State | undefined> {
  const view = await driver.ask<{ models: { role: string; state: State }[] }>({ models: { kind: "list" } });
  return view.models.find((model) => model.role === role)?.state;
}

async function ready(driver: Driver, role: string): Promise<void> {
  const settled = async () => {
    const now = await state(driver, role);
    return now?.kind === "ready" || now?.kind === "failed" ? now : undefined;
  };
  assert.deepEqual(await until(`the model for ${role}`, settled, CONVERTING_SECONDS), { kind: "ready" });
}

async function keptFiles(driver: Driver): Promise<string[]> {
  return (await driver.control()).evaluate(async () =>
    (await (await caches.open("models")).keys()).map(({ url }) => new URL(url).pathname),
  );
}

async function assertRanks(driver: Driver): Promise<void> {
  const expected = reference<{ query: string; passage: string; repeat: number; score: number }>("ranking");
  const pairs = expected.map((row): [string, string] => [row.query, row.passage.repeat(row.repeat)]);
  const { rows } = await runModel(driver, { kind: "entail", role: "rank", pairs });
  for (const [at, { passage, score }] of expected.entries())
    assert.ok(Math.abs((rows[at]?.[0] ?? NaN) - score) < 0.3, `${passage}: ${rows[at]}`);
}

test("a model is asked for, survives a wrong checksum and an interruption, runs, and is removed", async (t) => {
  const driver = await launch({});
  t.after(() => driver.close());
  const [page, row] = [await driver.openOwn("app.html#/settings"), "#model-rank"];
  await shows(page, /Download \(92 MB\)\s+Not on this device. It comes from 127.0.0.1/, row);
  assert.equal(hub.asked.length, 0);

  hub.fault = "wrong";
  await press(page, "Download", row);
  await shows(page, "has the wrong checksum", row);
  assert.deepEqual(await keptFiles(driver), ["/choices.json"]);

  Object.assign(hub, { asked: [], fault: "cut" });
  await press(page, "Download", row);
  await until("the first bytes", async () => (await state(driver, "rank"))?.bytes === 711_396 + CUT_AT);
  await shows(page, "10 of 92 MB", row);
  server.closeAllConnections();
  await ready(driver, "rank");
  assert.deepEqual(hub.asked, [
    "tokenizer.json from 0",
    "model.safetensors from 0",
    `model.safetensors from ${CUT_AT}`,
  ]);
  await shows(page, "Ready.", row);
  await assertRanks(driver);

  await driver.killEngine();
  assert.deepEqual(await state(driver, "rank"), { kind: "ready" });
  await press(page, "Remove the model", row);
  await shows(page, "Not on this device", row);
  assert.deepEqual([await keptFiles(driver), hub.asked.length], [["/choices.json"], 3]);
});

test("Firefox downloads, converts and runs one too", async (t) => {
  const driver = await launch({ kind: "firefox" });
  t.after(() => driver.close());
  await driver.ask({ models: { kind: "download", role: "rank" } });
  await ready(driver, "rank");
  await assertRanks(driver);
});

test("the verifier, converted in the browser, matches float32", async (t) => {
  const driver = await launch({});
  t.after(() => driver.close());
  await driver.ask({ models: { kind: "download", role: "verify" } });
  await ready(driver, "verify");
  const expected = reference<{
    premise: string;
    hypothesis: string;
    repeat: number[];
    probabilities: number[];
  }>("verification");
  const pairs = expected.map((row): [string, string] => [
    row.premise.repeat(row.repeat[0] ?? 1),
    row.hypothesis,
  ]);
  const { rows, status } = await runModel(driver, { kind: "entail", role: "verify", pairs });
  for (const [at, { premise, probabilities }] of expected.entries()) {
    const errors = probabilities.map((own, n) => Math.abs(Math.log((rows[at]?.[n] ?? NaN) / own)));
    assert.ok(Math.max(...errors) < 0.3, `${premise}: ${rows[at]}`);
  }
  t.diagnostic(`The verifier's worker holds ${Math.round(status.memoryBytes / 2 ** 20)} MiB`);
});

test("a new copy offers the guard's model, and one that was updated fetches it unasked", async (t) => {
  const [folder, feed] = [mkdtempSync(join(tmpdir(), "crucible-")), await site()];
  let driver = await launch({ folder });
  t.after(async () => {
    await driver.close();
    feed.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  const text = JSON.stringify({ id: "bleach", claim: "Drinking bleach cures influenza.", verdict: "False" });
  await driver.ask({ kind: "import", name: "library.jsonl", text });
  await shows(await driver.openOwn("app.html#/welcome"), /Download \(330 MB\)/, "#model-guard");
  await driver.killEngine();
  assert.deepEqual([await state(driver, "guard"), hub.asked.length], [{ kind: "absent" }, 0]);

  // An earlier version left a library, and no choice of models.
  await (await driver.control()).evaluate(() => caches.delete("models"));
  await driver.close();
  driver = await launch({ folder });
  await ready(driver, "guard");
  await driver.switchSite(feed.url, true);
  const page = await driver.open(feed.page(post(1, "Influenza can be cured by drinking bleach!")));
  await until("the badge", async () =>
    (await driver.badges(page)).find(({ text }) => text.includes("Rated false")),
  );
  assert.deepEqual(hub.asked, ["tokenizer.json from 0", "model.safetensors from 0"]);
});
