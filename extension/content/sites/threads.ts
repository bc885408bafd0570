import { type Adapter, count, type Markup } from "./adapter";

const permalink = (post: Markup) => post.href('a[href*="/post/"]')?.match(/^.+?\/post\/[^/?#]+/)?.[0];

/** Like, reply, repost and send, whose labels are translated. A quoted post has none. */
function actions(post: Markup): Element[] {
  const buttons = post.all('[role="button"]:has(svg)');
  return post.isQuoted() || buttons.length < 4 ? [] : buttons.slice(-4);
}

/** Nothing marks the text. It comes before the media and the actions, and is in no link, button or date. */
function text(post: Markup): Element[] {
  const furniture = `time, [role="button"], a${post.isQuoted() ? ':not([href^="/@"][href*="/post/"])' : ""}`;
  const end = post.one("picture, video") ?? actions(post)[0];
  return post.all('span[dir="auto"]').filter((span) => {
    const around = span.closest(furniture);
    const isFurniture = (around && post.root.contains(around)) || span.querySelector("time");
    const isPast = end && end.compareDocumentPosition(span) & Node.DOCUMENT_POSITION_FOLLOWING;
    return !isFurniture && !isPast && !/^\d+\s*\/\s*\d+$/.test(span.textContent?.trim() ?? "");
  });
}

export const threads: Adapter = {
  name: "Threads",
  hosts: ["www.threads.com", "www.threads.net"],
  post: "[data-pressable-container]",
  text,
  skip: '[role="button"]',
  cards: 'a[href^="http"]',
  id: (post) => permalink(post)?.split("/post/")[1],
  details: (post) => ({
    author: post.href('a[href^="/@"]')?.match(/\/@([^/?]+)/)?.[1],
    date: post.date(),
    url: permalink(post),
    has_media: Boolean(post.one("picture, video")),
    shares: count(
      (actions(post)[2] ?? post.one('[role="button"]:has(svg[aria-label="Repost"])'))?.querySelector(
        'span[dir="auto"]',
      )?.textContent,
    ),
  }),
  // A quoted post's text is inside its link.
  spot: (post, text) => ({
    element: (post.isQuoted() && post.all("a").find((link) => link.contains(text))) || text,
    after: true,
  }),
  privatePaths: /^\/messages\b/,
};
