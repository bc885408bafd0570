import { type Adapter, labelledCount } from "./adapter";
import { fromAge, fromId } from "./dates";

const NEW_TEXT = '[data-testid="expandable-text-box"]';
const GLOBE = '[type^="globe"], svg[id^="globe"], [data-test-icon^="globe"]';
const MENU = 'button[aria-label^="Open control menu for post"]';

/** Both layouts. The newer one has no id for a post. */
export const linkedin: Adapter = {
  name: "LinkedIn",
  hosts: ["www.linkedin.com"],
  post: `[data-testid="mainFeed"] [role="listitem"]:has(${NEW_TEXT}), .feed-shared-update-v2,
    .feed-shared-update-v2__update-content-wrapper, article.comments-comment-entity`,
  text: `${NEW_TEXT}, .update-components-text`,
  skip: "button, .visually-hidden",
  cards: ".update-components-article a",
  id: (post) => post.root.getAttribute("data-urn"),
  details: (post) => ({
    author:
      post.one(MENU)?.ariaLabel?.split(" post by ")[1] ??
      post.text('.update-components-actor__title [aria-hidden="true"]') ??
      post.text(".update-components-actor__title"),
    date:
      fromId(post.root.getAttribute("data-urn")) ??
      fromAge(post.one(GLOBE)?.closest("p, .update-components-actor__sub-description")?.textContent),
    has_media: Boolean(post.one(".update-components-image, video")),
    shares: labelledCount(post, /^[\d.,]+\s?[KM]? reposts?$/),
    restricted: !post.one(GLOBE),
  }),
  // The text's parent clips it at three lines.
  spot: (_, text) => ({ element: text.closest(".feed-shared-inline-show-more-text") ?? text, after: true }),
  privatePaths: /^\/messaging\b/,
  privateAreas: "#msg-overlay, .msg-overlay-container",
};
