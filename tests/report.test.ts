// Copying, printing and disputing a report.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { until } from "../drive/browser";
import { post } from "../drive/site";
import { engineOf, ORBIT, standIn, wikipedia } from "./support/web";
import { fill, press, shows, World } from "./support/world";

const EARTH = "The Earth orbits the Sun.";
const CORRECTION = "Strictly, the Earth and the Sun both orbit their common centre of mass.";

describe("a report", () => {
  const world = new World({ hosts: ["http://127.0.0.1/*", "https://news.example.org/*"] });

  test("it is copied with its sources, printed without its controls, and rerun with a page", async () => {
    await world.driver.configure({ sources: { wikipedia: true } });
    const article = {
      type: "text/html",
      body: `<title>Orbits</title><article><p>${CORRECTION}</p></article>`,
    };
    await standIn(await engineOf(world.driver), ({ host }) =>
      host === "news.example.org" ? article : wikipedia(),
    );
    world.model.script = (prompt) =>
      prompt.includes("You are the Advocate") ? "It says so [1]." : undefined;
    const report = await world.report(EARTH);
    const copied = async (label: string) => {
      await press(report, label);
      await shows(report, "Copied.");
      await report.evaluate('document.body.appendChild(document.createElement("textarea")).focus()');
      await report.keyboard.press("v", { commands: ["Paste"] });
      return until("a paste", () =>
        report.evaluate(() => (document.activeElement as HTMLTextAreaElement).value),
      );
    };
    assert.match(
      await copied("Copy a short reply"),
      /AI check.+True.+Sources:\nhttps:\/\/en.wikipedia.org\/\S+$/s,
    );
    assert.match(
      await copied("Copy as Markdown"),
      new RegExp(`^# ${EARTH}.+## Judge.+## Sources.+${ORBIT}`, "s"),
    );

    await report.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
    await report.emulateMediaType("print");
    const printed = await report.$eval(".theme", (theme) => [
      (theme as HTMLElement).innerText,
      getComputedStyle(theme).color,
    ]);
    assert.match(printed[0] ?? "", /True · CRI.+two sides.+https:\/\/en.wikipedia.org.+Checked by Crucible/s);
    assert.doesNotMatch(printed[0] ?? "", /Settings|Copy|Test yourself/);
    assert.deepEqual([printed[1], await report.title()], ["rgb(29, 30, 33)", `${EARTH} · Crucible`]);
    await report.emulateMediaType("screen");

    await press(report, "Is this verdict wrong?");
    await fill(report, "A source", "news.example.org/orbits");
    await press(report, "Check again with it");
    await shows(report, new RegExp(`${CORRECTION}.+news.example.org`, "s"), "#sources");
  });

  test("a verdict marked as wrong turns grey and leaves the library, until a new check replaces it", async () => {
    const page = await world.check(post(1, EARTH), "#post1");
    await world.badge(page, "True · CRI");
    const [{ id }] = await world.exported("checks");
    const report = await world.driver.openOwn(`app.html#/report/${id}`);
    const entries = async () => (await world.exported("library")).length;
    await press(report, "Is this verdict wrong?");
    for (const wrong of [true, false, true]) {
      await report.click("#dispute input");
      await shows(report, wrong ? "You marked this as wrong" : "True · CRI", "#answer");
      assert.equal(await entries(), wrong ? 0 : 1);
    }
    await page.bringToFront();
    assert.match((await world.badge(page, "You marked this as wrong")).classes, /grey/);

    await press(report, "Check again with it");
    await shows(report, "The source is empty");
    await fill(report, "A source", CORRECTION);
    await press(report, "Check again with it");
    await shows(report, /True · CRI.+centre of mass.+Supplied by you/s);
    assert.ok(
      world.model.prompts.some(
        (prompt) => prompt.includes("You are the Advocate") && prompt.includes(CORRECTION),
      ),
    );
    await page.bringToFront();
    await world.badge(page, "True · CRI");
    const marks = (await world.exported("checks")).map((record) => record.marked_wrong);
    assert.deepEqual([marks, await entries()], [[true, undefined], 1]);
  });
});
