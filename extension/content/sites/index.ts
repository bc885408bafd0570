import type { Adapter } from "./adapter";
import { x } from "./x";

/** Each knows its site by its markup. Where none finds a post, the generic path takes over. */
export const adapters: Adapter[] = [x];
