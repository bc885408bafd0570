// What the reader highlighted, and the post around it.

import type { PostInfo } from "../messages";
import { isPrivate, NO_POST, type Post, postAround } from "./posts";
import { blockAround, textOf } from "./text";

/** Enough for the engine to say that a selection is too long, without sending it a whole book. */
const MAX_SENT_CHARS = 100_000;
const MAX_CONTEXT_CHARS = 1_500;

/** What is typed in a field, or said in private, may be for nobody else. */
const DRAFT = { ...NO_POST, restricted: true };

export type Selected = { text: string; post: PostInfo; near: Range | Element };

/** On an unknown page, only the selection's own paragraph is read. */
function genericPost(range: Range): PostInfo {
  const block = blockAround(range.commonAncestorContainer);
  const text = textOf(block).trim();
  const article = block.closest("article");
  const links = [...block.querySelectorAll("a")].filter(
    (link) => range.intersectsNode(link) && link.host !== location.host,
  );
  return {
    ...NO_POST,
    text: text.length <= MAX_CONTEXT_CHARS ? text : "",
    date: article?.querySelector<HTMLTimeElement>("time[datetime]")?.dateTime ?? null,
    url: location.href,
    links: links.map((link) => link.href),
    has_media: Boolean(article?.querySelector("figure img, video")),
  };
}

/** Leaves out the author's line above a post's words. Tells whether there was one. */
function trim(range: Range, { parts: [first] }: Post): boolean {
  if (!first || first.contains(range.startContainer) || range.comparePoint(first, 0) !== 0) return false;
  range.setStart(first, 0);
  return true;
}

export function readSelection(fallbackText: string): Selected {
  const field = document.activeElement;
  if (
    (field instanceof HTMLTextAreaElement || field instanceof HTMLInputElement) &&
    field.type !== "password"
  ) {
    const typed = field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0);
    if (typed) return { text: typed.slice(0, MAX_SENT_CHARS), post: DRAFT, near: field };
  }
  const selection = getSelection();
  const text = selection?.toString() ?? "";
  if (!selection || !text.trim())
    return { text: fallbackText.slice(0, MAX_SENT_CHARS), post: NO_POST, near: document.body };

  const range = selection.getRangeAt(0).cloneRange();
  const start = range.startContainer;
  if (isPrivate(start)) return { text: text.slice(0, MAX_SENT_CHARS), post: DRAFT, near: range };
  const around = [start, range.endContainer]
    .map(postAround)
    .find((post) => post?.parts.some((part) => range.intersectsNode(part)));
  const words = around && trim(range, around) ? textOf(range.cloneContents()).trim() : text;
  return { text: words.slice(0, MAX_SENT_CHARS), post: around?.info() ?? genericPost(range), near: range };
}
