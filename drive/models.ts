// Models for a browser's copy of the extension, from the command's cache, with no download and no conversion.

import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

type Cached = { folder: string; onnx: string; tokenizer: string };
export type Descriptor = {
  repository: string;
  revision: string;
  weights: string;
  packaged?: boolean;
  architecture?: object;
};
export type Catalogue = { hub: string; models: Record<string, Descriptor> };

/** Where each model's files are, or would be, by its key in `assets/models.json`. The build lists them. */
export function cachedModels(): Record<string, Cached> {
  return JSON.parse(readFileSync("dist/cached-models.json", "utf8"));
}

export function changeCatalogue(extension: string, change: (catalogue: Catalogue) => void): void {
  const path = join(extension, "models/models.json");
  const catalogue = JSON.parse(readFileSync(path, "utf8"));
  change(catalogue);
  writeFileSync(path, JSON.stringify(catalogue));
}

/** As if these models had come in the package. */
export function packageModels(extension: string, keys: string[]): void {
  // An earlier version's package has no catalogue, and holds its models.
  if (!existsSync(join(extension, "models/models.json"))) return;
  changeCatalogue(extension, ({ models }) => {
    for (const key of keys) {
      const [cached, model] = [cachedModels()[key], models[key]];
      if (!model || !cached || !existsSync(cached.onnx))
        throw new Error(`\`crucible fetch\` gets the ${key}`);
      copyFileSync(cached.onnx, join(extension, `models/${key}.onnx`));
      copyFileSync(cached.tokenizer, join(extension, `models/${key}-tokenizer.json`));
      model.packaged = true;
    }
  });
}
