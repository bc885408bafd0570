// A lab study, on the server's plain pages.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import type { Page } from "puppeteer-core";
import { StudyServer } from "./support/study-server";
import { shows, World } from "./support/world";

async function follow(page: Page, label: string): Promise<void> {
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `${await page.title()} is too wide for its window`);
  await Promise.all([
    page.waitForNavigation(),
    page.click(`:is(a, button)::-p-text(${JSON.stringify(label)})`),
  ]);
}

/** Answers the open session, and gives each page's text. */
async function sit(page: Page, belief: (text: string) => number): Promise<string[]> {
  const texts: string[] = [];
  await follow(page, "Answer the questions");
  while (await page.$("[name=rating]")) {
    const text = await page.$eval("form", (form) => form.innerText);
    await page.click(`[name=rating][value="${text.match(/choose (\d)/)?.[1] ?? belief(text)}"]`);
    for (const other of await page.$$('[name=credibility][value="5"], [name=share][value="2"]'))
      await other.click();
    if (texts.push(text) === 1) await (await page.$("textarea"))?.type("=A hunch");
    await follow(page, "Next");
  }
  return texts;
}

describe("a lab study", () => {
  const world = new World();
  const server = new StudyServer();
  before(async () => {
    const twoClaims = server.read("lab.toml").split("[[claim]]").slice(0, 3).join("[[claim]]");
    // With this seed, the first to join as "Left" with a degree is in the ACRD arm.
    server.write(
      "lab.toml",
      twoClaims
        .replace(/seed = "\w+"/, 'seed = "a-seed-for-the-lab-1"')
        .replace("# completion_code", "completion_code"),
    );
    server.run("study", "freeze", "lab.toml");
    await server.start("lab.toml");
  });
  after(() => server.close());

  test("runs from consent through a follow-up wave to the dashboard's report", async () => {
    const link = `${server.url}/join/lab-example?PROLIFIC_PID=5fabc`;
    const page = await world.driver.open(link);
    await page.setViewport({ width: 360, height: 740 });
    await shows(page, /In short[\s\S]+How to leave[\s\S]+how long you took/);
    assert.deepEqual([server.rows("participants"), await world.driver.browser.cookies()], [[], []]);
    for (const choice of ['[value="Left"]', '[value="Degree"]', "[name=agree]"]) await page.click(choice);
    await follow(page, "Join the study");

    const isTrue = (text: string) => text.includes("warmer");
    const main = await sit(page, (text) => (text.includes("Experts put") ? (isTrue(text) ? 7 : 1) : 4));
    const count = (words: string) => main.filter((text) => text.includes(words)).length;
    assert.deepEqual(
      [main.length, count("Suppose that"), count("Experts put"), count("are reading")],
      [10, 4, 2, 2],
    );
    await shows(page, /completion code is C1A2B3C4[\s\S]+Session 2: opens on/);

    await server.passDays(14);
    await page.goto(link);
    await follow(page, "Continue");
    assert.equal((await sit(page, (text) => (isTrue(text) ? 6 : 3))).length, 2);
    await shows(page, "Session 2: finished");
    assert.doesNotMatch(await page.content(), /C1A2B3C4/);

    const [{ id, hash }] = server.rows("participants");
    const ratings = server.events(id).filter((event) => event.kind === "rating");
    assert.equal(hash, JSON.parse(server.read("lab.freeze.json")).versions[0].hash);
    assert.ok(ratings.length === 10 && ratings.every((event) => event.latency_ms > 0 && event.hash === hash));
    server.run("study", "export", "lab-example", "--out", "data");
    assert.match(server.read("data/ratings.csv"), /,'=A hunch,/);
    const { acrd } = JSON.parse(server.run("study", "analyze", "data")).arms;
    assert.deepEqual([acrd.discernment, acrd.waves.two_weeks.discernment, acrd.inattention], [1, 0.5, 0]);

    await page.goto(`${server.url}/dashboard`);
    await page.type("[name=token]", server.token);
    await follow(page, "Sign in");
    await follow(page, "Judging claims");
    await shows(page, /Finished two_weeks\s+1 \(100%\)/);
    await follow(page, "Open the report");
    await shows(page, /Discernment[\s\S]+acrd\s+1\.0000/);
  });
});
