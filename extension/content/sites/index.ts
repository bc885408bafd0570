// A new site is one adapter, listed here. Prefer `data-` attributes and roles to class names, name the private
// messages, and set `restricted` on a post that may not be public. Add a sample to `tests/support/markup.ts`,
// and a row to `docs/reader.md`.

import type { Adapter } from "./adapter";
import { bluesky } from "./bluesky";
import { facebook } from "./facebook";
import { hackerNews } from "./hacker-news";
import { linkedin } from "./linkedin";
import { mastodon, newMastodon } from "./mastodon";
import { oldReddit, reddit } from "./reddit";
import { threads } from "./threads";
import { lightX, x } from "./x";
import { youtube } from "./youtube";

export const adapters: Adapter[] = [
  x,
  lightX,
  bluesky,
  reddit,
  oldReddit,
  mastodon,
  newMastodon,
  threads,
  linkedin,
  youtube,
  hackerNews,
  // Last, because its markup is the least distinctive.
  facebook,
];
