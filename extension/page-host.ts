// Loads the Leptos pages, and gives them what `crates/ui/src/host.rs` asks for.

import { builtInState, downloadBuiltIn } from "./built-in-model";
import { adapters } from "./content/sites";
import { dataHost } from "./data";
import { send, type ToContent } from "./envelope";
import { allowedSites, saveSites, typedPattern } from "./sites";
import { inspectTab, openTab } from "./tab";
import { packagedText, t } from "./text";
import type * as Pages from "./wasm/ui.js";

/** It must be the first thing that a click does, or Firefox forgets the click. */
async function permit(origins: string[], more = {}): Promise<void> {
  if (origins.length > 0 && !(await chrome.permissions.request({ origins, ...more }))) {
    throw new Error(t("common_not_allowed", { hosts: origins.join(", ") }));
  }
}

/** Firefox also asks for the kinds of data that only a study collects. */
function permitStudy(origins: string[]): Promise<void> {
  const data_collection =
    chrome.runtime.getManifest().browser_specific_settings?.gecko?.data_collection_permissions?.optional;
  return permit(origins, data_collection?.length ? { data_collection } : {});
}

const timeFormat = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

const crucibleHost = {
  ...dataHost,
  askEngine: (request: string) => send({ to: "engine", request: JSON.parse(request) }),
  permit,
  permitStudy,
  downloadBuiltIn,
  builtInState,
  hasBuiltIn: () => "LanguageModel" in globalThis,
  isPermitted: async (origins: string[]) => origins.length === 0 || chrome.permissions.contains({ origins }),

  isPrivateWindow: async () => (await chrome.windows.getCurrent()).incognito,
  shortcut: async () =>
    (await chrome.commands.getAll()).find(({ name }) => name === "check-selection")?.shortcut ?? "",

  openTab,
  inspectTab,

  async switchSite(addresses: string[], on: boolean): Promise<void> {
    const patterns = addresses.map(typedPattern);
    if (on) await permit(patterns);
    const others = (await allowedSites()).filter((site) => !patterns.includes(site));
    await saveSites(on ? [...others, ...patterns] : others);
    await send({ to: "background", kind: "sync-sites" });
  },

  /** The sites that have an adapter, then those that the reader added. */
  async listSites(): Promise<{ name: string; patterns: string[]; on: boolean }[]> {
    const [allowed, named] = [await allowedSites(), new Map<string, string[]>()];
    for (const { name, hosts } of adapters.filter((adapter) => adapter.hosts.length > 0))
      named.set(name, [...new Set([...(named.get(name) ?? []), ...hosts.map(typedPattern)])]);
    const known = [...named.values()].flat();
    for (const site of allowed)
      if (!known.includes(site)) named.set(site.replace(/^https:\/\/|\/\*$/g, ""), [site]);
    return [...named].map(([name, patterns]) => ({
      name,
      patterns,
      on: patterns.some((site) => allowed.includes(site)),
    }));
  },

  showStudy: () => send({ to: "background", kind: "show-study" }),
  signInCallback: () => chrome.identity.getRedirectURL(),
  signIn: (url: string) => chrome.identity.launchWebAuthFlow({ url, interactive: true }),

  download(name: string, text: string): void {
    const href = URL.createObjectURL(new Blob([text], { type: "application/x-ndjson" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  copy: (text: string) => navigator.clipboard.writeText(text),

  localTime: (timestamp: string) => timeFormat.format(new Date(timestamp)),
};

export async function show({ default: init, installText, mount }: typeof Pages): Promise<void> {
  chrome.runtime.onMessage.addListener((message: ToContent) => {
    if (message.kind === "changed") dispatchEvent(new Event("crucible-changed"));
  });
  Object.assign(globalThis, { crucibleHost });
  document.documentElement.lang = t("manifest_locale");
  const [text] = await Promise.all([packagedText(t("manifest_locale")), init()]);
  installText(...text);
  mount();
}
