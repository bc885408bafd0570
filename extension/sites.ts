// The sites that the reader has switched on. Anywhere else, Crucible runs only when asked.

import { t } from "./text";

const SCRIPT_ID = "badges";

export function sitePattern(url: string): string {
  const { protocol, hostname } = new URL(url);
  return `${protocol}//${hostname}/*`;
}

/** From a host, an address or a Mastodon handle, as a reader types one. */
export function typedPattern(typed: string): string {
  const address = /^https?:\/\//.test(typed.trim())
    ? typed.trim()
    : `https://${typed.trim().split("@").at(-1)}`;
  if (!URL.canParse(address) || !/^[\w-]+(\.[\w-]+)+$|^localhost$/.test(new URL(address).hostname))
    throw new Error(t("sites_bad_address", { typed }));
  return sitePattern(address);
}

/** Those that the reader chose, and whose permission the browser still holds. */
export async function allowedSites(list: "sites" | "studySites" = "sites"): Promise<string[]> {
  const sites = ((await chrome.storage.local.get(list))[list] ?? []) as string[];
  const held = await Promise.all(sites.map((site) => chrome.permissions.contains({ origins: [site] })));
  return sites.filter((_, at) => held[at]);
}

export async function saveSites(sites: string[]): Promise<void> {
  await chrome.storage.local.set({ format: 1, sites: [...new Set(sites)] });
}

/** A study's sites are kept apart, so that leaving it switches on nothing that the reader did not choose. */
export async function saveStudySites(studySites: string[]): Promise<void> {
  await (studySites.length > 0
    ? chrome.storage.local.set({ format: 1, studySites })
    : chrome.storage.local.remove("studySites"));
}

async function register(): Promise<void> {
  const matches = [...new Set([...(await allowedSites()), ...(await allowedSites("studySites"))])];
  const registered = await chrome.scripting.getRegisteredContentScripts({ ids: [SCRIPT_ID] });
  if (String(registered[0]?.matches?.toSorted() ?? "") === String(matches.toSorted())) return;
  if (registered.length > 0) await chrome.scripting.unregisterContentScripts({ ids: [SCRIPT_ID] });
  if (matches.length === 0) return;
  await chrome.scripting.registerContentScripts([{ id: SCRIPT_ID, js: ["content.js"], matches }]);
  // A registration reaches only later pages, and an update drops it. A sleeping tab is not waited for.
  for (const { id: tabId } of await chrome.tabs.query({ url: matches }))
    if (tabId !== undefined)
      chrome.scripting.executeScript({ target: { tabId }, files: ["content.js"] }).catch(() => {});
}

let last: Promise<void> = Promise.resolve();

/** Calls queue up, because two registrations at once would clash. */
export function syncSites(): Promise<void> {
  last = last.then(register, register);
  return last;
}
