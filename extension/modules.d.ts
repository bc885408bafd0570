// The parts of wasm-bindgen's output that the glue calls. The files sit beside the bundles in `dist`.

declare module "*/engine.js" {
  export default function init(): Promise<unknown>;
  export class Engine {
    static open(host: object): Promise<Engine>;
    handle(sender: string, request: string): Promise<unknown>;
  }
}

declare module "*/inference.js" {
  export default function init(): Promise<unknown>;
  export class Encoder {
    constructor(onnx: Uint8Array, tokenizerJson: Uint8Array);
    embed(text: string): Float32Array;
  }
}

declare module "*/ui.js" {
  export default function init(): Promise<unknown>;
  export function mount(popup: boolean): void;
}

declare module "*.css" {
  const text: string;
  export default text;
}
