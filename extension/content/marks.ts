// Asks the engine about each post near the viewport, and draws its badge, related link or offer of a check.

import type { Lead, Mark } from "../messages";
import { t } from "../text";
import { badgeButton, blendIn, button, element, island, PLACED, seal, smallPrint } from "./dom";
import { ask } from "./engine";
import { type Post, place } from "./posts";
import type { PostWatcher } from "./watcher";

/** The engine remembers more, so scrolling back further costs only a message. */
const REMEMBERED_POSTS = 100;
/** They share a message, the models' runs and a frame. More would keep a badge waiting. */
const ASKED_TOGETHER = 8;

export type MarkActions = {
  open(lead: Lead, from: HTMLElement, post: Post): void;
  badged(host: HTMLElement, post: Post, lead: Lead): void;
  erased(host: HTMLElement): void;
  check(sentence: string, post: Post, from: HTMLElement): void;
  /** A check began without a click. */
  started(): void;
  /** Whether the reader's own check of this very post is shown beside it. */
  hasOwnBadge(post: Post): boolean;
};

type Drawn = { host: HTMLElement; key: string; mark: Mark };

const keyOf = (post: Post) => `${post.id}\n${post.text}`;

export class Marks {
  /** The library's revision. It is null while the site is not switched on. */
  private revision: number | null = null;
  private readonly known = new Map<string, Mark>();
  private readonly drawn = new Map<Element, Drawn>();
  private readonly waiting = new Set<Element>();
  private asking = false;
  /** Why the last post could not be matched, if it could not. */
  problem: string | null = null;

  constructor(
    private readonly watcher: PostWatcher,
    private readonly actions: MarkActions,
  ) {
    watcher.onPost((root, post) => this.update(root, post));
  }

  setRevision(revision: number | null): void {
    if (revision !== this.revision) this.known.clear();
    this.revision = revision;
    for (const root of this.drawn.keys()) this.update(root, this.watcher.posts.get(root));
    if (revision !== null) this.watcher.readNearAgain();
  }

  private erase(root: Element): void {
    const host = this.drawn.get(root)?.host;
    if (host) this.actions.erased(host);
    host?.remove();
    this.drawn.delete(root);
  }

  private update(root: Element, post: Post | undefined): void {
    if (!post || this.revision === null || this.actions.hasOwnBadge(post)) {
      this.erase(root);
      return;
    }
    // An edited post, or another in the same node, has no mark until it matches again.
    if (this.drawn.get(root)?.key !== keyOf(post)) this.erase(root);
    const mark = this.known.get(keyOf(post));
    if (mark) this.draw(post, mark);
    else if (this.watcher.isNear(root)) {
      this.waiting.add(root);
      this.askInTurn();
    }
  }

  /** One batch at a time, so that posts which the reader has scrolled past meanwhile are never asked about. */
  private async askInTurn(): Promise<void> {
    if (this.asking) return;
    this.asking = true;
    // The posts that came with this one join it.
    await null;
    while (this.waiting.size > 0) {
      const roots = [...this.waiting].slice(0, ASKED_TOGETHER);
      for (const root of roots) this.waiting.delete(root);
      await this.learn(
        roots.flatMap((root) => (this.watcher.isNear(root) && this.watcher.posts.get(root)) || []),
      );
    }
    this.asking = false;
  }

  private async learn(posts: Post[]): Promise<void> {
    const [revision, unknown] = [this.revision, posts.filter((post) => !this.known.has(keyOf(post)))];
    if (revision === null) return;
    if (unknown.length > 0) {
      const reply = await ask({ kind: "marks", posts: unknown.map((post) => post.info()) });
      const answers = reply.kind === "marks" ? reply.marks : [reply];
      this.problem = answers.find((answer) => answer.kind === "error")?.message ?? null;
      unknown.forEach((post, at) => {
        const answer = answers[at];
        if (answer?.kind !== "mark") return;
        if (revision === this.revision) this.remember(keyOf(post), answer.mark);
        if (answer.mark.started) this.actions.started();
      });
    }
    for (const post of posts)
      if (this.known.has(keyOf(post))) this.update(post.root, this.watcher.posts.get(post.root));
  }

  private remember(key: string, mark: Mark): void {
    this.known.set(key, mark);
    if (this.known.size > REMEMBERED_POSTS) this.known.delete(this.known.keys().next().value ?? key);
  }

  private draw(post: Post, mark: Mark): void {
    const old = this.drawn.get(post.root);
    const isCurrent = old && (old.mark === mark || JSON.stringify(old.mark) === JSON.stringify(mark));
    if (!isCurrent) this.erase(post.root);
    if (!mark.lead && !mark.offer && !mark.viral) return;
    const drawn = isCurrent ? old : { host: this.build(post, mark), key: keyOf(post), mark };
    this.drawn.set(post.root, drawn);
    place(drawn.host, post.spot);
    if (mark.badge && mark.lead) this.actions.badged(drawn.host, post, mark.lead);
  }

  private build(post: Post, { lead, badge, offer, viral }: Mark): HTMLElement {
    const { host, inside } = island(badge ? "badge" : "offer", PLACED);
    blendIn(inside, post.spot.element);
    const open = () => lead && this.actions.open(lead, host, post);
    const check = () => offer && this.actions.check(offer, post, host);
    const row = element(
      "div",
      "marks",
      badge && badgeButton(badge, open),
      viral && element("span", "viral", t("card_viral")),
      offer && Object.assign(button("link", check, t("common_check")), { title: offer }),
      lead && !badge && button("link", open, t("card_related")),
    );
    inside.append(
      row,
      ...(badge ? smallPrint(badge.coverage, t("card_checked_claim", { claim: badge.claim })) : []),
    );
    seal(inside);
    return host;
  }
}
