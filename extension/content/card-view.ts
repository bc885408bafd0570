// Draws the view model that `crates/messages/src/shown/card.rs` makes.

import type { Action, Button, Card, Citation, Section } from "../messages";
import { t } from "../text";
import { badgeClass, badgeParts, button, element } from "./dom";

export type Act = (action: Action) => void;

function credit(citation: Citation, prefix = ""): HTMLElement {
  if (!citation.link)
    return element("span", citation.found ? "credit" : "credit unfound", prefix + citation.credit);
  const link = element("a", "credit", prefix + citation.credit);
  return Object.assign(link, { href: citation.link, target: "_blank", rel: "noopener noreferrer" });
}

function verified({ text, found }: Citation): string {
  const quote = `${text.split(" ", 4).join(" ")}…`;
  return found ? t("card_quote_verified", { quote }) : t("card_quote_unverified", { quote });
}

function section({ title, text, live, quotes, note }: Section): HTMLElement {
  const checked = quotes.map((quote) => element("div", "", credit(quote, `${verified(quote)} `)));
  return element(
    "section",
    live ? "live" : "",
    element("h3", "", title),
    prose(text),
    ...checked,
    note && element("div", "quiet", note),
  );
}

function prose(text: string, className = ""): HTMLElement {
  return Object.assign(element("p", className, text), { dir: "auto" });
}

function disclosure(summary: string, open: boolean, ...content: Node[]): HTMLElement {
  return Object.assign(element("details", "", element("summary", "", summary), ...content), { open });
}

function editor(claim: string, act: Act, done: () => void): HTMLElement {
  const field = Object.assign(element("textarea", ""), {
    value: claim,
    rows: 3,
    dir: "auto",
    ariaLabel: t("card_claim_field"),
  });
  const check = button(
    "action primary",
    () => act({ kind: "check_as", claim: field.value }),
    t("card_check_wording"),
  );
  queueMicrotask(() => field.focus());
  return element(
    "div",
    "",
    field,
    element("div", "actions", check, button("action", done, t("card_keep_old"))),
  );
}

function claim(card: Card, act: Act): HTMLElement {
  const box = element("div", "claim");
  const show = (): HTMLElement => {
    const edit = button(
      "link",
      () => box.replaceChildren(editor(card.claim, act, () => show().focus())),
      t("card_edit"),
    );
    box.replaceChildren(
      element("div", "claim-title", element("h3", "", t("card_the_claim")), edit),
      prose(card.claim),
      card.translation ? prose(t("card_in_english", { text: card.translation }), "quiet") : "",
    );
    return edit;
  };
  show();
  return box;
}

function buttons(list: Button[], className: string, act: Act): HTMLElement[] {
  return list.map(({ label, action, primary }) =>
    button(primary ? `${className} primary` : className, () => act(action), label),
  );
}

/** A part of the card: what it shows, and how to draw it. It is drawn again only when that changes. */
export type Part = [shows: unknown, draw: () => HTMLElement];

export function parts(card: Card, act: Act): Part[] {
  const answer = () => {
    const lead = prose(card.lead, card.failed ? "lead problem" : "lead");
    return element(
      "header",
      "",
      element("span", badgeClass(card.badge), ...badgeParts(card.badge)),
      lead,
      prose(card.caveat, "quiet"),
    );
  };
  const sources = () => {
    const passages = card.sources.map((source) => element("li", "", prose(source.text), credit(source)));
    return card.sources.length > 0
      ? disclosure(
          t("card_sources", { count: passages.length }),
          card.caveat === "",
          element("ol", "", ...passages),
        )
      : element("div", "");
  };
  return [
    [[card.badge, card.lead, card.caveat], answer],
    [[card.id, card.claim, card.translation], () => claim(card, act)],
    [card.notices, () => element("div", "", ...card.notices.map((notice) => prose(notice, "notice")))],
    [card.sections, () => element("div", "", ...card.sections.map(section))],
    [card.sources, sources],
    [[card.id, card.related], () => element("div", "related", ...buttons(card.related, "link", act))],
    [[card.id, card.buttons], () => element("footer", "actions", ...buttons(card.buttons, "action", act))],
  ];
}

export function question(text: string, agree: () => void, refuse: () => void): Part[] {
  const answers = () =>
    element(
      "footer",
      "actions",
      button("action primary", agree, t("card_anyway")),
      button("action", refuse, t("card_do_not_send")),
    );
  return [...message(text, false), ["answers", answers]];
}

export function message(text: string, isProblem: boolean): Part[] {
  return [[text, () => element("header", "", prose(text, isProblem ? "lead problem" : "lead"))]];
}
