// A field study, against the real server.

import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import { until } from "../drive/browser";
import { post, serve } from "../drive/site";
import { assertAccessible } from "./support/axe";
import { StudyServer } from "./support/study-server";
import { fill, press, shows, World } from "./support/world";

const HOAX = "Drinking bleach cures influenza.";
const BUTTONS = '<button data-testid="like">Like</button><button data-testid="retweet">Repost</button>';
const FEED = `${post(111222333, HOAX, BUTTONS)}${post(2, "Lovely morning for a walk.")}
  <div style="height: 700px"></div>${post(3, "This one is loaded and never seen.")}`;
/** With the seed below, the first to give each of these answers gets that arm. */
const CAMPS = { badges: "Left", labels: "Right", control: "Neither" };

type Event = { id: string; kind: string; seconds?: number; claim?: string; post?: string };

describe("a field study", () => {
  const server = new StudyServer();
  const world = new World({ folder: server.folder });
  const logged = async (): Promise<Event[]> => (await world.exported("study_log")).map((line) => line.event);
  const kinds = (events: Event[]) => events.map((event) => event.kind + (event.seconds ?? "")).sort();
  const logs = (kind: string, count = 1) =>
    until(
      `${count} of ${kind}`,
      async () => kinds(await logged()).filter((own) => own === kind).length >= count,
    );
  const toolbar = async () => (await world.driver.control()).evaluate(() => chrome.action.getBadgeText({}));
  const feed = () => world.driver.open(world.site.page(FEED));

  /** Every record in the extension's IndexedDB and storage. */
  const stored = async () =>
    (await world.driver.control()).evaluate(`(async () => {
      const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result); });
      const database = await done(indexedDB.open("crucible"));
      const shelves = [...database.objectStoreNames].map((name) => done(database.transaction(name).objectStore(name).getAll()));
      const all = [await Promise.all(shelves), await chrome.storage.local.get(), await chrome.alarms.get("study")];
      database.close();
      return JSON.stringify(all);
    })()`);

  async function consent(page: Page, camp: string): Promise<string> {
    for (const label of [camp, "Degree", "I have read this"])
      await (await page.waitForSelector(`form label::-p-text(${label})`))?.click();
    await press(page, "Join the study");
    await shows(page, "A study is on");
    await until("the toolbar's badge", async () => (await toolbar()) === "ON");
    await world.driver.ask({ kind: "sync_study", at_once: false });
    return (await world.driver.ask<{ membership: { participant: string } }>({ kind: "study" })).membership
      .participant;
  }

  const offer = (code: string) => world.driver.openOwn(`app.html#/study/${encodeURIComponent(code)}`);
  const join = async (camp: string) => consent(await offer(`${server.url}/join/field-example`), camp);

  before(async () => {
    const relay = `[relay]\nendpoint = "${world.model.url}"\nmodel = "the-studys-model"\n`;
    const study = server
      .read("field.toml")
      .replace('"x.com", "bsky.app"', '"127.0.0.1"')
      .replace(/seed = "\w+"/, 'seed = "a-seed-for-the-field-10"');
    server.write("field.toml", study + relay);
    server.write(
      "library.jsonl",
      JSON.stringify({
        id: "bleach",
        claim: HOAX,
        verdict: "FALSE",
        cri: 0.86,
        publisher: "Example Checks",
        url: world.site.page("A source"),
      }),
    );
    await server.start("field.toml");
  });
  afterEach(async () => {
    if (await world.driver.ask({ kind: "study" })) await world.driver.ask({ kind: "withdraw" });
  });
  after(() => server.close());

  test("without consent, nothing is stored or sent", async (context) => {
    const heard: string[] = [];
    const witness = await serve(async (request, response) => {
      heard.push(`${request.method} ${request.url}`);
      response.end(await (await fetch(server.url + request.url)).text());
    });
    context.after(() => witness.close());
    await world.driver.switchSite(world.site.url, true);
    const [onDevice, onServer] = [await stored(), server.dump()];

    const page = await offer(`field-example+5fabc@${new URL(witness.url).host}`);
    await shows(
      page,
      /What is recorded[\s\S]+like button[\s\S]+What is not recorded[\s\S]+The text of posts/,
    );
    await assertAccessible(page);
    await press(page, "Join the study");
    await press(page, "No, thanks");
    const browsing = await feed();
    await browsing.click("[data-testid=like]");
    // Even a content script that reports unbidden gets nothing logged.
    const request = {
      kind: "observe",
      post: { id: "1", text: HOAX, thread: [], links: [], has_media: false },
      deed: { kind: "like" },
    };
    const reply = await world.driver.asContentScript(
      browsing,
      (request) => chrome.runtime.sendMessage({ to: "engine", request }),
      request,
    );
    assert.equal(reply.value.kind, "done");
    await sleep(3_500);
    await world.driver.ask({ kind: "sync_study", at_once: true });
    assert.deepEqual(heard, ["GET /api/v1/studies/field-example"]);
    assert.deepEqual([await stored(), server.dump(), await toolbar()], [onDevice, onServer, ""]);
  });

  test("join, consent, browse, go offline, restart, upload and withdraw", async () => {
    const invitation = await world.driver.open(`${server.url}/join/field-example?PROLIFIC_PID=5fabc`);
    const code = await invitation.$eval("#code", (element) => element.textContent ?? "");
    let study = await world.driver.openOwn("app.html#/study");
    await fill(study, "The study's link or code", code);
    await press(study, "Read about it");
    const id = await consent(study, CAMPS.badges);
    assert.equal(server.rows("recruits")[0].prolific_pid, "5fabc");

    await server.kill();
    const page = await feed();
    await world.badge(page, "Rated false · CRI 0.86");
    await Promise.all([logs("post_seen3", 2), logs("badge_seen")]);
    for (const button of ["like", "retweet"]) await page.click(`[data-testid=${button}]`);
    await world.driver.click(page, "Rated false");
    await world.driver.click(page, "Not helpful");
    await world.driver.asContentScript(
      page,
      (selector) =>
        chrome.dom
          .openOrClosedShadowRoot(document.querySelector(selector) as HTMLElement)
          ?.querySelector("a")
          ?.click(),
      "[data-crucible=card]",
    );
    await logs("source_opened");
    const offline = await logged();
    const wanted =
      "badge_seen expanded feedback heartbeat like post_seen1 post_seen1 post_seen3 post_seen3 share source_opened would_badge";
    assert.equal(kinds(offline).join(" "), wanted);
    assert.doesNotMatch(JSON.stringify(offline), /111222333|Drinking|Author/);

    await world.driver.close();
    await world.start();
    await until("the toolbar's badge", async () => (await toolbar()) === "ON");
    study = await world.driver.openOwn("app.html#/study");
    await shows(study, /Could not reach[\s\S]+12 records, of which 11 have yet to be sent/);
    await assertAccessible(study);
    await server.start();
    for (const _ of [1, 2]) await world.driver.ask({ kind: "sync_study", at_once: false });
    assert.deepEqual(server.events(id), offline);
    const { badges } = JSON.parse(await server.get("/dashboard/field-example/files/results.json")).arms;
    assert.deepEqual([badges.posts_seen, badges.share_rate_false, badges.cri_seen], [2, 1, 0.86]);

    await press(study, "Pause");
    await until("the paused badge", async () => (await toolbar()) === "II");
    const paused = await feed();
    await paused.click("[data-testid=like]");
    await sleep(1_500);
    assert.deepEqual([await logged(), await world.driver.badges(paused)], [offline, []]);
    await paused.close();
    await press(study, "Resume");

    // The study's model answers, though the reader has none.
    await world.driver.configure({ endpoint: { url: "", model: "" } });
    await world.card(await world.check(post(9, "The Earth orbits the Sun."), "#post9"), /CRI \d/);
    await logs("check_asked");
    assert.equal(server.rows("quotas").find((row) => row.name === "relay").used, world.model.prompts.length);

    await press(study, "Withdraw and delete my data");
    await press(study, "Click again to delete");
    await shows(study, /You have withdrawn[\s\S]+What this study was about/);
    await until("the badge to go", async () => (await toolbar()) === "");
    assert.doesNotMatch(
      JSON.stringify(server.dump()) + (await stored()),
      new RegExp(`${id}|5fabc|post_seen"`),
    );
  });

  test("the control arm sees nothing, cannot check, and logs what would have been badged", async () => {
    const id = await join(CAMPS.control);
    const page = await feed();
    await logs("post_seen3", 2);
    await until("the match", async () => String(await stored()).includes('\\"kind\\":\\"would_badge'));
    assert.doesNotMatch(JSON.stringify(await logged()), /would_badge|FALSE|bleach/);
    assert.equal(await page.$("[data-crucible]"), null);
    await world.driver.check(page, "#post2");
    await world.card(page, "Checks are turned off");
    assert.equal(world.model.prompts.length, 0);

    // No program can allow an extension in a private window, so this speaks to the engine as the background would.
    const like = {
      kind: "observe",
      post: { id: "1", text: "A walk", thread: [], links: [], has_media: false },
      deed: { kind: "like" },
    };
    for (const [url, incognito] of [
      [page.url(), true],
      ["http://localhost/", false],
      [page.url(), false],
    ]) {
      const message = {
        to: "offscreen",
        sender: { kind: "page", url, allowed: true, incognito },
        request: like,
      };
      await (await world.driver.control()).evaluate(
        (message) => chrome.runtime.sendMessage(message),
        message,
      );
    }
    await world.driver.ask({ kind: "sync_study", at_once: false });
    assert.equal(
      kinds(server.events(id)).join(" "),
      "check_asked heartbeat like post_seen1 post_seen1 post_seen3 post_seen3 would_badge",
    );

    // A withdrawal while offline reaches the server later.
    await server.kill();
    assert.deepEqual([await world.driver.ask({ kind: "withdraw" }), await logged()], [null, []]);
    await server.start();
    await world.driver.ask({ kind: "sync_study", at_once: false });
    assert.deepEqual([server.rows("participants"), await world.driver.ask({ kind: "study" })], [[], null]);
  });

  test("the labels arm gets no CRI, and the personal link withdraws without the extension", async () => {
    const invitation = await world.driver.open(
      `${server.url}/join/field-example?PROLIFIC_PID=6a&SESSION_ID=7b`,
    );
    await invitation.bringToFront();
    const popup = await world.driver.popup();
    const link = await popup.waitForSelector("a::-p-text(Join this study)");
    await consent(
      await world.driver.openOwn((await link?.evaluate((a) => a.getAttribute("href"))) ?? ""),
      CAMPS.labels,
    );
    assert.equal(server.rows("recruits")[0].prolific_session, "7b");
    const page = await feed();
    const badge = await world.badge(page, "Rated false");
    await world.driver.click(page, "Rated false");
    assert.doesNotMatch(badge.text + (await world.card(page, "Helpful")).text, /CRI/);

    const { personal_link } = await world.driver.ask<{ personal_link: string }>({ kind: "study" });
    const personal = await world.driver.open(`${personal_link}/withdraw`);
    await press(personal, "Withdraw and delete my data");
    await shows(personal, "You have withdrawn");
    assert.deepEqual(server.rows("events"), []);
    await shows(await world.driver.openOwn("app.html#/study"), "no longer knows you");
  });

  test("a new device resumes by the personal link", async () => {
    const api = `${server.url}/api/v1/studies/field-example`;
    const { hash } = await (await fetch(api)).json();
    const token = "ab".repeat(32);
    const body = JSON.stringify({ token, consent: hash, answers: { camp: "Left", education: "Degree" } });
    await fetch(`${api}/participants`, { method: "POST", body });
    const page = await offer(`${server.url}/p/${token}`);
    await shows(page, "In short");
    await (await page.waitForSelector("form label::-p-text(I have read this)"))?.click();
    await press(page, "Join the study");
    await shows(page, "A study is on");
    assert.equal(server.rows("participants").length, 1);
  });
});
