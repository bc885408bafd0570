// A stock Ollama with a 135M model. Its answers are nonsense, so only the protocol is checked.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { post } from "../drive/site";
import { World } from "./support/world";

describe("with a real Ollama", () => {
  const world = new World();
  const endpoint = { url: process.env.OLLAMA_URL, model: process.env.OLLAMA_MODEL };

  test("it lists its models, names a missing one, and carries a whole check", async () => {
    assert.ok(endpoint.url, "`cargo xtask test` starts the server");
    const refused = await fetch(`http://${endpoint.url}/v1/chat/completions`, {
      method: "POST",
      headers: { origin: world.driver.base.slice(0, -1) },
    });
    assert.equal(refused.status, 403);
    assert.deepEqual(await world.driver.ask({ kind: "list_models", endpoint }), [endpoint.model]);
    await assert.rejects(
      world.driver.ask({ kind: "test_connection", endpoint: { ...endpoint, model: "absent" } }),
      /does not have that model/,
    );

    await world.driver.configure({ endpoint, trials: 2, whole_protocol: true });
    const page = await world.check(post(1, "The Earth orbits the Sun."), "#post1");
    const first = await world.badge(page, /^(?!Checking)/, 600);
    if (first.text.includes("Not checked")) {
      await world.driver.click(page, "Check it anyway");
      await world.badge(page, /^(?!Checking|Not checked)/, 600);
    }
    const { report } = (await world.exported("checks")).at(-1);
    assert.deepEqual([report.status, report.turns.length, report.ratings.length], [{ state: "done" }, 4, 12]);
    assert.ok(report.ratings.some((rating: { stated: boolean }) => !rating.stated));
    assert.ok(report.robustness.cri >= 0 && report.robustness.cri <= 1 && report.usage.tokens_in > 1000);
  });
});
