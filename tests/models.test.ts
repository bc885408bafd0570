// The embedder, the entailment model and their kernels, as wasm in each browser.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Driver, type Launch } from "../drive/browser";
import { cachedModels, changeCatalogue } from "../drive/models";
import type { Pair } from "../extension/embedder";
import { reference, runModel } from "./support/models";

const VECTORS = reference<{ text: string; repeat: number; vector: number[] }>("vectors");
const PAIRS = reference<{
  premise: string;
  hypothesis: string;
  repeat: [number, number];
  probabilities: number[];
}>("entailment");

/** Runs `crates/kernels/tests/properties.rs`, whose failures are traps, and gives what it logged. */
async function runKernelTests(driver: Driver): Promise<string[]> {
  assert.ok(process.env.KERNEL_TESTS, "`cargo xtask test` builds the kernels' tests");
  const script = `(async () => {
    const lines = [];
    const log = (at, length) => lines.push(new TextDecoder().decode(new Uint8Array(memory.buffer, at, length)));
    const bytes = Uint8Array.from(atob("${readFileSync(process.env.KERNEL_TESTS, "base64")}"), (c) => c.charCodeAt(0));
    const { memory, main } = (await WebAssembly.instantiate(bytes, { page: { log } })).instance.exports;
    try {
      if (main(0, 0) === 0) lines.push("passed");
    } catch (trap) {
      lines.push(String(trap));
    }
    return lines;
  })()`;
  return (await (await driver.control()).evaluate(script)) as string[];
}

const BROWSERS: [name: string, launch: Launch, instructionSet: string][] = [
  ["Chromium", {}, "relaxed-simd"],
  [
    "Firefox",
    { kind: "firefox", firefoxPrefs: { "javascript.options.wasm_relaxed_simd": true } },
    "relaxed-simd",
  ],
  [
    "Firefox without relaxed SIMD",
    { kind: "firefox", firefoxPrefs: { "javascript.options.wasm_relaxed_simd": false } },
    "simd128",
  ],
];

const firstResults = new Map<string, number[][]>();

function assertSameEverywhere(model: string, rows: number[][]): void {
  assert.deepEqual(rows, firstResults.get(model) ?? rows, "every browser and path gives the same bits");
  firstResults.set(model, rows);
}

for (const [name, launch, instructionSet] of BROWSERS) {
  describe(`the models in ${name}`, () => {
    let driver: Driver;
    before(async () => {
      driver = await Driver.launch({ offline: true, ...launch });
    });
    after(() => driver?.close());

    test(`the embedder runs on ${instructionSet}, matches float32 and stays within 120 MiB`, async () => {
      const texts = VECTORS.map((row) => row.text.repeat(row.repeat));
      const { rows, status } = await runModel(driver, { kind: "embed", texts });
      assert.equal(status.instructionSet.replace("-paired", ""), instructionSet);
      assert.ok(status.memoryBytes <= 120 * 2 ** 20, `${status.memoryBytes} bytes`);
      for (const [at, { text, vector }] of VECTORS.entries()) {
        const cosine = vector.reduce((sum, value, n) => sum + value * (rows[at]?.[n] ?? NaN), 0);
        assert.ok(cosine >= 0.99, `${text}: ${cosine}`);
      }
      assertSameEverywhere("embedder", rows);
    });

    test("the entailment model matches float32", async () => {
      const pairs = PAIRS.map(
        (row): Pair => [row.premise.repeat(row.repeat[0]), row.hypothesis.repeat(row.repeat[1])],
      );
      const { rows } = await runModel(driver, { kind: "entail", pairs });
      for (const [at, { premise, probabilities }] of PAIRS.entries()) {
        const errors = probabilities.map((expected, n) =>
          Math.abs(Math.log((rows[at]?.[n] ?? NaN) / expected)),
        );
        assert.ok(Math.max(...errors) < 0.3, `${premise}: ${rows[at]}`);
      }
      assertSameEverywhere("entailer", rows);
    });

    if (instructionSet === "relaxed-simd") {
      test("the kernels' properties hold on every path", async () => {
        const lines = await runKernelTests(driver);
        assert.equal(lines.at(-1), "passed", lines.slice(-2).join("\n"));
        for (const path of ["relaxed-simd", "relaxed-simd-paired", "simd128", "portable"])
          assert.ok(lines.includes(`linear on ${path}`), path);
      });
    }
  });
}

for (const kind of ["chrome", "firefox"] as const) {
  test(`a stock ONNX file gives the reference vectors as it is, in ${kind}`, async (t) => {
    const prepare = (extension: string) =>
      changeCatalogue(extension, ({ models: { embedder } }) => {
        assert.ok(embedder);
        const stock = join(cachedModels().embedder?.folder ?? "", embedder.weights);
        copyFileSync(stock, join(extension, "models/embedder.onnx"));
        embedder.architecture = undefined;
      });
    const driver = await Driver.launch({ kind, offline: true, models: [], prepare });
    t.after(() => driver.close());
    const { rows } = await runModel(driver, {
      kind: "embed",
      texts: VECTORS.map((row) => row.text.repeat(row.repeat)),
    });
    for (const [at, { text, vector }] of VECTORS.entries()) {
      const cosine = vector.reduce((sum, value, n) => sum + value * (rows[at]?.[n] ?? NaN), 0);
      assert.ok(cosine >= 0.9999, `${text}: ${cosine}`);
    }
  });
}
