// Recognising checked claims in a feed.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import { until } from "../drive/browser";
import { post, virtualFeed } from "../drive/site";
import { OTHER } from "./support/markup";
import { shows, World } from "./support/world";

const BLEACH = "Drinking bleach cures influenza.";
const ALUMINIUM = "Some vaccines contain aluminium.";
const LIBRARY = [
  {
    id: "c1",
    claim: BLEACH,
    verdict: "Pants on Fire",
    publisher: "Example Checks",
    date: "2024-05-01",
    url: "https://checks.example/1",
  },
  { id: "c2", claim: "The Moon is made of cheese.", verdict: "Labeled satire" },
  { id: "c3", claim: "Unemployment is at 4%.", verdict: "True", date: "2020-01-01" },
];
const shared = (count: number) => `<button data-testid="retweet" aria-label="${count} reposts"></button>`;

describe("in a feed", () => {
  const world = new World();
  const noBadge = (page: Page) =>
    until("the badge to go", async () => (await world.driver.badges(page)).length === 0);

  test("a rewording inherits the badge, and a denial or a question gets only a link", async () => {
    const texts = [
      "Influenza can be cured by drinking bleach!",
      "Drinking bleach does not cure influenza.",
      "Does drinking bleach cure influenza?",
      "<s>Drinking bleach cures influenza.</s>",
      "Lovely morning for a walk.",
    ];
    const page = await world.feed(texts.map((text, at) => post(at, text)).join(""), LIBRARY);
    const badge = await world.badge(
      page,
      /Rated false\s+Example Checks, 2024-05-01\s+Checked claim: “Drinking bleach/,
    );
    assert.deepEqual([badge.classes, badge.after], ["badge red", texts[0]]);
    const links = async () =>
      (await world.driver.offers(page)).filter((offer) => offer.text.includes("Related check"));
    await until("the links", async () => (await links()).length === 3);
    assert.deepEqual(
      (await links()).map((link) => link.after),
      texts.slice(1, 4).map((text) => text.replace(/<.+?>/g, "")),
    );
    assert.equal((await world.driver.badges(page)).length, 1);

    await world.driver.click(page, "Related check");
    const card = await world.card(page, "The post does not get it, because its negation differs");
    assert.match(card.html, /class="badge grey".+Related check: Rated false/s);
    assert.equal(world.model.prompts.length, 0);
  });

  test("an imported entry gets a CRI when the reader asks, with the fact-check as D", async () => {
    const page = await world.feed(post(1, BLEACH), LIBRARY);
    await world.driver.click(page, "Rated false");
    assert.match((await world.card(page, "Pants on Fire")).html, /href="https:\/\/checks.example\/1"/);
    await world.driver.click(page, "Get its CRI");
    assert.doesNotMatch((await world.badge(page, "Rated false · CRI")).text, /Your AI check/);
    const [{ report }] = await world.exported("checks");
    assert.deepEqual([report.robustness.d, report.robustness.d_source], [0.05, "expert"]);
    assert.equal((await world.driver.badges(page)).length, 1);
  });

  test("a rating that does not map, and a figure that has moved on, are grey", async () => {
    const page = await world.feed(
      post(1, "The Moon is made of cheese.") + post(2, "Unemployment is at 4%."),
      LIBRARY,
    );
    for (const label of ["Rated “Labeled satire”", /Out of date.+2020-01-01/s])
      assert.equal((await world.badge(page, label)).classes, "badge grey");
  });

  test("the reader's own green goes to a post that says no more, and leaves when the check is deleted", async () => {
    await world.report(ALUMINIUM);
    const texts = [
      "Some vaccines contain aluminium, so they cause autism.",
      "There is aluminium in some vaccines.",
    ];
    const page = await world.feed(post(1, texts[0] ?? "") + post(2, texts[1] ?? ""), []);
    await world.badge(page, "True · CRI");
    assert.deepEqual(
      (await world.driver.badges(page)).map((badge) => [badge.classes, badge.after]),
      [["badge green hollow", texts[1]]],
    );
    await world.driver.click(page, "True · CRI");
    await world.debate(page, /ADVOCATE.+Full report/s);

    await world.driver.ask({ kind: "clear", store: "checks" });
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await noBadge(page);
  });

  test("a post is read again when it grows or is edited, and after in-page navigation", async () => {
    const page = await world.feed(`<main>${post(1, "Good morning, all.")}</main>`, LIBRARY);
    await page.$eval("#post1", (text, more) => text.append(` ${more}`), BLEACH);
    await world.badge(page, "Rated false");
    const goneBeforePaint = await page.$eval("#post1", async (text) => {
      text.append(" Just kidding, that is a myth.");
      await Promise.resolve();
      return !document.querySelector('[data-crucible="badge"]');
    });
    assert.ok(goneBeforePaint);
    for (const path of ["/a", "/b"])
      await page.$eval(
        "main",
        (main, path, html) => {
          history.pushState(null, "", path);
          main.innerHTML = html;
        },
        path,
        post(5, BLEACH) + post(6, "Good evening."),
      );
    await world.badge(page, "Rated false");
    assert.deepEqual(
      (await world.driver.badges(page)).map((badge) => badge.after),
      [BLEACH],
    );
  });

  test("a page that removes every badge does not freeze, and a quiet page is left alone", async () => {
    const hostile = `<script>window.changes = 0; new MutationObserver(() => {
      changes += 1;
      document.querySelector("#hostile [data-crucible]")?.remove();
    }).observe(document.body, { childList: true, subtree: true })</script>`;
    const page = await world.feed(
      `${hostile}<div id="hostile">${post(1, BLEACH)}</div>${post(2, BLEACH)}`,
      LIBRARY,
    );
    await world.badge(page, "Rated false");
    await sleep(500);
    const settled = await page.evaluate("changes");
    await sleep(1_000);
    assert.equal(await page.evaluate("changes"), settled);
  });

  test("scrolling 1,000 posts in reused nodes badges each repeat once, with no request", async () => {
    const text = (at: number) =>
      ({ 3: BLEACH, 7: "Drinking bleach never cures influenza." })[at % 10] ?? `Photo ${at}`;
    const page = await world.feed(virtualFeed(Array.from({ length: 1_000 }, (_, at) => text(at))), LIBRARY);
    const requests = await world.driver.watchRequests(page);
    const outcome = await page.evaluate(async () => {
      const [badged, wrong] = [new Set<number>(), new Set<number>()];
      for (let top = 0; top < 1000; top += 7) {
        scrollTo(0, top * 100);
        const due = Array.from({ length: 7 }, (_, at) => top + at).filter((at) => at % 10 === 3 && at < 1000);
        do {
          await new Promise(requestAnimationFrame);
          for (const cell of document.querySelectorAll<HTMLElement>("[data-at]")) {
            const [at, count] = [
              Number(cell.dataset.at),
              cell.querySelectorAll('[data-crucible="badge"]').length,
            ];
            if (count > 0) (count === 1 && at % 10 === 3 ? badged : wrong).add(at);
          }
        } while (!due.every((at) => badged.has(at) || wrong.has(at)));
      }
      return [badged.size, [...wrong]];
    });
    assert.deepEqual(outcome, [100, []]);
    assert.deepEqual([requests, world.model.prompts], [[], []]);

    // The same watch does see a request when there is one.
    await world.report(BLEACH);
    assert.ok(requests.some((url) => url.startsWith(world.model.url)));
  });

  test("viral posts are checked unasked only when that is on, and within the budget", async () => {
    const claims = [
      OTHER,
      "The state closed 312 schools between 2010 and 2015.",
      "Exports fell by 12 percent last year.",
    ];
    const html = claims.map((claim, at) => post(at, claim, shared(at === 0 ? 1_000 : 5_000))).join("");
    const page = await world.feed(html, []);
    await until("three offers", async () => (await world.driver.offers(page)).length === 3);
    assert.deepEqual(
      (await world.driver.offers(page)).map((offer) => offer.text.includes("Viral")),
      [false, true, true],
    );
    assert.equal(world.model.prompts.length, 0);

    await world.driver.configure({ feed: { check_viral: true, daily_budget: 1 } });
    await page.reload();
    await world.badge(page, "True · CRI");
    await until("the other offers", async () => (await world.driver.offers(page)).length === 2);
    assert.deepEqual(
      (await world.exported("checks")).map((check) => check.origin.quote),
      [claims[1]],
    );
  });

  test("when the markup has changed, the popup says so and the selection's button still works", async () => {
    const page = await world.feed(
      `<div id="mastodon"><p class="renamed" style="display: inline">${OTHER}</p></div>`,
      [],
    );
    const select = async () => {
      await page.click(".renamed", { count: 3 });
      return (await world.driver.islands(page, "selection")).length > 0;
    };
    await until("the selection's button", select);
    await world.driver.click(page, "Check this claim");
    await world.badge(page, "True · CRI");
    await shows(await world.driver.popup(), /finds no posts on this page.+Mastodon has changed/);
  });

  test("the log records a library's badge being seen, opened and followed", async () => {
    await world.driver.configure({ log: true });
    const page = await world.feed(post(1, BLEACH), [
      { claim: BLEACH, verdict: "False", url: world.site.page("Why") },
    ]);
    const events = async () =>
      (await world.exported("log")).map(({ event }) => event.replace("library_badge_", ""));
    await world.badge(page, "Rated false");
    await page.bringToFront();
    await until("the sighting", async () => (await events()).length > 0);
    await world.driver.click(page, "Rated false");
    await world.driver.click(page, "127.0.0.1");
    await until("the other events", async () => (await events()).length === 3);
    assert.deepEqual(await events(), ["seen", "opened", "followed"]);
    await shows(await world.driver.openOwn("app.html#/log"), /Library badge followed.+opened.+seen/s);
  });

  test("the content script is at most 50 kB", () => {
    assert.ok(statSync("dist/chrome/content.js").size <= 50_000);
  });

  test("a site that is not switched on is not matched", async () => {
    const page = await world.feed(post(1, BLEACH), LIBRARY);
    await world.badge(page, "Rated false");
    await world.driver.switchSite(world.site.url, false);
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await noBadge(page);
  });

  test("a tab that was open before its site was switched on needs no reload", async () => {
    const first = await world.feed(post(1, BLEACH), LIBRARY);
    await world.driver.switchSite(world.site.url, false);
    const page = await world.driver.open(first.url());
    assert.equal(await page.$("[data-crucible]"), null);
    await world.driver.switchSite(world.site.url, true);
    await world.badge(page, "Rated false");
  });
});
