// axe on every page and card, the keyboard, zoom, forced colours, reduced motion and right-to-left pages.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import type { Page } from "puppeteer-core";
import { until } from "../drive/browser";
import { post } from "../drive/site";
import { assertAccessible, assertReflows } from "./support/axe";
import { holdAt } from "./support/servers";
import { press, shows, World } from "./support/world";

const EARTH = "The Earth orbits the Sun.";
const BLEACH = "Drinking bleach cures influenza.";
const OURS = "[data-crucible]";

/** axe cannot see into a closed shadow root. */
function openShadowRoots(extension: string): void {
  const path = join(extension, "content.js");
  writeFileSync(path, readFileSync(path, "utf8").replace('mode:"closed"', 'mode:"open"'));
}

/** The router's own list, so that a new page cannot be forgotten. */
function routes(): string[] {
  const arms = readFileSync("crates/ui/src/lib.rs", "utf8").matchAll(/^ {8}"([a-z-]+)".* =>/gm);
  return [...arms].map(([, name]) => name ?? "");
}

function focused(page: Page): Promise<string> {
  return page.evaluate(() => {
    const active = document.activeElement?.shadowRoot?.activeElement ?? document.activeElement;
    return active?.ariaLabel ?? active?.textContent ?? "";
  });
}

async function tabTo(page: Page, label: string): Promise<void> {
  for (let presses = 0; presses < 60; presses += 1) {
    await page.keyboard.press("Tab");
    if ((await focused(page)).startsWith(label)) return;
  }
  assert.fail(`Tab never reaches “${label}”`);
}

function box(page: Page, selector: string): Promise<DOMRect> {
  return page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
}

async function emulate(page: Page, name: string, value: string): Promise<void> {
  await (await page.createCDPSession()).send("Emulation.setEmulatedMedia", { features: [{ name, value }] });
}

