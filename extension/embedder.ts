// Starts the embedder's worker on first use, and ends it when idle to give its memory back.

import type { Answer } from "./envelope";

const IDLE_MS = 120_000;

let worker: Worker | undefined;
let idle: ReturnType<typeof setTimeout> | undefined;
let queue: Promise<unknown> = Promise.resolve();

function stop(): void {
  worker?.terminate();
  worker = undefined;
}

async function ask(texts: string[]): Promise<unknown> {
  clearTimeout(idle);
  worker ??= new Worker("embedder-worker.js", { type: "module" });
  const running = worker;
  const reply = await new Promise<Answer>((resolve) => {
    running.onmessage = (event: MessageEvent<Answer>) => resolve(event.data);
    running.onerror = (event) => resolve({ error: event.message || "its worker did not start" });
    running.postMessage(texts);
  });
  if ("error" in reply) {
    stop();
    throw new Error(reply.error);
  }
  idle = setTimeout(stop, IDLE_MS);
  return reply.value;
}

/** One unit vector for each text. */
export function embed(texts: string[]): Promise<unknown> {
  const next = () => ask(texts);
  queue = queue.then(next, next);
  return queue;
}
