import { show } from "./page-host";
import * as pages from "./wasm/popup-ui.js";

await show(pages);
