// Generated from crates/messages. Do not edit.

export type PageReplies = { start: "card" | "question", watch: "card", act: "card", anchors: "anchors", mark: "mark", entry: "entry", open_entry: "done", seen: "done", opened: "done", observe: "done", note_entry: "done", pictures: "pictures", read_picture: "text" | "no_reader", match_picture: "lead", get_reader: "done", marks: "marks" };

export type Exchanges = { "start": { request: { kind: "start", text: string }, reply: string }, "start_privately": { request: { kind: "start_privately", text: string }, reply: string }, "forget_private": { request: { kind: "forget_private" }, reply: null }, "refresh_subscriptions": { request: { kind: "refresh_subscriptions" }, reply: null }, "study_signals": { request: { kind: "study_signals" }, reply: Signals | null }, "sync_study": { request: { kind: "sync_study", at_once: boolean }, reply: null } };

export type Signals = { badge: string, title: string, uninstall_url: string,
/**
 * Match patterns.
 */
sites: Array<string>, };

export type Sender = { "kind": "app" } | { "kind": "page", url: string,
/**
 * The reader lets badges stay on this site.
 */
allowed: boolean, incognito: boolean, };

export type PostInfo = {
/**
 * The site's id for the post, if it has one.
 */
id: string | null, text: string, thread: Array<string>, author: string | null, date: string | null, url: string | null, links: Array<string>, has_media: boolean, shares: number | null,
/**
 * It is, or may be, for friends or followers only.
 */
restricted: boolean, };

export type Action = { "kind": "cancel" } | { "kind": "resume" } | { "kind": "again" } | { "kind": "thorough" } | { "kind": "check_as", claim: string, } | { "kind": "other_claim", claim: string, } | { "kind": "open_report" } | { "kind": "open_similar" } | { "kind": "open_settings" } | { "kind": "allow_site" } | { "kind": "nominate" } | { "kind": "open_feedback" } | { "kind": "rate", helpful: boolean, };

export type PageRequest = { "kind": "start", text: string, post: PostInfo,
/**
 * The reader has answered [`PageReply::Question`] with yes.
 */
agreed: boolean, } | { "kind": "watch", id: string, revision: number | null, } | { "kind": "act", id: string, action: Action, } | { "kind": "anchors" } | { "kind": "mark", post: PostInfo, } | { "kind": "entry", lead: Lead, } | { "kind": "open_entry", key: string, } | { "kind": "seen", id: string, } | { "kind": "opened", id: string, } | { "kind": "observe", post: PostInfo, deed: Deed, };

export type PageReply = { "kind": "card", card: Card, } | { "kind": "anchors", anchors: Array<Anchor>, feed: number | null,
/**
 * A study logs what is seen and done here.
 */
observed: boolean,
/**
 * The reader may ask for checks.
 */
checks: boolean, } | { "kind": "mark", mark: Mark, } | { "kind": "entry", card: Card, } | { "kind": "question", message: string, } | { "kind": "done" } | { "kind": "error", message: string, };

export type VisitorRequest = { "kind": "note_entry", key: string, deed: Deed, } | { "kind": "pictures" } | { "kind": "read_picture", picture: string, } | { "kind": "match_picture", text: string, } | { "kind": "get_reader" } | { "kind": "marks", posts: Array<PostInfo>, };

export type VisitorReply = { "kind": "done" } | { "kind": "pictures", matched: boolean, } | { "kind": "text", text: string, } | { "kind": "no_reader", message: string, } | { "kind": "lead", lead: Lead | null, } | { "kind": "marks", marks: Array<PageReply>, };

export type Anchor = { id: string, post_id: string | null,
/**
 * The selected text. A post that no longer holds it gets no badge.
 */
quote: string,
/**
 * The post's text when it was checked. An edited post gets no badge either.
 */
context: string, badge: BadgeView, running: boolean, };

export type Lead = { key: string,
/**
 * Why the post does not inherit its badge, if it does not.
 */
doubt: string | null, };

export type Mark = { lead: Lead | null,
/**
 * Inherited from the lead. Without it, the lead is a quiet link.
 */
badge: BadgeView | null,
/**
 * The sentence that one click checks.
 */
offer: string | null,
/**
 * A claim that is widely shared, and not checked.
 */
viral: boolean,
/**
 * A check of it has just begun.
 */
started: boolean, };

export type Deed = { "kind": "seen", seconds: number, } | { "kind": "read" } | { "kind": "badge_seen" } | { "kind": "expanded" } | { "kind": "source_opened" } | { "kind": "like" } | { "kind": "share" } | { "kind": "feedback", helpful: boolean, };

export type BadgeView = {
/**
 * `green`, `yellow`, `red` or `grey`.
 */
color: string, label: string, hollow: boolean,
/**
 * The outline and the mark, as SVG paths in a 16 × 16 box.
 */
shape: [string, string], claim: string,
/**
 * Small print: how many of the claims were checked, or by whom and when.
 */
coverage: string | null,
/**
 * All that is drawn of `label` is `word`, a meter of `cri`, and `figure`.
 */
word: string, cri: number | null, figure: string, };

export type Citation = { text: string, credit: string,
/**
 * Always http(s).
 */
link: string | null,
/**
 * False for a quotation that is in no source.
 */
found: boolean, };

export type Section = { title: string, text: string,
/**
 * Still being written.
 */
live: boolean, quotes: Array<Citation>,
/**
 * Small print.
 */
note: string | null, };

export type Button = { label: string, action: Action, primary: boolean, };

export type Quoted = {
/**
 * What leads up to it, where the card's lead does not.
 */
heading: string | null, citation: Citation, };

export type Sides = { line: string, names: [string, string],
/**
 * Before the evidence and after it: a title, each side's belief from 0 to 1, and the same in words.
 */
rows: [[string, [number, number], string], [string, [number, number], string]],
/**
 * What the CRI is, with its interval.
 */
index: string,
/**
 * Where the numbers come from. It must stand with them.
 */
origin: string,
/**
 * The breakdown by framing: a title, and what was found.
 */
framings: Array<[string, string]>, };

export type Progress = {
/**
 * Empty while it is the card's lead.
 */
stage: string,
/**
 * Milliseconds since 1970.
 */
began: number, expected_seconds: number, };

export type Card = { id: string, revision: number, running: boolean, failed: boolean, badge: BadgeView,
/**
 * The one sentence for a hurried reader: why, or what is going on, or what went wrong.
 */
lead: string,
/**
 * What kind of answer this is, and how sure.
 */
caveat: string, claim: string, translation: string | null, sections: Array<Section>, sources: Array<Citation>, notices: Array<string>, buttons: Array<Button>,
/**
 * The selection's other claims, and a similar earlier check.
 */
related: Array<Button>,
/**
 * The sentence that decides it, then any that says otherwise.
 */
quotes: Array<Quoted>, sides: Sides | null, progress: Progress | null, };
