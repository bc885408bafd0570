// Keeps each badge beside its post. A badge follows the post and never the node, which feeds reuse.

import type { Anchor } from "../messages";
import { badgeClass, badgeParts, button, element, isDark, island } from "./dom";
import { ask, isOrphaned } from "./engine";
import { adapters } from "./sites";
import { quoteFinder, skeleton, textOf } from "./text";

const SETTLE_MS = 200;
const RUNNING_POLL_MS = 1_500;
const SEEN_AFTER_MS = 1_000;

type Placed = { host: HTMLElement; inside: HTMLElement; drawn: string };
/** A badge goes after a post's text, or at the end of a paragraph. */
type Spot = { element: Element; after: boolean };

/** "Show more" lengthens a post and "Show less" shortens it. Any other change is an edit. */
function isEdited(anchor: Anchor, post: Element): boolean {
  const [then, now] = [skeleton(anchor.context), skeleton(textOf(post))];
  return !(now.startsWith(then) || then.includes(now));
}

export class Badges {
  private anchors: Anchor[] = [];
  private readonly placed = new Map<string, Placed>();
  private readonly seen = new Set<string>();
  private address = location.href;
  private settling?: ReturnType<typeof setTimeout>;
  private polling?: ReturnType<typeof setTimeout>;
  private readonly changes = new MutationObserver(() => this.placeSoon());

  constructor(private readonly onOpen: (id: string, badge: HTMLElement) => void) {
    this.changes.observe(document.body, {
      childList: true,
      subtree: true,
      characterData: true,
      attributeFilter: ["href"],
    });
    // A check may have been deleted or redone in another tab.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    addEventListener("focus", () => this.refresh());
  }

  shownChecks(): string[] {
    return [...this.placed].filter(([, badge]) => badge.host.isConnected).map(([id]) => id);
  }

  async refresh(): Promise<void> {
    this.address = location.href;
    const reply = await ask({ kind: "anchors" });
    if (reply.kind === "anchors") this.anchors = reply.anchors;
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
    this.changes.disconnect();
    this.anchors = [];
    this.place();
  }

  private spotFinder(): (anchor: Anchor) => Spot | undefined {
    const posts = this.anchors.length > 0 ? adapters.flatMap((adapter) => adapter.posts()) : [];
    let findQuote: ReturnType<typeof quoteFinder> | undefined;
    return (anchor) => {
      const quote = skeleton(anchor.quote);
      // A selection can run on past the post's text, into its buttons.
      const agrees = (text: string) => text.includes(quote) || (text !== "" && quote.startsWith(text));
      const post = posts.find((post) => post.id === anchor.post_id && agrees(skeleton(textOf(post.body))));
      if (post || anchor.post_id) return post && { element: post.body, after: true };
      findQuote ??= quoteFinder();
      const block = findQuote(anchor.quote);
      // Another post that repeats the words may be denying them.
      const inOtherPost = posts.some(({ body }) => body.contains(block ?? null));
      return block && !inOtherPost && !block.closest("[contenteditable]")
        ? { element: block, after: false }
        : undefined;
    };
  }

  private place(): void {
    const find = this.spotFinder();
    const wanted = new Set<string>();
    for (const anchor of this.anchors) {
      const spot = find(anchor);
      if (!spot || isEdited(anchor, spot.element)) continue;
      wanted.add(anchor.id);
      const { host } = this.draw(anchor, spot.element);
      let before = host.previousElementSibling;
      while (before?.matches("[data-crucible]")) before = before.previousElementSibling;
      if (spot.after && before !== spot.element) spot.element.after(host);
      if (!spot.after && host.parentElement !== spot.element) spot.element.append(host);
    }
    for (const [id, badge] of this.placed) if (!wanted.has(id)) badge.host.remove();
    // Our own insertions must not start another round.
    this.changes.takeRecords();
  }

  private draw(anchor: Anchor, beside: Element): Placed {
    const badge = this.placed.get(anchor.id) ?? {
      ...island("badge", "display: block; margin: 6px 0 2px;"),
      drawn: "",
    };
    this.placed.set(anchor.id, badge);
    badge.inside.classList.toggle("dark", isDark(beside));
    // A badge must not seem to vouch for more of a post than its own claim.
    const isWholePost = skeleton(anchor.badge.claim) === skeleton(textOf(beside));
    const wanted = JSON.stringify([anchor.badge, isWholePost]);
    if (badge.drawn === wanted) return badge;
    badge.drawn = wanted;
    const open = () => this.onOpen(anchor.id, badge.host);
    const pill = button(badgeClass(anchor.badge), open, ...badgeParts(anchor.badge));
    pill.title = `Crucible's AI check of: ${anchor.badge.claim}`;
    pill.setAttribute("aria-haspopup", "dialog");
    badge.inside.replaceChildren(
      pill,
      isWholePost ? "" : element("div", "of-claim", `Checked only: “${anchor.badge.claim}”`),
    );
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
