// Kills a part at a seeded point of each check. CRASH_CHECKS sets how many, and CRASH_SEED which points.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, test } from "node:test";
import { until } from "../drive/browser";
import { post } from "../drive/site";
import { mortal } from "./support/mortal";
import { Files } from "./support/store";
import { engineOf } from "./support/web";
import { shows, World } from "./support/world";

const CHECKS = Number(process.env.CRASH_CHECKS ?? 4);
const SEED = process.env.CRASH_SEED ?? "1";
const CLAIMS = ["The Earth orbits the Sun.", "Drinking bleach cures influenza."];
/** In turn. A browser is slow to start, and so comes least often. */
const OFTEN = ["engine", "worker", "endpoint"] as const;
const VICTIMS = ["browser", ...OFTEN, ...OFTEN, ...OFTEN] as const;

type Report = { status: { state: string } } & Record<string, unknown>;
type Loaded = {
  record: { report: Report };
  card: { revision: number; badge: { color: string; label: string } };
};

const draw = (below: number, ...about: unknown[]) =>
  createHash("sha256").update(`${SEED} ${about}`).digest().readUInt32BE() % below;
/** Through JSON, where -0 is 0, as in any message. */
const result = ({ status, turns, ruling, ratings, robustness }: Report): object =>
  JSON.parse(JSON.stringify({ status, turns, ruling, ratings, robustness }));

