// The parts of wasm-bindgen's output that the glue calls. The files sit beside the bundles in `dist`.

declare module "*/engine.js" {
  export default function init(): Promise<unknown>;
  export function installText(english: string, own: string): void;
  export function __wbg_reset_state(): void;
  export class Engine {
    static open(host: object, resume: boolean): Promise<Engine>;
    handle(sender: string, request: string): Promise<unknown>;
  }
}

declare module "*/inference.js" {
  export default function init(): Promise<{ memory: WebAssembly.Memory }>;
  export function instructionSet(): string;
  export function convert(descriptor: string, weights: Uint8Array): Uint8Array;
  export class ModelFile {
    constructor(size: number);
    push(piece: Uint8Array): void;
  }
  type Described<Model> = {
    described(descriptor: string, onnx: ModelFile, tokenizerJson: ModelFile): Model;
  };
  export type Encoder = { embed(texts: string[]): Float32Array };
  export const Encoder: Described<Encoder>;
  export type CrossEncoder = { judge(firsts: string[], seconds: string[]): Float32Array };
  export const Entailer: Described<CrossEncoder>;
  export type Reader = { read(picture: object): string | undefined };
  export const Reader: new (detector: ModelFile, recogniser: ModelFile) => Reader;
  export const Ranker: new (onnx: ModelFile, tokenizerJson: ModelFile) => CrossEncoder;
}

declare module "*/inference-relaxed.js" {
  export {
    convert,
    default,
    Encoder,
    Entailer,
    instructionSet,
    ModelFile,
    Ranker,
    Reader,
  } from "*/inference.js";
}

declare module "*ui.js" {
  export default function init(): Promise<unknown>;
  export function installText(english: string, own: string): void;
  export function mount(): void;
}

declare module "*.css" {
  const text: string;
  export default text;
}
