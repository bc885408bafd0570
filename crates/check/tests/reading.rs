//! Finding the deciding sentence, reading it with no LLM, and citing it in the debate.
#![allow(clippy::unwrap_used)]

use std::cell::RefCell;

use async_trait::async_trait;
use check::badge::{Badge, Color};
use check::debate::Form;
use check::retrieval::Lean;
use check::services::*;
use check::testing::{Scripted, finish, start};
use check::text::words::word_count;
use check::{Cause, Failure, Report, Request, Result, Scope};

const CLAIM: &str = "Ada Quill was born in Leeds.";
const AGAINST: &str = "She was born in Hull, to a family of printers, in 1901.";
const FOR: &str = "The poet Ada Quill was born in Leeds in the spring of 1901.";

#[derive(Default)]
struct World {
    pages: Vec<Document>,
    /// Found only by a query with this word.
    hidden: Option<(&'static str, Document)>,
    verdicts: Vec<Document>,
    failures: RefCell<usize>,
    searched: RefCell<Vec<String>>,
}

#[async_trait(?Send)]
impl Search for World {
    fn name(&self) -> &str {
        "Index"
    }

    async fn search(&self, query: &Query) -> Result<Vec<Document>> {
        if self.failures.replace_with(|left| left.saturating_sub(1)) > 0 {
            return Err(Failure::new(Cause::Network, "It is down."));
        }
        self.searched.borrow_mut().push(query.terms.clone());
        let hidden = self.hidden.iter().filter(|(word, _)| query.terms.contains(word)).map(|(_, page)| page);
        Ok(self.pages.iter().chain(hidden).cloned().collect())
    }
}

#[async_trait(?Send)]
impl Pages for World {
    async fn read(&self, url: &str) -> Result<Document> {
        Ok(Document { review: rated("True").review, ..page(url, FOR) })
    }
}

#[async_trait(?Send)]
impl Recall for World {
    async fn fact_checks(&self, _: &str) -> Result<Vec<Document>> {
        Ok(Vec::new())
    }

    async fn verdicts(&self, _: &str) -> Result<Vec<Document>> {
        Ok(self.verdicts.clone())
    }
}

#[async_trait(?Send)]
impl Embedder for World {
    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        Ok(vec![vec![1.0]; texts.len()])
    }
}

/// It knows where people are born.
#[async_trait(?Send)]
impl Entailer for World {
    async fn entail(&self, pairs: &[(String, String)]) -> Result<Vec<Entailment>> {
        let sure = |text: &str, place| if text.contains(place) { 0.995 } else { 0.001 };
        let judge = |(premise, _): &(String, String)| Entailment {
            entails: sure(premise, "born in Leeds"),
            contradicts: sure(premise, "born in Hull"),
        };
        Ok(pairs.iter().map(judge).collect())
    }

    fn verifier(&self) -> Option<&dyn Entailer> {
        Some(self)
    }
}

fn page(url: &str, text: &str) -> Document {
    Document { url: Some(url.into()), title: "Ada Quill".into(), text: text.into(), ..Document::default() }
}

fn rated(rating: &str) -> Document {
    let review = Review { claim: CLAIM.into(), rating: rating.into() };
    Document { review: Some(review), ..page("https://checks.example/", "") }
}

impl World {
    fn saying(texts: &[&str]) -> Self {
        let pages = texts.iter().enumerate().map(|(at, text)| page(&format!("https://{at}.example/"), text));
        Self { pages: pages.collect(), ..Self::default() }
    }

    fn services<'a>(&'a self, model: Option<&'a Scripted>) -> Services<'a> {
        Services {
            llms: model.into_iter().map(|model| model as _).collect(),
            embedder: Some(self),
            entailer: Some(self),
            recall: Some(self),
            searches: vec![self],
            pages: Some(self),
            profiles: Vec::new(),
        }
    }

    fn run(&self, report: Report, model: Option<&Scripted>) -> Report {
        finish(report, &self.services(model))
    }

    fn read(&self, mut request: Request) -> Report {
        request.options.scope = Scope::Evidence;
        self.run(start(request), None)
    }

    fn check(&self, model: &Scripted) -> Report {
        self.run(start(Request::new(CLAIM)), Some(model))
    }
}

fn speaking(key: &'static str, text: &'static str) -> Scripted {
    Scripted {
        prose: Box::new(move |prompt| prompt.contains(key).then(|| Ok(text.into()))),
        ..Scripted::default()
    }
}