describe("under strain", () => {
  const files = new Files();
  const world = new World({ folder: files.folder });

  test(`in ${CHECKS} checks, no kill loses a finished one or shows half of one as whole`, async (context) => {
    const endpoint = await mortal(world.model.url);
    context.after(endpoint.close);
    await world.driver.configure({ endpoint: { url: endpoint.url, model: "scripted" } });
    const finished = new Map<string, object>();
    const start = (text: string) => world.driver.ask<string>({ kind: "start", text });

    /** Follows a check to its end, as a card does. It may have a colour only when it is whole. */
    async function follow(id: string, whole?: object): Promise<Report> {
      for (let revision: number | null = null; ; ) {
        const { record, card }: Loaded = await world.driver.ask({ kind: "watch", id, revision });
        if (record.report.status.state !== "done") assert.equal(card.badge.color, "grey");
        else if (whole) assert.deepEqual(result(record.report), whole);
        if (record.report.status.state !== "running") return record.report;
        revision = card.revision;
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
    }

    async function assertNoneIsLost(): Promise<void> {
      const stored = new Map((await world.exported("checks")).map((check) => [check.id, check.report]));
      for (const [id, report] of finished)
        assert.deepEqual(result(stored.get(id) ?? assert.fail(`${id} is lost`)), report, id);
      const history = await world.driver.ask<{ unreadable: number }>({
        kind: "history",
        query: "",
        page: null,
        shown: [],
      });
      assert.equal(history.unreadable, 0);
    }

    // What each claim comes to when nothing goes wrong, and in how many calls.
    const calm: { whole: object; calls: number }[] = [];
    for (const claim of CLAIMS) {
      world.model.prompts.length = 0;
      const report = await follow(await start(claim));
      assert.ok(report.robustness);
      calm.push({ whole: result(report), calls: world.model.prompts.length });
    }

    const kills = {
      browser: () => world.driver.kill().then(() => world.start()),
      engine: () => world.driver.killEngine(),
      worker: async () => (await world.driver.worker()).close(),
    };
    const tally: Record<string, number> = {};
    for (let at = 0; at < CHECKS; at += 1) {
      const [victim = "browser", claim] = [VICTIMS[at % VICTIMS.length], draw(CLAIMS.length, at, "claim")];
      const { whole, calls } = calm[claim] ?? assert.fail();
      // A point past the last call is the moment when the result is first seen.
      const point = 1 + draw(victim === "endpoint" ? calls : calls + 15, at, "point");
      world.model.prompts.length = 0;
      const reached = new Promise<void>((resolve) => {
        world.model.script = () => {
          if (world.model.prompts.length !== point) return undefined;
          if (victim === "endpoint") endpoint.dieAfter(draw(300, at, "byte"));
          return void resolve();
        };
      });
      const id = await start(CLAIMS[claim] ?? "");
      await (point > calls ? follow(id, whole) : reached);
      if (victim === "endpoint") {
        assert.equal((await follow(id)).status.state, "failed", `check ${at}`);
        await endpoint.revive();
        await world.driver.ask({ kind: "act", id, action: { kind: "resume" } });
      } else {
        await kills[victim]();
        if (victim === "browser") await assertNoneIsLost();
      }
      assert.equal((await follow(id, whole)).status.state, "done", `check ${at}: ${victim} at call ${point}`);
      if (point > calls) assert.equal(world.model.prompts.length, calls, "what was seen is not made again");
      finished.set(id, whole);
      const kind = `${victim}${point > calls ? " once finished" : ""}`;
      tally[kind] = (tally[kind] ?? 0) + 1;
    }
    await kills.browser();
    await assertNoneIsLost();
    context.diagnostic(`Kills: ${JSON.stringify(tally)}`);
  });

  // Few kills land in that moment, and one that does makes Chromium delete the whole database.
  test("no two writes can be under way at once", async () => {
    const engine = await (await engineOf(world.driver)).createCDPSession();
    const evaluate = async (expression: string) =>
      (await engine.send("Runtime.evaluate", { expression, returnByValue: true })).result.value;
    await evaluate(`{
      const begin = IDBDatabase.prototype.transaction;
      globalThis.shelvesLeftFree = new Set();
      IDBDatabase.prototype.transaction = function (...how) {
        const made = begin.apply(this, how);
        if (made.mode === "readwrite") shelvesLeftFree.add(this.objectStoreNames.length - made.objectStoreNames.length);
        return made;
      };
    }`);
    await world.report("Dew is water.");
    assert.deepEqual(await evaluate("[...shelvesLeftFree]"), [0]);
  });

  test("twenty checks in twenty tabs take turns, and each badge is its own tab's", async () => {
    let release = () => {};
    const released = new Promise<undefined>((resolve) => {
      release = () => resolve(undefined);
    });
    world.model.script = () => released;
    const tabs = [];
    for (let at = 0; at < 20; at += 1) {
      const claim = at % 2 ? `Drinking bleach cures ${at} diseases.` : `The town has ${at} bridges.`;
      tabs.push({
        claim,
        page: await world.check(post(at, claim), `#post${at}`),
        word: at % 2 ? "False" : "True",
      });
    }
    await until("twenty checks", async () => (await world.exported("checks")).length === 20);
    await world.card(tabs[19]?.page ?? assert.fail(), "Waiting for its turn");
    assert.equal(world.model.prompts.length, 1);
    release();
    const ended = async () =>
      (await world.exported("checks")).every((check) => check.report.status.state !== "running");
    await until("all of them to end", ended, 600);
    for (const { claim, page, word } of tabs) {
      await page.bringToFront();
      assert.equal((await world.badge(page, `${word} · CRI`)).after, claim);
    }
    assert.equal(world.model.asked("You are the Advocate"), 20);
  });

  test("the fifty-first waiting check and subscription, and a library over 40 MB, are refused", async () => {
    world.model.script = () => new Promise(() => {});
    let count = 0;
    const start = () => world.driver.ask({ kind: "start", text: `Town ${count++} has a bridge.` });
    await Promise.all(Array.from({ length: 50 }, start));
    await assert.rejects(start(), /50 checks are waiting already/);

    const list = Array.from({ length: 50 }, (_, at) => ({
      url: `${world.site.url}/${at}`,
      fetched: new Date(),
    }));
    const lines = JSON.stringify({ format: 1, kind: "subscriptions", record: { format: 1, list } });
    await world.driver.ask({ kind: "data", request: { kind: "import", lines, first: 1 } });
    await assert.rejects(world.driver.ask({ kind: "subscribe", url: `${world.site.url}/50` }), /limit is 50/);
    const page = await world.driver.openOwn("app.html#/library");
    await files.upload(page, "library.csv", Buffer.alloc(40_000_001, "a"));
    await shows(page, "limit of 40 MB");
  });
});
