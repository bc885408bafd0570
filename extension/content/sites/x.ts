import { textOf } from "../text";
import { type Adapter, count, Markup } from "./adapter";
import { fromId } from "./dates";

const ARTICLE = 'article[data-testid="tweet"]';
const POST = `${ARTICLE}, ${ARTICLE} div[role="link"]:has([data-testid="User-Name"])`;
const TEXT = '[data-testid="tweetText"]';

/** A quoted post has no permalink. */
const permalink = (post: Markup) => post.one("time[datetime]")?.closest("a")?.href;

/** On a status page the posts above are the thread. In a feed they are strangers. */
function thread({ root }: Markup): string[] {
  const articles = location.pathname.includes("/status/") ? [...document.querySelectorAll(ARTICLE)] : [];
  const focused = articles.findIndex((article) => article.getAttribute("tabindex") === "-1");
  const above = articles.slice(0, Math.max(0, Math.min(articles.indexOf(root), focused + 1))).slice(-3);
  const others = [...above, ...root.querySelectorAll(POST)];
  return others.flatMap((other) => new Markup(other, POST).all(TEXT)).map((text) => textOf(text));
}

export const x: Adapter = {
  name: "X",
  hosts: ["x.com", "twitter.com"],
  post: POST,
  text: TEXT,
  cut: '[data-testid="tweet-text-show-more-link"]',
  cards: '[data-testid="card.wrapper"] a',
  id: (post) => permalink(post)?.match(/\/status\/(\d+)/)?.[1],
  details: (post) => ({
    thread: thread(post),
    author: post.text('[data-testid="User-Name"]')?.split("@")[0]?.trim(),
    date: post.date(),
    url: permalink(post),
    // The href is a t.co redirect, and the text holds the real address.
    links: post
      .all(`${TEXT} a`)
      .map((link) => textOf(link).replace(/…$/, ""))
      .filter((text) => /^https?:\/\//.test(text)),
    has_media: Boolean(post.one('[data-testid="tweetPhoto"], [data-testid="videoPlayer"], video')),
    shares: count(post.one('[data-testid="retweet"], [data-testid="unretweet"]')?.ariaLabel),
    restricted: Boolean(post.one('[data-testid="icon-lock"]')),
  }),
  like: '[data-testid="like"]',
  share: '[data-testid="retweet"]',
  privatePaths: /^\/(messages|i\/chat)\b/,
  privateAreas: '[data-testid="DMDrawer"], [data-testid="chat-drawer-root"]',
};

const LIGHT_TEXT = 'div[dir="auto"].whitespace-pre-wrap';
const FIRST_ID_AT = 1_288_834_974_657;
const lightId = (post: Markup) => post.root.getAttribute("data-tweet-id");

/** X's second front end, which has no test ids. */
export const lightX: Adapter = {
  name: "X",
  hosts: x.hosts,
  post: 'article[data-tweet-id]:not([data-testid="tweet"])',
  text: (post) => post.all(LIGHT_TEXT).filter((text) => !text.closest('[data-slot="hover-card-trigger"]')),
  skip: 'button, [role="button"]',
  cut: `${LIGHT_TEXT} :is(button, [role="button"])`,
  cards: 'a[href^="https://t.co/"]',
  id: lightId,
  details: (post) => ({
    author: post
      .all("a")
      .map((link) => link.textContent?.trim())
      .find((name) => name?.startsWith("@")),
    date: fromId(lightId(post), FIRST_ID_AT),
    url: post.href(`a[href$="/status/${CSS.escape(lightId(post) ?? "")}"]`),
    has_media: Boolean(post.one('img[src*="/media/"], video')),
  }),
};