#[test]
fn the_deciding_sentence_is_found_deep_in_an_article_and_read_with_no_model() {
    let filler: String =
        (0..400).map(|n| format!("Her book number {n} sold well in several countries.\n")).collect();
    let report = World::saying(&[&format!("{filler}{AGAINST}")]).read(Request::new(CLAIM));
    let reading = report.reading().unwrap();
    assert_eq!((reading.lean, &*reading.shown()[0].quotes[0].text), (Lean::Contradicts, AGAINST));
    assert!(report.passages().iter().map(|passage| word_count(&passage.text)).sum::<usize>() <= 600);
    assert_eq!(Badge::of(&report).unwrap().color, Color::Grey);
}

#[test]
fn copies_are_one_source_and_a_failed_search_is_tried_again() {
    let world = World { failures: 1.into(), ..World::saying(&[FOR; 7]) };
    let evidence = world.read(Request::new(CLAIM)).evidence.unwrap();
    assert_eq!((evidence.passages.len(), evidence.failures.len()), (1, 0));
}

#[test]
fn sources_that_disagree_are_shown_so_and_give_no_green() {
    let report = World::saying(&[FOR, AGAINST]).check(&Scripted::default());
    assert_eq!(report.reading().unwrap().lean, Lean::Mixed);
    assert_eq!((&*report.deciding()[0].text, &*report.opposing()[0].text), (FOR, AGAINST));
    assert_eq!(Badge::of(&report).unwrap().color, Color::Yellow);
    assert_eq!(Badge::of(&World::saying(&[FOR]).check(&Scripted::default())).unwrap().color, Color::Green);
}

#[test]
fn a_published_verdict_leads_and_is_d_and_a_model_that_differs_gives_no_green() {
    for (rating, d) in [("False", Some(0.05)), ("Unproven", None)] {
        let report =
            World { verdicts: vec![rated(rating)], ..World::saying(&[FOR]) }.check(&Scripted::default());
        assert!(report.passages()[0].text.ends_with(rating));
        assert_eq!(report.evidence.as_ref().unwrap().published_signal, d);
        let badge = Badge::of(&report).unwrap();
        assert!(badge.color == Color::Yellow && badge.label.contains("an expert disagrees"), "{badge:?}");
    }
}

#[test]
fn a_pages_markup_counts_only_from_a_known_or_trusted_fact_checker() {
    let signal = |link: &str, preferred: &str| {
        let mut request = Request::new(CLAIM);
        (request.post.links, request.options.preferred_domains) = (vec![link.into()], vec![preferred.into()]);
        World::default().read(request).evidence.unwrap().published_signal
    };
    assert_eq!(signal("https://blog.example/", ""), None);
    assert_eq!(signal("https://snopes.com.blog.example/", ""), None);
    assert_eq!(signal("https://www.snopes.com/a", ""), Some(0.95));
    assert_eq!(signal("https://blog.example/", "blog.example"), Some(0.95));
}

#[test]
fn a_citation_counts_only_if_the_verifier_finds_it_on_the_speakers_side() {
    let model = speaking("Argue that", "See [1] and [9].");
    let report = World::saying(&[FOR]).check(&model);
    let quoted: Vec<_> = report.turns[..2].iter().map(|turn| turn.quotes.len()).collect();
    assert_eq!((quoted, &*report.turns[0].text), (vec![1, 0], "See [1]."));
    assert_eq!(model.asked("Answer [1], the best evidence against you"), 1);
    assert!(!Badge::of(&report).unwrap().hollow);
}

#[test]
fn a_quote_on_the_other_side_does_not_fill_the_badge() {
    let report = World::saying(&[AGAINST]).check(&speaking("Argue that", "See [1]."));
    assert!(report.deciding().is_empty() && Badge::of(&report).unwrap().hollow);
}

#[test]
fn what_the_crux_names_is_searched_once_before_the_judge_rules() {
    let world = World { hidden: Some(("parish", page("https://records.example/", FOR))), ..World::default() };
    let model = speaking("one disputed point", "What the parish register shows.");
    let report = world.check(&model);
    assert_eq!(world.searched.borrow().iter().filter(|terms| terms.contains("parish")).count(), 1);
    assert!(model.asked("Further sources") > 0 && report.deciding()[0].text == FOR);
}

#[test]
fn the_debate_is_full_unless_it_is_set_brief_or_the_model_is_slow() {
    let long = "It is one thing. It is then another. It is also a third. It is at last a fourth.";
    let spoken = |prepare: fn(&mut Report)| {
        let (model, mut report) = (speaking("Argue that", long), start(Request::new(CLAIM)));
        prepare(&mut report);
        let turn = World::default().run(report, Some(&model)).turns.remove(0);
        (turn.form, word_count(&turn.text), model.asked("under 120 words"))
    };
    assert_eq!(spoken(|_| ()), (Form::Full, 19, 2));
    assert_eq!(spoken(|report| report.plan.debate = Some(Form::Brief)), (Form::Brief, 8, 0));
    assert_eq!(spoken(|report| report.usage.milliseconds = 60_000), (Form::Brief, 8, 0));
}

