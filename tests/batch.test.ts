// The batch page.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { until } from "../drive/browser";
import { assertAccessible, assertReflows } from "./support/axe";
import { holdAt } from "./support/servers";
import { Files } from "./support/store";
import { fill, press, shows, World } from "./support/world";

describe("a batch", () => {
  const files = new Files();
  const world = new World({ folder: files.folder });
  const open = () => world.driver.openOwn("app.html#/batch");

  test("a sheet is estimated, goes on after a crash, and comes back safe for a spreadsheet", async () => {
    const endpoint = { url: world.model.url, model: "scripted", prices: [100, 100] };
    await world.driver.configure({ endpoint });
    const rows = [
      "ID;Claim;Note",
      "1790000000000000001;Cafés serve coffee.;=HYPERLINK(1)",
      "2;;empty",
      "3;Drinking bleach cures influenza.;",
      "4;Cafés serve coffee.;twice",
    ];
    let page = await open();
    await files.upload(page, "posts.csv", Buffer.from(rows.join("\r\n"), "latin1"));
    await shows(page, "line 2: this is not UTF-8 text");
    await files.upload(page, "posts.csv", rows.join("\r\n"));
    await shows(
      page,
      /Checks left\s+2\s+Time\s+About 5 minutes.+About \$0\.9\d.+rough guess.+0 of 4.+as written: 1/s,
    );
    assert.equal(world.model.prompts.length, 0);

    world.model.script = (prompt) =>
      prompt.includes("You are the Judge") ? "=1+1 is what it comes to." : undefined;
    await press(page, "Try one row");
    await shows(page, /Checks left\s+1.+From your last check.+2 of 4.+Resume/s);
    await assertAccessible(page);
    await assertReflows(page);

    const release = holdAt(world.model, "You are the Judge");
    await press(page, "Resume");
    await until(
      "the second debate to be saved",
      async () => (await world.exported("checks"))[1]?.report.turns[3],
    );
    assert.match(
      (await files.download(page, "Download the sheet")).text,
      /influenza\.;;;;;;;;Not checked yet/,
    );
    await world.driver.kill();
    release();
    await world.start();
    page = await open();
    await shows(page, /3 of 4.+Finished.+True · CRI.+is missing or empty.+False · CRI.+True · CRI/s);
    assert.equal(world.model.asked("You are the Advocate"), 2);

    const { name, text } = await files.download(page, "Download the sheet");
    assert.equal(name, "posts-checked.csv");
    const [header, first, , third] = text.split("\n");
    assert.equal(header, "\ufeffID;Claim;Note;verdict;confidence;cri;badge;reason;sources;error");
    assert.match(
      first ?? "",
      /^'1790000000000000001;Cafés serve coffee\.;'=HYPERLINK\(1\);TRUE;\d,\d\d;.+;'=1\+1 is/,
    );
    assert.match(third ?? "", /^3;Drinking bleach cures influenza\.;;FALSE;/);
  });

  test("by keyboard, pasted claims stop at a wrong key, pause, and resume to the end", async () => {
    const page = await open();
    const tabTo = async (label: string) => {
      await until(`the focus on “${label}”`, async () => {
        await page.keyboard.press("Tab");
        return (await page.evaluate(() => document.activeElement?.textContent)) === label;
      });
      await page.keyboard.press("Enter");
    };
    await fill(
      page,
      "Or paste cells",
      ["Rain", "Dew", "Fog", "Steam", "Mist"].map((it) => `${it} is water.`).join("\n"),
    );
    await tabTo("Read the cells");
    await shows(page, "0 of 5");
    world.model.script = () => 401;
    await tabTo("Start");
    await shows(page, /Failed: 3\. The batch has stopped.+did not accept the key/);

    const release = holdAt(world.model, "You are the Judge");
    await page.keyboard.press("Enter");
    await shows(page, /Pause.+Steam is water\.\s+Checking/s);
    await page.keyboard.press("Enter");
    await shows(page, /Resume.+Steam is water\.\s+Cancelled.+Mist is water\.\s+Not checked yet/s);
    release();
    await page.keyboard.press("Enter");
    await page.close();
    const done = async () =>
      (await world.exported("checks")).filter((check) => check.report.status.state === "done");
    await until("all five, with the page closed", async () => (await done()).length === 5, 120);

    const again = await open();
    await press(again, "Discard the batch");
    await press(again, "Click again");
    await shows(again, "Or paste cells");
    assert.equal((await done()).length, 5);
  });

  test("a damaged workbook, or a sheet past a limit, is refused with its cure", async () => {
    const page = await open();
    for (const [content, cure] of [
      ["PK\x03\x04", "Save it as CSV"],
      [`claim\n${"A.\n".repeat(5_001)}`, "limit of 5000 rows"],
      ["a".repeat(10_000_001), "limit of 10 MB"],
    ] as const) {
      await files.upload(page, "sheet.csv", content);
      await shows(page, cure);
    }
  });
});
