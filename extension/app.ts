import { show } from "./page-host";
import * as pages from "./wasm/ui.js";

await show(pages);
