// X (Twitter).

import { textOf } from "../text";
import type { Adapter, Post } from "./adapter";

const ARTICLE = 'article[data-testid="tweet"]';
const TEXT = '[data-testid="tweetText"]';
const QUOTED = 'div[role="link"]';
const MEDIA = '[data-testid="tweetPhoto"], [data-testid="videoPlayer"], video';
const DRAWERS = '[data-testid="DMDrawer"], [data-testid="chat-drawer-root"]';

/** The post itself, or the quoted post inside it, whichever is nearer. */
function container(inner: Element): Element | null {
  const article = inner.closest(ARTICLE);
  const quoted = inner.closest(QUOTED);
  return quoted && article?.contains(quoted) ? quoted : article;
}

function own<Found extends Element>(post: Element, selector: string): Found[] {
  return [...post.querySelectorAll<Found>(selector)].filter((found) => container(found) === post);
}

/** On a status page the posts above are the thread. In a feed they are strangers. */
function thread(post: Element): string[] {
  const quoted = [...post.querySelectorAll(`${QUOTED} ${TEXT}`)].filter((text) => container(text) !== post);
  const articles = location.pathname.includes("/status/") ? [...document.querySelectorAll(ARTICLE)] : [];
  const focused = articles.findIndex((article) => article.getAttribute("tabindex") === "-1");
  const above = articles.slice(0, Math.max(0, Math.min(articles.indexOf(post), focused + 1)));
  return [...above.flatMap((article) => own(article, TEXT)), ...quoted].map(textOf);
}

function read(body: Element): Post | undefined {
  const post = container(body);
  if (!post) return undefined;
  const [time] = own<HTMLTimeElement>(post, "time[datetime]");
  // A quoted post has no permalink, and so no id.
  const permalink = time?.closest("a")?.href;
  const id = permalink?.match(/\/status\/(\d+)/)?.[1] ?? null;
  const info = () => ({
    id,
    text: textOf(body),
    thread: thread(post),
    author:
      own(post, '[data-testid="User-Name"]').map((name) => textOf(name).split("@")[0]?.trim())[0] || null,
    date: time?.dateTime ?? null,
    url: permalink ?? null,
    // The href is a t.co redirect, and the text holds the real address.
    links: [...body.querySelectorAll("a")]
      .map((link) => textOf(link).replace(/…$/, ""))
      .filter((text) => /^https?:\/\//.test(text)),
    has_media: own(post, MEDIA).length > 0,
  });
  return { id, body, info };
}

const elementOf = (node: Node) => (node instanceof Element ? node : node.parentElement);

export const x: Adapter = {
  around(node) {
    const body = elementOf(node)?.closest(TEXT);
    return body ? read(body) : undefined;
  },
  posts: () => [...document.querySelectorAll(TEXT)].flatMap((body) => read(body) ?? []),
  isPrivate(node) {
    const onChatPage =
      /(^|\.)(x|twitter)\.com$/.test(location.hostname) && /^\/(messages|i\/chat)\b/.test(location.pathname);
    return onChatPage || Boolean(elementOf(node)?.closest(DRAWERS));
  },
};
