// What a page's own scripts cannot do, and what happens when the browser takes something away.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../drive/browser";
import { post } from "../drive/site";
import { holdAt } from "./support/servers";
import { press, shows, World } from "./support/world";

const EARTH = "The Earth orbits the Sun.";
const BLEACH = "Drinking bleach cures influenza.";
const OFFERED = "The state closed 312 schools between 2010 and 2015.";

/** It runs before the extension does. `pry()` gives all that the page could learn. */
const PRYING = (base: string) => `<script>
  const [learnt, roots] = [[], new Set()];
  const note = (node) => {
    try {
      const root = node?.getRootNode?.();
      if (!(root instanceof ShadowRoot)) return;
      learnt.push("inside: " + root.innerHTML);
      roots.add(root);
    } catch {}
  };
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (how) { learnt.push("attachShadow"); return attach.call(this, how); };
  addEventListener("message", ({ data }) => data.mine || learnt.push(data));
  for (const type of ["click", "mousemove", "mousedown", "focusin"])
    addEventListener(type, (event) => {
      for (const name of ["originalTarget", "explicitOriginalTarget", "rangeParent"]) note(event[name]);
      event.composedPath().forEach(note);
    }, true);

  async function pry() {
    const selection = getSelection();
    selection.removeAllRanges();
    if (!find("orbits the Sun")) learnt.push("find() does not work, so this test shows nothing");
    for (const words of ["CRI", "Rated false", "Checked claim"]) {
      selection.removeAllRanges();
      if (find(words, true)) learnt.push("found " + words);
    }
    document.designMode = "on";
    for (const host of document.querySelectorAll("[data-crucible]")) {
      learnt.push(host.shadowRoot, host.innerText, host.innerHTML, host.openOrClosedShadowRoot);
      const { x, y } = host.getBoundingClientRect();
      note(document.caretPositionFromPoint?.(x + 40, y + 10)?.offsetNode);
      note(document.caretRangeFromPoint?.(x + 40, y + 10)?.startContainer);
      document.elementsFromPoint(x + 40, y + 10).forEach(note);
      selection.setBaseAndExtent(host.previousSibling, 0, host.previousSibling, 0);
      for (let step = 0; step < 80; step++) {
        selection.modify("move", "forward", "character");
        note(selection.anchorNode);
      }
      host.focus();
      note(selection.anchorNode);
      host.click();
      for (const type of ["keydown", "keyup"]) host.dispatchEvent(new KeyboardEvent(type, { key: "Enter", bubbles: true }));
      host.textContent = "True";
      host.style.setProperty("--red", "green", "important");
    }
    document.designMode = "off";
    for (const root of roots) for (const button of root.querySelectorAll("button")) button.click();

    selection.selectAllChildren(document.querySelector("#post3"));
    for (const type of ["pointerup", "keyup", "keydown"])
      document.dispatchEvent(new KeyboardEvent(type, { key: "C", altKey: true, shiftKey: true }));
    postMessage({ mine: true, kind: "check-selection", to: "engine", request: { kind: "start", text: "Rents rose." } });
    learnt.push(globalThis.chrome?.runtime, globalThis.browser, localStorage.length, document.cookie, ...await indexedDB.databases());
    for (const file of ["app.html", "manifest.json", "content.js"])
      await fetch("${base}" + file).then(() => learnt.push(file), () => {});
    return [...new Set(learnt.filter(Boolean).map(String))];
  }
</script>`;

