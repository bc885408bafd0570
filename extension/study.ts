// What the browser itself does for a study: the toolbar's badge, the page after uninstalling, and the clock.

import type { AskAsApp } from "./background";
import { saveStudySites, syncSites } from "./sites";

export const STUDY_ALARM = "study";
const SYNC_MINUTES = 5;

export async function showStudy(ask: AskAsApp): Promise<void> {
  const signals = await ask({ kind: "study_signals" });
  await chrome.action.setBadgeText({ text: signals?.badge ?? "" });
  await chrome.action.setBadgeBackgroundColor({ color: "#3b49b8" });
  await chrome.action.setTitle({ title: signals?.title ?? "Crucible" });
  await chrome.runtime.setUninstallURL(signals?.uninstall_url ?? "");
  await saveStudySites(signals?.sites ?? []);
  await syncSites();
  if (!signals) await chrome.alarms.clear(STUDY_ALARM);
  else if (!(await chrome.alarms.get(STUDY_ALARM)))
    await chrome.alarms.create(STUDY_ALARM, { periodInMinutes: SYNC_MINUTES });
}

/** The badge comes first, because the server may be slow or away. */
export async function syncStudy(ask: AskAsApp): Promise<void> {
  await showStudy(ask);
  await ask({ kind: "sync_study", at_once: false });
  await showStudy(ask);
}
