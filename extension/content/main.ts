// The content script. It loads no wasm and sees no key: it reads a selection and draws what the engine sends.

import type { ToContent } from "../envelope";
import { Badges } from "./badges";
import { CardPanel } from "./card";
import { readSelection } from "./selection";

/** This script's own world, which the page cannot see. */
const world = globalThis as { crucibleIsAlive?: () => boolean };

function start(): void {
  const panel = new CardPanel(() => badges.refresh());
  const badges = new Badges((id, badge) => panel.toggle(id, badge));
  chrome.runtime.onMessage.addListener((message: ToContent, _, respond) => {
    if (message.kind === "check-selection") panel.check(readSelection(message.fallbackText));
    respond(badges.shownChecks());
  });
  badges.refresh();
}

if (!world.crucibleIsAlive?.()) {
  const { runtime } = chrome;
  world.crucibleIsAlive = () => Boolean(runtime.id);
  // A script from before an update may have left these behind.
  for (const leftover of document.querySelectorAll("[data-crucible]")) leftover.remove();
  start();
}
