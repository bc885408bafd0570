// Keeps the badge of each of the reader's checks beside its post. It follows the post and never the node.

import type { Anchor } from "../messages";
import { t } from "../text";
import { badgeButton, blendIn, island, PLACED, seal, smallPrint } from "./dom";
import { ask, isOrphaned } from "./engine";
import { POSTS, type Post, place, postAround } from "./posts";
import type { Spot } from "./sites/adapter";
import { quoteFinder, skeleton, textOf } from "./text";
import type { PostWatcher } from "./watcher";

const SETTLE_MS = 200;
const RUNNING_POLL_MS = 1_500;
const SEEN_AFTER_MS = 1_000;

type Placed = { host: HTMLElement; inside: HTMLElement; drawn: string };
/** A post, or a paragraph of an ordinary page. */
type Target = { spot: Spot; text: string };

export type BadgeActions = {
  open(id: string, badge: HTMLElement): void;
  /** `feed` is the library's revision, or null where the site is not switched on. */
  refreshed(feed: number | null, study?: { observed: boolean; checks: boolean }): void;
};

/** "Show more" lengthens a post and "Show less" shortens it. Any other change is an edit. */
function isEdited(anchor: Anchor, text: string): boolean {
  const [then, now] = [skeleton(anchor.context), skeleton(text)];
  return !(now.startsWith(then) || then.includes(now));
}

function belongsTo(anchor: Anchor, post: Post): boolean {
  if (post.id !== anchor.post_id) return false;
  const [quote, text] = [skeleton(anchor.quote), skeleton(post.text)];
  // Without an id, only the whole text tells a post from another that starts alike and then denies it.
  if (post.id.startsWith("text:") && text !== skeleton(anchor.context)) return false;
  // A selection can run on past the post's text, into its buttons.
  return (text.includes(quote) || quote.startsWith(text)) && !isEdited(anchor, post.text);
}

export class Badges {
  private anchors: Anchor[] = [];
  private readonly placed = new Map<string, Placed>();
  private readonly seen = new Set<string>();
  private address = location.href;
  private settling?: ReturnType<typeof setTimeout>;
  private polling?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly watcher: PostWatcher,
    private readonly actions: BadgeActions,
  ) {
    watcher.onChange(() => this.placeSoon());
    watcher.onPost((root, post) => {
      for (const anchor of this.anchors.filter((anchor) => anchor.post_id)) {
        const host = this.placed.get(anchor.id)?.host;
        if (post && belongsTo(anchor, post)) this.placeSoon();
        else if (host?.parentElement?.closest(POSTS) === root) host.remove();
      }
    });
    // A check may have been deleted or redone in another tab.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    addEventListener("focus", () => this.refresh());
  }

  isOn(post: Post): boolean {
    return this.anchors.some((anchor) => belongsTo(anchor, post));
  }

  shownChecks(): string[] {
    return [...this.placed].filter(([, badge]) => badge.host.isConnected).map(([id]) => id);
  }

  async refresh(): Promise<void> {
    this.address = location.href;
    const reply = await ask({ kind: "anchors" });
    if (reply.kind === "anchors") {
      this.anchors = reply.anchors;
      this.actions.refreshed(reply.feed, reply);
    }
    if (isOrphaned()) {
      this.anchors = this.anchors.filter((anchor) => !anchor.running);
    }
    this.place();
    clearTimeout(this.polling);
    if (this.anchors.some((anchor) => anchor.running))
      this.polling = setTimeout(() => this.refresh(), RUNNING_POLL_MS);
  }

  private placeSoon(): void {
    this.settling ??= setTimeout(() => {
      this.settling = undefined;
      if (isOrphaned()) this.standDown();
      else if (this.address === location.href) this.place();
      else this.refresh();
    }, SETTLE_MS);
  }

  /** Nobody would move the badges when the feed reuses their posts' nodes, so they go. */
  private standDown(): void {
    this.watcher.stop();
    this.anchors = [];
    this.actions.refreshed(null);
    this.place();
  }

  private targetFinder(): (anchor: Anchor) => Target | undefined {
    const posts = [...this.watcher.posts.values()];
    let findQuote: ReturnType<typeof quoteFinder> | undefined;
    return (anchor) => {
      if (anchor.post_id) return posts.findLast((post) => belongsTo(anchor, post));
      findQuote ??= quoteFinder();
      const block = findQuote(anchor.quote);
      // A post that repeats the words may be denying them.
      const inPost =
        block && postAround(block)?.parts.some((part) => part.contains(block) || block.contains(part));
      if (!block || inPost || block.closest("[contenteditable]")) return undefined;
      const text = textOf(block);
      return isEdited(anchor, text) ? undefined : { spot: { element: block, after: false }, text };
    };
  }

  private place(): void {
    const find = this.targetFinder();
    const wanted = new Set<string>();
    for (const anchor of this.anchors) {
      const target = find(anchor);
      if (!target) continue;
      wanted.add(anchor.id);
      place(this.draw(anchor, target).host, target.spot);
    }
    for (const [id, badge] of this.placed) if (!wanted.has(id)) badge.host.remove();
  }

  private draw(anchor: Anchor, { spot, text }: Target): Placed {
    const badge = this.placed.get(anchor.id) ?? { ...island("badge", PLACED), drawn: "" };
    this.placed.set(anchor.id, badge);
    blendIn(badge.inside, spot.element);
    // A badge must not seem to vouch for more of a post than its own claim.
    const isWholePost = skeleton(anchor.badge.claim) === skeleton(text);
    const wanted = JSON.stringify([anchor.badge, isWholePost]);
    if (badge.drawn === wanted) return badge;
    badge.drawn = wanted;
    const open = () => this.actions.open(anchor.id, badge.host);
    const pill = badgeButton(anchor.badge, open);
    pill.title = t("card_badge_title", { claim: anchor.badge.claim });
    const hadFocus = badge.inside.matches(":focus-within");
    badge.inside.replaceChildren(
      pill,
      ...smallPrint(
        anchor.badge.coverage,
        !isWholePost && t("card_checked_only", { claim: anchor.badge.claim }),
      ),
    );
    seal(badge.inside);
    if (hadFocus) pill.focus({ preventScroll: true });
    if (!anchor.running) this.reportWhenSeen(anchor.id, pill);
    return badge;
  }

  /** Loaded is not seen: half of the badge must stay in a visible tab's view for a second. */
  private reportWhenSeen(id: string, pill: Element): void {
    let timer: ReturnType<typeof setInterval> | undefined;
    const report = () => {
      if (document.hidden) return;
      clearInterval(timer);
      watcher.disconnect();
      if (!this.seen.has(id)) ask({ kind: "seen", id });
      this.seen.add(id);
    };
    const watcher = new IntersectionObserver(
      (entries) => {
        clearInterval(timer);
        if ((entries.at(-1)?.intersectionRatio ?? 0) >= 0.5) timer = setInterval(report, SEEN_AFTER_MS);
      },
      { threshold: 0.5 },
    );
    watcher.observe(pill);
  }
}
