// Exporting, importing and deleting everything, and a store that is damaged, newer or full.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { until } from "../drive/browser";
import { post } from "../drive/site";
import { dump, Files, plant, type Shelves } from "./support/store";
import { press, shows, World } from "./support/world";

const EARTH = "The Earth orbits the Sun.";
const sample = (name: string) => readFileSync(`crates/messages/tests/formats/${name}`, "utf8").trim();
const count = (shelves: Shelves) => Object.values(shelves).flatMap(Object.keys).length;

describe("the reader's data", () => {
  const [files, world] = [new Files(), new World()];
  const open = () => world.driver.openOwn("app.html#/data");
  const sites = async () => (await world.driver.control()).evaluate(() => chrome.storage.local.get());
  const withKeys = () =>
    world.driver.configure({
      endpoint: { url: world.model.url, model: "scripted", key: "sk-SECRET-1" },
      log: true,
    });

  test("everything is exported without keys, deleted, and imported as it was", async () => {
    await withKeys();
    const feed = await world.feed(post(1, EARTH), [{ id: "b", claim: "Bats are blind.", verdict: "False" }]);
    await world.driver.check(feed, "#post1");
    await world.badge(feed, "True · CRI");
    await feed.close();
    await world.driver.ask({ kind: "save_self_test", test: JSON.parse(sample("self-test-1.json")) });
    await world.driver.ask({ kind: "batch", request: { kind: "load", file: null, text: "Dew is water." } });
    // More than one message and one piece of the file can hold.
    const check = JSON.parse(sample("check-1.json"));
    const many = Array.from({ length: 250 }, (_, at) =>
      JSON.stringify({ ...check, id: `00${at}`, origin: null }),
    );
    await world.driver.ask({ kind: "data", request: { kind: "import", lines: many.join("\n"), first: 1 } });
    const [before, sitesBefore] = [await dump(world.driver), await sites()];

    const page = await open();
    const { name, text } = await files.download(page, "Export everything");
    assert.ok(
      text.length > 2_000_000 && JSON.stringify(before).includes("SECRET") && !text.includes("SECRET"),
    );

    await page.bringToFront();
    await (await page.waitForSelector("main button::-p-text(Delete everything)"))?.click({ count: 2 });
    await shows(page, "Click again");
    await press(page, "Click again");
    await shows(page, "Everything is deleted.");
    assert.deepEqual([count(await dump(world.driver)), await sites()], [0, {}]);
    assert.doesNotMatch(JSON.stringify(await world.driver.ask({ kind: "settings" })), /SECRET|scripted/);
    assert.deepEqual(await world.exported("library"), []);

    await files.upload(page, name, text);
    await shows(
      page,
      /Added: 25\d\. Here already: 0\. Refused: 0\. The settings are now the file's\.[^.]+\.$/m,
    );
    await press(page, "Allow them");
    await shows(page, "They are allowed");
    const { spending: _, ...kept } = before.settings ?? {};
    const settings = { ...kept, settings: String(kept.settings).replace("sk-SECRET-1", "") };
    assert.deepEqual([await dump(world.driver), await sites()], [{ ...before, settings }, sitesBefore]);
    await world.badge(await world.driver.open(world.site.page(post(1, EARTH))), "True · CRI");

    await withKeys();
    await files.upload(page, name, text.slice(0, -100));
    await shows(page, "ends too early, so nothing was imported");
    assert.match(JSON.stringify(await world.driver.ask({ kind: "settings" })), /sk-SECRET-1/);
    await files.upload(page, "sheet.csv", "id,claim\n1,Rents rose.");
    await shows(page, "This is not what Crucible exports");
  });

  test("the bug report names a failure, and no key, claim or site", async () => {
    await withKeys();
    world.model.script = (prompt) => (prompt.includes("You are the Judge") ? 401 : undefined);
    await world.card(await world.check(post(1, EARTH), "#post1"), "did not accept the key");
    const page = await open();
    await page.click("a[href='#/diagnostics']");
    await shows(page, "user_agent");
    const text = await page.$eval("#diagnostics", (report) => report.textContent ?? "");
    const { settings, failures } = JSON.parse(text);
    assert.deepEqual(
      [settings.models[0].has_key, failures[0].stage, failures[0].http_status],
      [true, "judge", 401],
    );
    assert.doesNotMatch(text, /SECRET|Earth|Author|127\.0\.0\.1/);
    await press(page, "Copy");
    await shows(page, "Copied.");
  });

  test("damaged records get no badge, stop nothing, and are exported as they are", async () => {
    const check = JSON.parse(sample("check-1.json"));
    const halfDone = JSON.stringify({ ...check, id: "c", report: { ...check.report, robustness: null } });
    await plant(world.driver, {
      checks: { [check.id]: sample("check-1.json").slice(0, 900), b: 7, c: halfDone },
      library: { a: "{" },
      vectors: { a: "[" },
      log: { a: "?" },
      settings: {
        settings: '{"trials": "sk-SECRET-2"}',
        batch: "{",
        subscriptions: "{",
        spending: "{",
        study: "{",
      },
    });
    await shows(await world.driver.openOwn("app.html#/history"), "3 stored checks cannot be read");
    await shows(await world.driver.openOwn("app.html#/report/c"), "is damaged");
    await shows(await world.driver.openOwn("app.html#/batch"), /is damaged.+Discard the batch/s);
    const page = await open();
    await shows(page, /The settings cannot be used\. A stored record is damaged\. They/);
    const { text } = await files.download(page, "Export everything");
    assert.ok(text.includes(halfDone) && text.includes(`"key":"${check.id}"`) && !text.includes("SECRET"));

    await press(page, "Reset the settings");
    await press(page, "Click again");
    await shows(page, "The settings are reset");
    await files.upload(page, "history.jsonl", sample("check-1.json"));
    await shows(page, "Added: 1.");
    await world.driver.configure({
      endpoint: { url: world.model.url, model: "scripted" },
      sources: { wikipedia: false },
    });
    await shows(await world.report("Dew is water."), "True · CRI");
    await shows(await world.driver.openOwn("app.html#/history"), /Earth orbits.+2 stored checks cannot/s);

    await press(page, "Delete everything");
    await press(page, "Click again");
    await shows(page, "Everything is deleted but your study");
    // The enrolment that cannot be read may hold the only means to withdraw.
    await until("the deletion", async () => count(await dump(world.driver)) === 1);
    assert.deepEqual((await dump(world.driver)).settings, { study: "{" });
  });

  test("a tab that is not in front loses its badges when their library goes", async () => {
    const feed = await world.feed(post(1, "Bats are blind."), [
      { claim: "Bats are blind.", verdict: "False" },
    ]);
    await world.badge(feed, "Rated false");
    await world.driver.ask({ kind: "clear", store: "library" });
    await until("the badge to go", async () => (await world.driver.badges(feed)).length === 0, 10);
  });

  test("a later version's database opens, and its records are left as they are", async () => {
    const check = JSON.parse(sample("check-1.json"));
    const newer = JSON.stringify({ ...check, format: 2, id: "newer", more: true });
    await plant(
      world.driver,
      { checks: { [check.id]: sample("check-1.json"), newer }, later: { a: "kept" } },
      999,
    );
    await shows(
      await world.driver.openOwn("app.html#/history"),
      /Earth orbits.+1 stored checks? cannot be read/s,
    );
    await shows(await world.driver.openOwn("app.html#/report/newer"), "Update the extension");
    await world.report("Dew is water.");
    const page = await open();
    await files.upload(page, "older.jsonl", `${JSON.stringify({ ...check, id: "newer" })}\n${newer}`);
    await shows(page, /Added: 0\. Here already: 1\. Refused: 1\..+Line 2: .+newer version/s);
    assert.ok((await files.download(page, "Export everything")).text.includes(newer));
    const { checks, later } = await dump(world.driver);
    assert.deepEqual([checks?.newer, later], [newer, { a: "kept" }]);
  });
});

