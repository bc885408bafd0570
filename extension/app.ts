// Loads the Leptos pages, and gives them what `crates/ui/src/host.rs` asks for.

import { downloadBuiltIn } from "./built-in-model";
import { send, type ToContent } from "./envelope";
import { allowedSites, saveSites, sitePattern } from "./sites";
import init, { mount } from "./wasm/ui.js";

async function setSites(sites: string[]): Promise<void> {
  await saveSites(sites);
  await send({ to: "background", kind: "sync-sites" });
}

/** It must be the first thing that a click does, or Firefox forgets the click. */
async function permit(origins: string[]): Promise<void> {
  if (origins.length > 0 && !(await chrome.permissions.request({ origins }))) {
    throw new Error(
      `The browser was not allowed to reach ${origins.join(", ")}. Try again, and choose Allow.`,
    );
  }
}

const crucibleHost = {
  askEngine: (request: string) => send({ to: "engine", request: JSON.parse(request) }),
  permit,
  allowedSites,
  downloadBuiltIn,
  hasBuiltIn: () => "LanguageModel" in globalThis,
  isPermitted: async (origins: string[]) => origins.length === 0 || chrome.permissions.contains({ origins }),

  async allowSite(site: string): Promise<void> {
    await permit([sitePattern(site)]);
    await setSites([...(await allowedSites()), sitePattern(site)]);
  },

  async forgetSite(pattern: string): Promise<void> {
    await setSites((await allowedSites()).filter((site) => site !== pattern));
  },

  /** The open tab's address, and the checks whose badges it shows. */
  async openTab(): Promise<[string | null, string[]]> {
    const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
    if (tab?.id === undefined) return [null, []];
    const shown = await chrome.tabs
      .sendMessage(tab.id, { kind: "shown-checks" } satisfies ToContent)
      .catch(() => []);
    return [tab.url ?? null, shown ?? []];
  },

  signInCallback: () => chrome.identity.getRedirectURL(),
  signIn: (url: string) => chrome.identity.launchWebAuthFlow({ url, interactive: true }),

  download(name: string, text: string): void {
    const href = URL.createObjectURL(new Blob([text], { type: "application/x-ndjson" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  localTime: (timestamp: string) =>
    new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
};

Object.assign(globalThis, { crucibleHost });
await init();
mount(document.body.classList.contains("popup"));
