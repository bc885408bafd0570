// Runs the one model that it is asked for, or converts one that was downloaded.

import type { Pair, Request, Role, Status } from "./embedder";
import { answer } from "./envelope";
import { open, read, write } from "./model-files";
import { withPicture } from "./picture";
import * as plain from "./wasm/inference.js";
import * as relaxed from "./wasm/inference-relaxed.js";

type Descriptor = { role?: Role; packaged?: boolean; architecture?: object };

const PIECE_BYTES = 1 << 20;

async function start(module: typeof plain) {
  return { module, memory: (await module.default()).memory };
}

let started: ReturnType<typeof start> | undefined;

/** Only the plain build has tract's own operators, and a browser without relaxed SIMD refuses the other. */
function runtime(isStock = false) {
  started ??= isStock ? start(plain) : start(relaxed).catch(() => start(plain));
  return started;
}

async function described(role: Role): Promise<[key: string, model: Descriptor]> {
  const { models }: { models: Record<string, Descriptor> } = await (await fetch("models/models.json")).json();
  const found = Object.entries(models).find(([, model]) => model.role === role);
  if (!found) throw new Error(`no model has the role ${role}`);
  return found;
}

/** Through one buffer: a worker makes too little garbage for a spent one ever to be collected. */
async function intoMemory(module: typeof plain, blob: Blob): Promise<plain.ModelFile> {
  const [file, reader] = [new module.ModelFile(blob.size), blob.stream().getReader({ mode: "byob" })];
  let piece = await reader.read(new Uint8Array(PIECE_BYTES));
  for (; !piece.done; piece = await reader.read(new Uint8Array(piece.value.buffer))) file.push(piece.value);
  return file;
}

async function load(role: Role) {
  const [key, model] = await described(role);
  const find = async (packaged: string, kept: string) =>
    (await (model.packaged ? fetch(`models/${packaged}`) : open(kept))).blob();
  const [onnx, tokenizer, { module }] = await Promise.all([
    find(`${key}.onnx`, `${role}/model.onnx`),
    find(`${key}-tokenizer.json`, `${role}/model.json`),
    runtime(!model.architecture),
  ]);
  const files = [
    JSON.stringify(model),
    await intoMemory(module, onnx),
    await intoMemory(module, tokenizer),
  ] as const;
  return { module, files };
}

async function joined(names: string[]): Promise<Uint8Array> {
  const parts = await Promise.all(names.map(read));
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.byteLength, 0));
  let end = 0;
  for (const part of parts) {
    whole.set(new Uint8Array(part), end);
    end += part.byteLength;
  }
  return whole;
}

function rows(values: Float32Array, count: number): Float32Array[] {
  const width = values.length / count;
  return Array.from({ length: count }, (_, row) => values.slice(row * width, (row + 1) * width));
}

let encoder: Promise<plain.Encoder> | undefined;
let reader: Promise<plain.Reader> | undefined;
let judge: Promise<plain.CrossEncoder> | undefined;

async function score(role: Role, pairs: Pair[]): Promise<number[][]> {
  judge ??= load(role).then(({ module, files }) =>
    role === "rank" ? new module.Ranker(files[1], files[2]) : module.Entailer.described(...files),
  );
  const [firsts, seconds] = [pairs.map(([first]) => first), pairs.map(([, second]) => second)];
  return rows((await judge).judge(firsts, seconds), pairs.length).map((row) => [...row]);
}

async function handle(request: Request): Promise<unknown> {
  switch (request.kind) {
    case "embed":
      encoder ??= load(request.role ?? "embed").then(({ module, files }) =>
        module.Encoder.described(...files),
      );
      return rows((await encoder).embed(request.texts), request.texts.length);
    case "entail":
      return score(request.role ?? "guard", request.pairs);
    case "read": {
      reader ??= load("read").then(
        ({ files: [, recogniser, detector] }) => new plain.Reader(detector, recogniser),
      );
      const ready = await reader;
      return withPicture(request.picture, (picture) => ready.read(picture));
    }
    case "install": {
      const [[, model], { module }] = await Promise.all([described(request.role), runtime()]);
      await write(`${request.role}/model.json`, await joined(request.tokenizer));
      return write(
        `${request.role}/model.onnx`,
        module.convert(JSON.stringify(model), await joined(request.weights)),
      );
    }
    case "status": {
      const { module, memory } = await runtime();
      return {
        instructionSet: module.instructionSet(),
        memoryBytes: memory.buffer.byteLength,
      } satisfies Status;
    }
  }
}

self.onmessage = (event: MessageEvent<Request>) => {
  answer(handle(event.data), (reply) => postMessage(reply));
};
