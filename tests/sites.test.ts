// Each site's adapter, in both browsers.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { until } from "../drive/browser";
import { OTHER, samples } from "./support/markup";
import { World } from "./support/world";

const CLAIM = "Drinking bleach cures influenza.";

for (const kind of ["chrome", "firefox"] as const) {
  describe(`sites in ${kind}`, () => {
    const world = new World({ kind });

    for (const [name, sample] of Object.entries(samples(CLAIM))) {
      test(name, async () => {
        // A hosted source, which a post that may not be public must not reach unasked. No test agrees to it.
        await world.driver.configure({ sources: { wikipedia: Boolean(sample.read.restricted) } });
        const page = await world.feed(sample.html, [{ id: "c1", claim: CLAIM, verdict: "False" }]);
        const offer = await until("the offer of a check", async () => (await world.driver.offers(page))[0]);
        await until("the badges", async () => (await world.driver.badges(page)).length >= sample.badges);
        const badges = await world.driver.badges(page);
        assert.equal(badges.length, sample.badges);
        for (const badge of badges)
          assert.ok(badge.after.includes(CLAIM) && !badge.after.includes(OTHER), badge.after);
        for (const badge of badges) assert.match(badge.text, /Rated false/);
        assert.ok(offer.after.includes(OTHER));
        assert.equal(offer.text.includes("Viral and unchecked"), Boolean(sample.viral));

        await world.driver.click(page, "Check this claim");
        if (sample.read.restricted) {
          await world.card(page, /may not be public.+wikipedia\.org/);
          assert.deepEqual([await world.exported("checks"), world.model.prompts], [[], []]);
          await world.driver.configure({ sources: { wikipedia: false } });
          await world.driver.click(page, "Check it anyway");
        }
        assert.ok((await world.badge(page, "True · CRI")).after.includes(OTHER));
        const [{ origin, report }] = await world.exported("checks");
        assert.deepEqual(
          [origin.post_id, report.request.post.author, report.request.post.text],
          [sample.read.id, sample.read.author, sample.read.cut ? `${OTHER}\n[…]` : OTHER],
        );
        const { date, links } = report.request.post;
        if (sample.read.date) assert.equal(date, sample.read.date);
        if (sample.read.link) assert.deepEqual(links, [sample.read.link]);
        assert.equal(
          await page.$("[style*=flex] > [data-crucible]"),
          null,
          "a mark shares a row with the text",
        );
        assert.deepEqual(await world.driver.offers(page), []);
      });
    }
  });
}
