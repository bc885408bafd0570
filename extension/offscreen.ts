import { hostEngine } from "./engine-host";
import { answer, isOwnPage, send, type ToOffscreen } from "./envelope";

const ask = hostEngine({
  openApp: (route) => send({ to: "background", kind: "open-app", route }),
  // An offscreen document has no idle limit.
  setBusy: () => {},
});

chrome.runtime.onMessage.addListener((message: ToOffscreen, sender, respond) => {
  // Content scripts' messages arrive here too, and they must not get to name their own sender.
  if (message.to !== "offscreen" || !isOwnPage(sender)) return false;
  return answer(ask(message.sender, message.request), respond);
});
