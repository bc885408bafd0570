// `cargo xtask bench feed`: how soon a badge, the card and the popup show, and what scrolling costs the page.

import { readFileSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import { type Driver, until } from "../drive/browser";
import { post, site, virtualFeed } from "../drive/site";
import { embedded, type Figures, fillerEntries, importRows, isChrome, median, options, run } from "./common";
import { readPosts } from "./posts";

const POSTS = 1_000;
const HISTORY = 5_000;

type Pair = { text: string; claim: string; same: boolean };

const { posts } = readPosts(options.posts);
const lines = readFileSync("evals/pairs-social.jsonl", "utf8").trim().split("\n");
const rewordings = lines
  .map((line): Pair => JSON.parse(line))
  .filter((pair) => pair.same)
  .slice(0, 60);
const server = await site();

/** From a post's arrival to the frame that shows its badge. Null if it gets none. */
function badgeMs(page: Page, html: string): Promise<number | null> {
  return page.evaluate(async (html) => {
    const start = performance.now();
    document.body.innerHTML = html;
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector("[data-crucible]") && performance.now() - start < 1_500);
    return document.querySelector('[data-crucible="badge"]') && performance.now() - start;
  }, html);
}

async function badges(driver: Driver): Promise<Figures> {
  const page = await driver.open(server.page("<p>A feed"));
  const [times, cardTimes]: [number[], number[]] = [[], []];
  // The first few load the models.
  for (const [at, { text }] of rewordings.entries()) {
    const time = await badgeMs(page, post(at, text));
    if (time && at >= 5) times.push(time);
  }
  await until("a badge", () => badgeMs(page, post(0, rewordings[0]?.claim ?? "")));
  await page.evaluate(`addEventListener("click", async ({ timeStamp }) => {
    do await new Promise(requestAnimationFrame); while (!document.querySelector('[data-crucible="card"]'));
    window.cardMs = performance.now() - timeStamp;
  }, true)`);
  for (let round = 0; round < 7; round += 1) {
    await driver.click(page, "Rated false");
    cardTimes.push(Number(await until("the card", () => page.evaluate("window.cardMs"))));
    await page.evaluate("window.cardMs = 0");
    await page.keyboard.press("Escape");
  }
  await page.close();
  return { badge_ms: median(times), badges_timed: times.length, card_ms: median(cardTimes) };
}

/** Scrolls past the posts twice over. Only Chromium tells what its main thread and heap did. */
async function scroll(driver: Driver): Promise<{ busyMs: number; longTasks: number; growth: number }> {
  const texts = Array.from({ length: 2 * POSTS }, (_, at) =>
    at % 10 === 3 ? `${rewordings[at % rewordings.length]?.text}` : `${posts[at % posts.length]}`,
  );
  const page = await driver.open(server.page(virtualFeed(texts)));
  await page.evaluate(`window.longTasks = 0;
    new PerformanceObserver((list) => { longTasks += list.getEntries().length }).observe({ type: "longtask" })`);
  await sleep(1_000);
  const session = await page.createCDPSession();
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const metric = async (wanted: string) =>
    (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === wanted)?.value ??
    Number.NaN;
  const pass = async (from: number) => {
    const before = await metric("TaskDuration");
    await page.evaluate(
      async (from, count) => {
        for (let top = from; top < from + count; top += 4) {
          scrollTo(0, top * 100);
          await new Promise((resolve) => setTimeout(resolve, 100));
        }
      },
      from,
      POSTS,
    );
    const busyMs = ((await metric("TaskDuration")) - before) * 1000;
    await session.send("HeapProfiler.collectGarbage");
    return { busyMs, heap: await metric("JSHeapUsedSize") };
  };
  const [first, second] = [await pass(0), await pass(POSTS)];
  const longTasks = Number(await page.evaluate("longTasks"));
  await page.close();
  return { busyMs: first.busyMs, longTasks, growth: second.heap - first.heap };
}

async function scrolling(driver: Driver): Promise<Figures> {
  if (!isChrome) return { main_thread_ms_a_post: null };
  const on = await scroll(driver);
  await driver.switchSite(server.url, false);
  const off = await scroll(driver);
  return {
    main_thread_ms_a_post: (on.busyMs - off.busyMs) / POSTS,
    page_alone_ms_a_post: off.busyMs / POSTS,
    long_tasks: on.longTasks,
    page_alone_long_tasks: off.longTasks,
    heap_growth_kb_in_second_thousand: (on.growth - off.growth) / 1000,
  };
}

/** Stores copies of a released record, and starts the engine again so that it reads them. */
async function fillHistory(driver: Driver): Promise<void> {
  const record = JSON.parse(readFileSync("crates/messages/tests/formats/check-1.json", "utf8"));
  const control = await driver.control();
  await control.evaluate(`new Promise((resolve) => {
    indexedDB.open("crucible").onsuccess = ({ target: { result } }) => {
      const [transaction, record] = [result.transaction("checks", "readwrite"), ${JSON.stringify(record)}];
      for (let at = 0; at < ${HISTORY}; at += 1) {
        const id = String(at).padStart(28, "0");
        transaction.objectStore("checks").put(JSON.stringify({ ...record, id, group: id }), id);
      }
      transaction.oncomplete = () => resolve();
    };
  })`);
  await control.evaluate(
    isChrome
      ? "chrome.offscreen.closeDocument()"
      : "browser.runtime.getBackgroundPage().then((page) => page.location.reload())",
  );
  const total = () => driver.ask<{ matching: number }>({ kind: "history", query: "", page: null, shown: [] });
  await until("the history", () =>
    total().then(
      ({ matching }) => matching === HISTORY,
      () => false,
    ),
  );
}

/** From the start of the popup's page to the frame that lists the history. */
async function popupMs(driver: Driver, pauseMs: number): Promise<number> {
  const control = await driver.control();
  await control.bringToFront();
  const times = [];
  for (let round = 0; round < 9; round += 1) {
    // Without one, Firefox is still optimising the last popup's module.
    await sleep(pauseMs);
    const time = await control.evaluate(async () => {
      const start = performance.now();
      const frame = document.body.appendChild(
        Object.assign(document.createElement("iframe"), { src: "popup.html" }),
      );
      do await new Promise(requestAnimationFrame);
      while (!frame.contentDocument?.querySelector("#history li"));
      frame.remove();
      return performance.now() - start;
    });
    times.push(time);
  }
  return median(times);
}

await run("feed", async (driver) => {
  const claims = [...new Set(rewordings.map((pair) => pair.claim))].map((claim) => ({
    claim,
    verdict: "False",
  }));
  await importRows(driver, [...claims, ...fillerEntries(posts, 0, 10_000)]);
  await embedded(driver);
  await driver.switchSite(server.url, true);
  const inPage = { ...(await badges(driver)), ...(await scrolling(driver)) };
  await fillHistory(driver);
  return {
    ...inPage,
    popup_ms: await popupMs(driver, 0),
    popup_after_a_pause_ms: await popupMs(driver, 2_000),
    content_script_kb: statSync("dist/chrome/content.js").size / 1000,
  };
}).finally(() => server.close());
