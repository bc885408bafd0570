import type { Adapter, Markup } from "./adapter";
import { fromAge } from "./dates";

const permalink = (post: Markup) => post.href("#published-time-text a");

export const youtube: Adapter = {
  name: "YouTube comments",
  hosts: ["www.youtube.com"],
  post: "ytd-comment-view-model",
  text: "#content-text",
  id: (post) => permalink(post)?.match(/[?&]lc=([^&]+)/)?.[1],
  details: (post) => ({
    author: post.text("#author-text"),
    date: fromAge(post.text("#published-time-text")),
    url: permalink(post),
  }),
  // The expander clips its text at four lines.
  spot: (_, text) => ({ element: text.closest("ytd-expander") ?? text, after: true }),
};
