import { type Adapter, count, type Markup } from "./adapter";
import { plausible } from "./dates";

const ITEM = '[data-testid^="feedItem-by-"], [data-testid^="postThreadItem-by-"]';
const QUOTED = 'div[role="link"][aria-label^="Post by "]';
/** A search result has no marker of its own. */
const BARE = 'div[role="link"]:has([data-testid="postText"])';

const DIGITS = "234567abcdefghijklmnopqrstuvwxyz";

function handle({ root }: Markup): string | undefined {
  const label = root.getAttribute("data-testid") ?? root.ariaLabel;
  return label?.match(/(?:-by-|^Post by )(.+)/)?.[1];
}

function permalink(post: Markup): string | undefined {
  const own = post
    .all<HTMLAnchorElement>('a[href*="/post/"]')
    .find((link) => !link.closest("[data-word-wrap]"));
  // A thread's focused post links only to its likes and reposts, or to nothing.
  const isFocused = post.root.matches('[data-testid^="postThreadItem-by-"]');
  return (own?.href ?? (isFocused ? location.href : undefined))?.match(/^.+?\/post\/[^/?#]+/)?.[0];
}

/** The label is read only in English. In any language, a post's key is its time in base 32. */
function date(post: Markup): string | undefined {
  const label = post
    .one('a[href*="/post/"][aria-label]')
    ?.ariaLabel?.match(/^([A-Z][a-z]+ \d+, \d{4}) at (.+)/);
  const key = permalink(post)?.match(/\/([2-7a-z]{13})$/)?.[1] ?? "";
  const microseconds = [...key.slice(0, 11)].reduce((sum, digit) => sum * 32 + DIGITS.indexOf(digit), 0);
  return plausible(Date.parse(label?.slice(1).join(" ") ?? "")) ?? plausible(microseconds / 1000);
}

/** The text's wrapper is a row, in which a mark would take the text's width. */
function outsideRow({ root }: Markup, text: Element): Element {
  const row = text.parentElement;
  const holdsOnlyText =
    row && [...row.children].every((child) => child === text || child.matches("[data-crucible]"));
  return holdsOnlyText && row !== root ? row : text;
}

/** A button that is on has a colour of its own. Its label is translated, and may not change at all. */
function undoes(post: Markup, button: Element): boolean {
  const [own, plain] = [button.querySelector("svg"), post.one('[data-testid="replyBtn"] svg')];
  return Boolean(own && plain && getComputedStyle(own).color !== getComputedStyle(plain).color);
}

export const bluesky: Adapter = {
  name: "Bluesky",
  hosts: ["bsky.app"],
  post: `${ITEM}, ${QUOTED}, ${BARE}`,
  text: 'div[data-word-wrap="1"]',
  cards: 'a[href^="http"]',
  id: (post) => permalink(post)?.split("/post/")[1],
  details: (post) => ({
    author: handle(post),
    date: date(post),
    url: permalink(post),
    has_media: Boolean(post.one('img[src*="feed_thumbnail"], video')),
    shares: count(post.text('[data-testid="repostCount"], [data-testid="repostCount-expanded"]')),
  }),
  spot: (post, text) => ({ element: outsideRow(post, text), after: true }),
  undoes,
  like: '[data-testid="likeBtn"]:not([aria-label^="Unlike"])',
  share: ':is([data-testid="repostBtn"], button:has([data-testid="repostCount"])):not([aria-label^="Undo"])',
  privatePaths: /^\/messages\b/,
  privateAreas:
    '[data-testid="messagesScreen"], [data-testid="messagesInboxScreen"], [data-testid="convoScreen"]',
};
