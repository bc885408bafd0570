// Runs a model in a browser, beside its reference values.

import { readFileSync } from "node:fs";
import type { Driver } from "../../drive/browser";
import type { Request, Status } from "../../extension/embedder";

export function reference<Row>(name: string): Row[] {
  const lines = readFileSync(`crates/encoder/tests/data/${name}.jsonl`, "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** A new worker's rows for one request, and its status afterwards. */
export async function runModel(
  driver: Driver,
  request: Request,
): Promise<{ rows: number[][]; status: Status }> {
  return (await driver.control()).evaluate(async (request) => {
    const worker = new Worker("embedder-worker.js", { type: "module" });
    const values = [];
    for (const message of [request, { kind: "status" }]) {
      const { data } = await new Promise<MessageEvent>((resolve, reject) => {
        worker.onmessage = resolve;
        worker.onerror = reject;
        worker.postMessage(message);
      });
      if (data.error) throw new Error(data.error);
      values.push(data.value);
    }
    worker.terminate();
    return { rows: values[0].map((row: Float32Array) => [...row]), status: values[1] };
  }, request);
}
