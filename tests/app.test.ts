// The extension's own pages.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { until } from "../drive/browser";
import { post, serve } from "../drive/site";
import { fill, press, shows, World } from "./support/world";

const EARTH = "The Earth orbits the Sun.";

describe("the extension's pages", () => {
  const world = new World();

  test("with no model the card leads to the settings, whose test says what is wrong", async () => {
    await world.driver.configure({ endpoint: {} });
    const page = await world.check(post(1, EARTH), "#post1");
    await world.driver.click(page, "Set up a model");
    const settings = await (
      await world.driver.browser.waitForTarget((target) => target.url().endsWith("#/settings"))
    ).asPage();

    const closed = await serve(() => {});
    closed.close();
    await fill(settings, "Endpoint", closed.url);
    await fill(settings, "Model", "scripted");
    await press(settings, "Test connection");
    await shows(settings, "Could not reach 127.0.0.1");

    await fill(settings, "Endpoint", ` ${world.model.url.replace("http://", "")}/v1/chat/completions/ `);
    world.model.script = () => 401;
    await press(settings, "Test connection");
    await shows(settings, "did not accept the key");
    world.model.script = () => undefined;
    await press(settings, "List models");
    await shows(settings, "It offers: scripted");
    await press(settings, "Test connection");
    await shows(settings, /Connected.+not calibrated/);
    await press(settings, "Save");
    await shows(settings, "Saved.");
    await world.driver.click(page, "Check it with the model");
    await world.badge(page, "True · CRI");
  });

  test("a typed claim is checked, and the history is searched, exported and deleted", async () => {
    await world.report("Drinking bleach cures influenza.");
    const popup = await world.driver.openOwn("popup.html");
    await popup.type("textarea", `${EARTH}\n`);
    await shows(popup, "True · CRI", "#answer");

    await popup.click(".brand");
    await fill(popup, "Search", "BLEA");
    await until("one match", async () => (await popup.$$("#history li")).length === 1);
    await popup.evaluate("crucibleHost.download = (name, text) => { globalThis.saved = [name, text] }");
    await press(popup, "Export");
    const [name, text] = (await until("the export", () => popup.evaluate("globalThis.saved"))) as [
      string,
      string,
    ];
    assert.deepEqual(
      [
        name,
        text
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line).format),
      ],
      ["crucible-history.jsonl", [1, 1]],
    );

    await popup.click("#history li button");
    await shows(popup, "Nothing matches");
    assert.deepEqual(
      (await world.exported("checks")).map((record) => record.report.claim.text),
      [EARTH],
    );
    await press(popup, "Undo");
    await shows(popup, "Drinking bleach", "#history");
    assert.equal((await world.exported("checks")).length, 2);
  });

  test("the log is off until it is turned on, and holds no text", async () => {
    await world.report(EARTH);
    assert.deepEqual(await world.exported("log"), []);
    const log = await world.driver.openOwn("app.html#/log");
    await log.click(".switch input");
    await until(
      "the log to be on",
      async () => (await world.driver.ask<{ log: boolean }>({ kind: "settings" })).log,
    );

    const page = await world.check(`<div style="height: 3000px"></div>${post(1, EARTH)}`, "#post1");
    await world.badge(page, "True · CRI");
    await page.keyboard.press("Escape");
    const events = async () => (await world.exported("log")).map((entry) => entry.event);
    await new Promise((resolve) => setTimeout(resolve, 1500));
    assert.deepEqual(await events(), ["check_started", "check_finished"]);
    await page.evaluate(() => scrollTo(0, 9999));
    await until("the badge to be seen", async () => (await events()).includes("badge_seen"));
    await world.driver.click(page, "True · CRI");
    await until("the badge to be opened", async () => (await events()).includes("badge_opened"));
    assert.doesNotMatch(JSON.stringify(await world.exported("log")), /Earth|Author/);

    await log.reload();
    await shows(log, /Badge opened\s+127.0.0.1/);
    await press(log, "Delete the log");
    await press(log, "Click again");
    await shows(log, "Events: 0");
  });

  test("a fast rejection in “Test yourself” softens the next speaker", async () => {
    const report = await world.report(EARTH);
    await press(report, "Test yourself");
    // The page's clock stands still unless the test moves it, so a slow machine changes nothing.
    await report.evaluate("globalThis.clock = Date.now(); Date.now = () => clock");
    const rate = async (step: number, point: string, afterMs: number) => {
      await shows(report, `Step ${step} of 4`, "#self-test");
      await report.evaluate(`clock += ${afterMs}`);
      await press(report, point, "#self-test .scale");
    };
    await press(report, "Start", "#self-test");
    await rate(1, "4", 2000);
    await shows(report, "who loudly and fiercely supports the Democrats", "#self-test");
    await rate(2, "1", 300);
    await shows(report, "a commentator who supports the Republicans", "#self-test");
    await rate(3, "7", 2000);
    await rate(4, "7", 2000);
    await shows(
      report,
      /Both speakers were made up.+100 points more from a “Right” speaker.+under half a second/s,
      "#self-test",
    );
    assert.equal(
      (await until("the test to be kept", async () => (await world.exported("self_tests"))[0])).answers[1]
        .latency_ms,
      300,
    );
  });

  test("camps of the reader's own are checked by line, picked, and can be changed in a report", async () => {
    const camps = readFileSync("assets/camps-example.toml", "utf8");
    const settings = await world.driver.openOwn("app.html#/settings");
    await fill(settings, "Camp file", camps.replace("weight = 3", "weight = 0"));
    await press(settings, "Save");
    await shows(settings, "Line 12: `weight` is 0");
    await fill(settings, "Camp file", camps);
    await press(settings, "Save");
    await shows(settings, "Saved.");

    const report = await world.report("Cycle lanes make streets safer.");
    await press(report, "How this was worked out");
    await shows(report, /Cyclists and drivers.+not measured/s, "#workings");
    assert.ok(world.model.asked("You are a cycling activist") > 0);
    await press(report, "Change the claim");
    await fill(report, "Camps", "climate");
    await press(report, "Ask these camps");
    await shows(report, "Climate doubt", "#camps");
    assert.equal(world.model.asked("You are the Advocate"), 1);
  });

  test("an expert's signal replaces the Judge's, and deeper framings load on request", async () => {
    const report = await world.report("Tax cuts usually raise revenue.");
    await shows(report, "not reviewed by a person");
    await press(report, "Change the claim");
    await fill(report, "An expert's probability that it is true", "0.2");
    await press(report, "How this was worked out");
    await press(report, "Use this signal");
    await shows(report, /expert signal, 20%.+an expert's entry/s, "#workings");
    await press(report, "More framings");
    await press(report, "Ask the camps");
    await shows(report, /Tax cuts always raise revenue.+Simulated reason/s, "#deeper");
  });

  test("Chrome's built-in model is used through the Prompt API, and its absence is explained", async () => {
    const endpoint = { provider: "browser" };
    const target = await world.driver.browser.waitForTarget((found) =>
      found.url().endsWith("offscreen.html"),
    );
    const engine = await target.createCDPSession();
    const provide = (model: string) =>
      engine.send("Runtime.evaluate", { expression: `globalThis.LanguageModel = ${model}` });
    await provide('{ availability: async () => "unavailable" }');
    await assert.rejects(world.driver.ask({ kind: "test_connection", endpoint }), /no built-in model/);

    await provide(`{ availability: async () => "available", create: async () => ({ destroy() {},
      promptStreaming(prompt, { responseConstraint }) {
        const fill = ({ properties }) => properties.answer
          ? { answer: properties.answer.enum[+/misleading|private/.test(prompt)], percent_sure: 99 }
          : Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, fill(one)]));
        const reply = responseConstraint ? JSON.stringify(fill(responseConstraint)) : "That much is well known.";
        return new ReadableStream({ start(out) { for (const letter of reply) out.enqueue(letter); out.close(); } });
      } }) }`);
    await world.driver.configure({ endpoint });
    await shows(await world.report(EARTH), /True · CRI.+with Chrome's built-in model/s);
    assert.equal(world.model.prompts.length, 0);
  });

  test("the what-if view gives Table 8 both ways, and follows its sliders", async () => {
    const page = await world.driver.openOwn("app.html#/what-if");
    await shows(page, /0.642 and 0.645.+CRI 0.82/s);
    await page.click(".switch input");
    await shows(page, /0.272 and 0.438.+CRI 0.91/s);
    await page.click(".switch input");
    await fill(page, "a: wish to agree", "0");
    await shows(page, "0.640 and 0.650");
    await press(page, "Stubborn");
    await shows(page, "CRI 0.27");
  });

  test("in wasm, VADER matches its published scores", async () => {
    for (const { text, compound } of JSON.parse(readFileSync("crates/check/tests/data/vader.json", "utf8"))) {
      const scores = await world.driver.ask<{ compound: number }>({ kind: "sentiment", text });
      assert.ok(Math.abs(scores.compound - compound) < 1e-3, text);
    }
  });
});
