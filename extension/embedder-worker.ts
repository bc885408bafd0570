import { answer } from "./envelope";
import init, { Encoder } from "./wasm/inference.js";

async function bytes(path: string): Promise<Uint8Array> {
  return new Uint8Array(await (await fetch(path)).arrayBuffer());
}

const encoder = Promise.all([bytes("models/embedder.onnx"), bytes("models/tokenizer.json"), init()]).then(
  ([onnx, tokenizer]) => new Encoder(onnx, tokenizer),
);

self.onmessage = (event: MessageEvent<string[]>) => {
  const vectors = encoder.then((loaded) => event.data.map((text) => Array.from(loaded.embed(text))));
  answer(vectors, (reply) => postMessage(reply));
};