describe("with a full quota", () => {
  // With this permission only the disk's own size is a limit, and a test cannot fill that.
  const withoutUnlimitedStorage = (extension: string) => {
    const manifest = join(extension, "manifest.json");
    writeFileSync(manifest, readFileSync(manifest, "utf8").replace(',"unlimitedStorage"', ""));
  };
  const [files, world] = [new Files(), new World({ prepare: withoutUnlimitedStorage })];

  test("the card says so, the export is whole, and deleting makes room for the check", async () => {
    const old = JSON.parse(sample("check-1.json"));
    await plant(world.driver, { checks: { [old.id]: JSON.stringify({ ...old, origin: null }) } });
    const session = await (await world.driver.control()).createCDPSession();
    const origin = world.driver.base.slice(0, -1);
    await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
    // Chromium remembers for half a minute how much room there was.
    await until(
      "a write to be refused",
      () =>
        world.driver.configure({}).then(
          () => false,
          () => true,
        ),
      90,
    );
    const feed = await world.check(post(1, "Dew is water."), "#post1");
    await world.card(feed, /True · CRI.+Not saved\. The browser's storage failed.+export your history/s);
    await assert.rejects(world.driver.configure({ trials: 3 }), /storage failed/);
    assert.deepEqual(Object.keys((await dump(world.driver)).checks ?? {}), [old.id]);

    const { text } = await files.download(await world.driver.openOwn("app.html#/data"), "Export everything");
    const checks = text.split("\n").filter((line) => line.includes('"kind":"check"'));
    const reports = checks.map((line) => JSON.parse(line).record.report);
    assert.deepEqual(
      reports.map((report) => [report.claim.text, report.status.state]),
      [
        [EARTH, "done"],
        ["Dew is water.", "done"],
      ],
    );

    await session.send("Storage.overrideQuotaForOrigin", { origin });
    await world.driver.ask({ kind: "delete", id: old.id });
    await world.driver.killEngine();
    assert.deepEqual(
      (await world.exported("checks")).map((check) => check.report),
      [reports[1]],
    );
  });
});
