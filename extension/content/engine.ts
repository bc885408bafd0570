// Asks the engine, through the background script.

import { describe, send } from "../envelope";
import type { PageReplies, PageReply, PageRequest, VisitorReply, VisitorRequest } from "../messages";
import { t } from "../text";

const RETRY_MS = 400;
const RETRIES = 5;
/** Read now, because by the time that it is true the messages are out of reach. */
const ORPHANED = t("card_orphaned");

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** After an update, the script in an open tab has nobody left to talk to. */
export function isOrphaned(): boolean {
  return !chrome.runtime?.id;
}

type ReplyTo<Request extends PageRequest | VisitorRequest> = Extract<
  PageReply | VisitorReply,
  { kind: PageReplies[Request["kind"]] }
>;

export async function ask<Request extends PageRequest | VisitorRequest>(
  request: Request,
): Promise<ReplyTo<Request> | Extract<PageReply, { kind: "error" }>> {
  // The service worker can stop in mid-answer. Asking again is safe only where nothing is changed.
  const retries = ["watch", "anchors", "marks", "entry"].includes(request.kind) ? RETRIES : 0;
  for (let attempt = 0; ; attempt += 1) {
    try {
      return (await send({ to: "engine", request })) as ReplyTo<Request>;
    } catch (error) {
      if (isOrphaned()) return { kind: "error", message: ORPHANED };
      if (attempt >= retries) return { kind: "error", message: describe(error) };
      await pause(RETRY_MS * (attempt + 1));
    }
  }
}