describe("accessibility", () => {
  const world = new World({ prepare: openShadowRoots });

  test("every page passes axe, has one heading, and fits a narrow window", async () => {
    await world.driver.configure({ log: true, whole_protocol: true });
    const text = JSON.stringify({ claim: BLEACH, rating: "False", url: "https://facts.example/1" });
    await world.driver.ask({ kind: "import", name: "library.jsonl", text });
    const page = await world.report(EARTH);
    await press(page, "More framings");
    await press(page, "Ask the camps");
    await shows(page, "Simulated reason");
    const argument: Record<string, string> = {
      report: page.url().split("/").at(-1) ?? "",
      allow: world.site.url,
    };
    assert.ok(routes().includes("welcome"));
    for (const path of [
      ...routes().map((name) => `app.html#/${name}/${argument[name] ?? ""}`),
      "popup.html",
    ]) {
      await page.goto(world.driver.base + path);
      await page.reload();
      await page.waitForSelector(path.includes("report") ? "#deeper table" : "main h1");
      // The engine answers in order, so after this the page has its data.
      await world.driver.ask({ kind: "library", query: "" });
      await page.$$eval("details", (all) => all.map((details) => details.setAttribute("open", "")));
      assert.equal((await page.$$("h1")).length, 1, path);
      await assertAccessible(page);
      if (path === "popup.html") assert.ok((await box(page, "body")).width * 2 < 800);
      else await assertReflows(page);
    }
  });

  test("badges, offers and cards pass axe on light and dark sites", async () => {
    const posts = post(1, EARTH) + post(2, BLEACH) + post(3, "Unemployment rose by 40 percent in 2023.");
    for (const style of ["", "<style>body { background: #000; color: #eee }</style>"]) {
      const page = await world.feed(style + posts, [
        { claim: BLEACH, rating: "False", url: "https://facts.example/1" },
      ]);
      await world.driver.click(page, "Rated false");
      await world.card(page, "as written");
      await assertAccessible(page, OURS);
      world.model.script = () => 401;
      await world.driver.check(page, "#post1");
      await world.card(page, "did not accept the key");
      await assertAccessible(page, OURS);
      world.model.script = () => undefined;
      await world.driver.click(page, "Retry from there");
      await world.card(page, "True · CRI");
      await world.debate(page, "JUDGE");
      await assertAccessible(page, OURS);
      await world.driver.ask({ kind: "clear", store: "checks" });
    }
  });

  test("the keyboard alone works a card, and gets its place back", async () => {
    const page = await world.check(post(1, EARTH), "#post1");
    await world.card(page, "True · CRI");
    assert.match(await page.$eval(">>> [role=status]", (status) => status.textContent ?? ""), /^True · CRI/);
    await page.keyboard.press("Escape");
    await world.badge(page, "True · CRI");
    await tabTo(page, "True · CRI");
    await page.keyboard.press("Enter");
    await world.card(page, "Full report");
    assert.equal(await focused(page), "Crucible check");
    await tabTo(page, "Edit");
    await page.keyboard.press("Enter");
    await tabTo(page, "Keep the old one");
    await page.keyboard.press("Enter");
    assert.equal(await focused(page), "Edit");
    await page.keyboard.press("Escape");
    assert.match(await focused(page), /^True · CRI/);
  });

  test("the keyboard alone checks a claim in the popup, and each step is announced", async () => {
    const popup = await world.driver.openOwn("popup.html");
    await tabTo(popup, "A claim to check");
    await popup.keyboard.type(`${EARTH}\n`);
    await shows(popup, "True · CRI", ".spoken[role=status]");
    await popup.waitForSelector("#self-test");
    for (const label of ["Test yourself", "Start"]) {
      await tabTo(popup, label);
      await popup.keyboard.press("Enter");
    }
    await until("the question to have the focus", async () =>
      (await focused(popup)).startsWith("On your own"),
    );
  });

  test("on a right-to-left page the badge and card follow the text, and the card stays in a zoomed window", async () => {
    const style = "<style>body { direction: rtl } article { width: 500px }</style>";
    const page = await world.check(style + post(1, "كوكب الأرض يدور حول الشمس."), "#post1");
    await world.badge(page, "True · CRI");
    const [text, badge, card] = [
      await box(page, "#post1"),
      await box(page, "[data-crucible=badge] >>> .badge"),
      await box(page, ">>> .card"),
    ];
    assert.ok(Math.abs(badge.right - text.right) < 1 && card.right < text.left && card.left > 0);
    assert.equal(await page.$eval(">>> .claim p", (claim) => getComputedStyle(claim).direction), "rtl");

    await page.setViewport({ width: 550, height: 380 });
    await until("the card to fit", async () => {
      const { left, top, right, bottom } = await box(page, ">>> .card");
      return left >= 0 && top >= 0 && right <= 550 && bottom <= 380;
    });
  });

  test("reduced motion hides growing text, and forced colours keep the marks", async () => {
    const release = holdAt(world.model, "You are the Advocate");
    const page = await world.check(post(1, EARTH), "#post1");
    await world.debate(page, "ADVOCATE");
    const isGrowing = () => page.$eval(">>> .live p", (text) => text.checkVisibility());
    assert.equal(await isGrowing(), true);
    await emulate(page, "prefers-reduced-motion", "reduce");
    assert.equal(await isGrowing(), false);
    release();

    await world.driver.configure({ whole_protocol: true });
    const report = await world.report(EARTH);
    await emulate(report, "forced-colors", "active");
    const paint = (selector: string, property: string) =>
      report.$eval(selector, (found, name) => getComputedStyle(found).getPropertyValue(name), property);
    for (const mark of [".track .after", ".track .settled", ".bar span"])
      assert.notEqual(await paint(mark, "background-color"), await paint("body", "background-color"), mark);
    assert.equal(await paint(".badge path", "stroke"), await paint("h1", "color"));
  });
});