#[test]
fn a_reason_against_its_verdict_is_withheld_where_there_is_no_source_too() {
    let reason = |text| {
        let (world, model) = (World::default(), speaking("You are the Judge and rule TRUE", text));
        let services = Services { searches: Vec::new(), ..world.services(Some(&model)) };
        let report = finish(start(Request::new(CLAIM)), &services);
        assert_eq!(model.asked(&format!("{CLAIM}\"\n\nYou are the Judge and rule")), 1, "it hears no debate");
        report.ruling.unwrap().reason
    };
    assert_eq!([reason(FOR), reason(AGAINST)], [FOR, "The model gave no reason that fits its verdict."]);
}

#[test]
fn method_2_keeps_its_prompts_and_its_whole_protocol() {
    let model = Scripted::default();
    let report = World::saying(&[FOR]).run(Report { method: 2, ..start(Request::new(CLAIM)) }, Some(&model));
    let opening = format!(
        "Sources:\n[1] {FOR}\n\nClaim: \"{CLAIM}\"\n\nYou are the Advocate. Argue that the claim is true, in under \
         25 words. Use a source's exact words, and cite its number."
    );
    assert!(model.prompts.borrow().contains(&opening));
    assert_eq!(
        (model.asked("\nYou are a"), report.reading(), report.robustness.clone().unwrap().cri_interval),
        (28, None, None)
    );
}

#[test]
fn a_weak_true_is_withheld_and_so_is_a_weak_false_from_memory() {
    let verdict = |text, p| {
        let first_label = Box::new(move |prompt: &str| {
            ["true or false", "broadly accurate"].iter().any(|key| prompt.contains(key)).then_some(Ok(p))
        });
        let unsure = Scripted { first_label, ..Scripted::default() };
        World::saying(&[text]).check(&unsure).ruling.unwrap().verdict.name()
    };
    let silent = "Ada Quill wrote many poems about Leeds.";
    assert_eq!([verdict(silent, 0.43), verdict(AGAINST, 0.43)], ["AMBIGUOUS", "FALSE"]);
    assert_eq!([verdict(FOR, 0.57), verdict(FOR, 0.8)], ["AMBIGUOUS", "TRUE"]);
}

#[test]
fn what_is_read_during_the_debate_is_not_scored() {
    let score = |first: &str| {
        let hidden = Some(("parish", page("https://records.example/", FOR)));
        let model = speaking("one disputed point", "What the parish register shows.");
        World { hidden, ..World::saying(&[first]) }.check(&model).reading().unwrap().score()
    };
    assert!(score(AGAINST) < -2.0 && score("Ada Quill wrote many poems about Leeds.").abs() < 1.5);
}

#[test]
fn a_plausible_claim_is_sooner_misleading_where_a_source_is_against_it() {
    let wary = Scripted::answering(&[("seriously misleading", 0.7)]);
    let verdict = |texts: &[&str]| World::saying(texts).check(&wary).ruling.unwrap().verdict.name();
    assert_eq!([verdict(&[FOR]), verdict(&[FOR, AGAINST])], ["TRUE", "MISLEADING"]);
}

#[test]
fn the_librarys_verdict_is_shown_before_any_search_and_a_check_cut_off_there_still_searches() {
    let (world, early) =
        (World { verdicts: vec![rated("False")], ..World::saying(&[FOR]) }, RefCell::new(None));
    let observe = |_: &check::Event, report: &Report| {
        if world.searched.borrow().is_empty() {
            early.replace(Some(report.clone()));
        }
    };
    let mut request = Request::new(CLAIM);
    request.options.scope = Scope::Evidence;
    futures::executor::block_on(check::run(start(request), &world.services(None), &observe));
    let early = early.take().unwrap();
    let shown = &early.reading().unwrap().shown()[0].quotes[0];
    assert_eq!(early.review_of(shown).unwrap().rating, "False");
    assert_eq!(world.run(early, None).passages()[1].text, FOR);
}

#[test]
fn a_reason_that_argues_against_its_verdict_gives_way_to_the_source() {
    let reason = |said| World::saying(&[FOR]).check(&speaking("Judge and rule", said)).ruling.unwrap().reason;
    assert_eq!(reason("She was born in Hull."), FOR);
    assert_eq!(reason("A record says so (1)."), "A record says so [1].");
}