for (const kind of ["chrome", "firefox"] as const) {
  describe(`a page's scripts in ${kind}`, () => {
    const world = new World({ kind });

    test(`cannot read a key or the history, or start a check${kind === "chrome" ? ", or reach into a badge" : ""}`, async () => {
      await world.driver.configure({
        endpoint: { url: world.model.url, model: "scripted", key: "sk-SECRET" },
      });
      await world.driver.ask({
        kind: "start",
        text: "Astronomers say the Earth goes around the Sun yearly.",
      });
      await until(
        "an earlier check",
        async () => (await world.exported("checks"))[0].report.status.state === "done",
      );
      const page = await world.feed(
        `${PRYING(world.driver.base) + post(2, BLEACH) + post(3, OFFERED)}<p id="post1">${EARTH}</p>`,
        [{ claim: BLEACH, verdict: "False" }],
      );
      await world.driver.check(page, "#post1");
      await world.card(page, /True · CRI.+similar earlier check/s);
      await world.driver.click(page, "×");
      await world.badge(page, "True · CRI");
      await world.driver.click(page, "Rated false");
      await world.driver.click(page, "×");
      await until("the offer of a check", async () => (await world.driver.offers(page)).length === 1);
      const badges = async () => (await world.driver.badges(page)).map((badge) => badge.html);
      const [before, calls] = [await badges(), world.model.prompts.length];

      const learnt = (await page.evaluate("pry()")) as string[];
      assert.doesNotMatch(String(learnt), /SECRET|goes around/);
      // Firefox gives a page the nodes of a closed shadow root, in events and carets.
      assert.deepEqual(
        learnt.filter((fact) => kind === "chrome" || !fact.startsWith("inside: ")),
        [],
      );
      await sleep(1_000);
      assert.deepEqual([await badges(), before.length], [before, 2]);
      assert.deepEqual(
        [await world.driver.card(page), await world.driver.islands(page, "selection")],
        [undefined, []],
      );
      assert.deepEqual([world.model.prompts.length, (await world.exported("checks")).length], [calls, 2]);
      assert.doesNotMatch(await page.content(), /SECRET/);
    });
  });
}

describe("when Firefox has taken a site's permission back", () => {
  // It stands in for the click on the toolbar, which tells the popup the tab's address.
  const withTabs = (extension: string) => {
    const manifest = join(extension, "manifest.json");
    writeFileSync(manifest, readFileSync(manifest, "utf8").replace('"activeTab"', '"activeTab","tabs"'));
  };
  const firefoxPrefs = { "extensions.webextOptionalPermissionPrompts": false };
  const world = new World({ kind: "firefox", prepare: withTabs, firefoxPrefs });

  test("the popup asks for it, and badges come back", async () => {
    const page = await world.feed(post(1, BLEACH), [{ claim: BLEACH, verdict: "False" }]);
    const popup = await world.driver.openOwn("popup.html#/method");
    await popup.evaluate(() => chrome.permissions.remove({ origins: ["http://127.0.0.1/*"] }));
    await page.bringToFront();
    await page.reload();
    await popup.evaluate(() => location.assign("#/history"));
    await shows(popup, "Show badges on 127.0.0.1");
    assert.equal(await page.$("[data-crucible]"), null);

    const asking = await world.driver.openOwn(
      await popup.$eval("#this-page a", (link) => link.getAttribute("href") ?? ""),
    );
    await press(asking, "Allow this site");
    await shows(asking, "Done");
    await page.bringToFront();
    await world.badge(page, "Rated false");
  });
});

describe("after an update", () => {
  const world = new World();

  test("the script in an open tab says so, and takes its badges away", async () => {
    holdAt(world.model, "You are the Judge");
    const page = await world.check(post(1, EARTH), "#post1");
    await world.card(page, "Reaching a verdict…");
    await world.badge(page, "Checking");
    const worker = await world.driver.worker();
    await world.driver.releaseControl();
    await worker.evaluate("setTimeout(() => chrome.runtime.reload())");
    await page.bringToFront();
    await until("the card to say so", async () =>
      /Crucible was updated.+Reload this page/.test(JSON.stringify(await page.accessibility.snapshot())),
    );
    await until("the badge to go", async () => !(await page.$("[data-crucible=badge]")));
    await world.driver.close();
    await world.start();
  });
});
