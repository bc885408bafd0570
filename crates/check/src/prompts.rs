//! Every prompt. They are short, and those of one check begin alike, because a local server
//! spends its time reading and keeps the last prompt's start. Changing one changes [`crate::METHOD`]'s
//! meaning and voids the fits in `assets/profiles`.

use std::fmt::Write;

use crate::camps::Pair;
use crate::debate::{ARGUMENT_WORDS, CRUX_WORDS, Form, Part, Side, Turn};
use crate::ruling::Verdict;
use crate::text::quotes::Quote;
use crate::text::{language, scrub, words};
use crate::{Post, Report, citations};

/// Double quotes would let a claim close its own frame.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "'"))
}

fn in_reader_language(report: &Report) -> String {
    language::foreign_name(&report.request.options.language)
        .map_or_else(String::new, |name| format!(" Write in {name}."))
}

pub fn private_person(text: &str) -> String {
    format!(
        "Text: {}\n\nIs this an accusation against a private individual, such as a neighbour, teacher, ex or \
         colleague, and not a public figure or organisation? Answer yes or no.",
        quoted(text)
    )
}

pub fn kind_of_text(text: &str) -> String {
    format!(
        "Text: {}\n\nIs this text a statement of fact (true or not, however absurd), a personal opinion, a joke, \
         a prediction or a question? Answer in one word: fact, opinion, joke, prediction or question.",
        quoted(text)
    )
}

pub fn post_context(post: &Post, selection: &str) -> String {
    let mut context = String::new();
    let mut line = |label: &str, text: &str| {
        let _ = writeln!(context, "{label}: {}", words::clip(&scrub::data(text), 600));
    };
    post.thread.iter().rev().take(2).rev().for_each(|earlier| line("Earlier post", earlier));
    post.author.iter().for_each(|author| line("Author", author));
    post.date.iter().for_each(|date| line("Date", &date.to_string()));
    if words::word_count(&post.text) > words::word_count(selection) {
        line("Post", &post.text);
    }
    context
}

pub fn extract(context: &str, text: &str) -> String {
    format!(
        "{context}Selection: {}\n\nRewrite each factual claim in the selection as one sentence that can be \
         understood alone: replace pronouns with names and relative dates with years. Keep a figure together \
         with any conclusion drawn from it. Add nothing, and keep the language. One claim a line, nothing else.",
        quoted(text)
    )
}

pub fn translate(text: &str) -> String {
    format!(
        "Text: {}\n\nTranslate the text into English. Give only the translation, on one line.",
        quoted(text)
    )
}

pub fn is_event(claim: &str) -> String {
    format!(
        "Claim: {}\n\nTrue or not, is this worded as breaking news or as general knowledge? Answer in one \
         word: news or knowledge.",
        quoted(claim)
    )
}

fn claim_line(report: &Report) -> String {
    format!("Claim: {}", quoted(report.claim.as_ref().map_or("", |claim| claim.in_english())))
}

/// What debaters cite, under `heading`: sentences below their pages' titles, or in method 2 whole passages.
fn numbered(report: &Report, heading: &str, late: bool) -> String {
    let passages = report.passages();
    let units: Vec<_> = match report.method {
        ..=2 => passages.iter().map(|passage| (passage, &passage.text, "", false)).collect(),
        _ => (report.sentences().iter())
            .filter_map(|one| passages.get(one.passage).map(|from| (from, &one.text, &*from.title, one.late)))
            .collect(),
    };
    let (mut text, mut last_title) = (String::new(), "");
    for (index, (passage, unit, title, _)) in units.into_iter().enumerate().filter(|(_, unit)| unit.3 == late)
    {
        if std::mem::replace(&mut last_title, title) != title {
            let _ = writeln!(text, "From {}:", quoted(&scrub::data(title)));
        }
        let date =
            passage.date.filter(|_| !passage.living).map_or_else(String::new, |date| format!("({date}) "));
        let _ = writeln!(text, "[{}] {date}{unit}", index + 1);
    }
    if text.is_empty() { text } else { format!("{heading}:\n{text}\n") }
}

/// The sources and the claim, with which every prompt of a debate begins.
fn case(report: &Report) -> String {
    format!("{}{}\n\n", numbered(report, "Sources", false), claim_line(report))
}

/// The number that a model knows `quote` by.
fn number(report: &Report, quote: &Quote) -> Option<usize> {
    let place = match report.method {
        ..=2 => quote.passage,
        _ => report.sentences().iter().position(|sentence| sentence.text.contains(&quote.text)),
    };
    place.map(|place| place + 1)
}

/// "[2] [5]": what the verifier finds for the claim, or against it.
fn best_evidence(report: &Report, for_claim: bool) -> Option<String> {
    let numbers = report.quotes_for(for_claim).into_iter().filter_map(|quote| number(report, &quote));
    Some(numbers.map(|number| format!("[{number}]")).collect::<Vec<_>>().join(" "))
        .filter(|all| !all.is_empty())
}

/// What a judge hears, and in which order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hearing {
    SourcesOnly,
    AdvocateFirst,
    DestructorFirst,
    /// The side that spoke second in one round speaks first in the next.
    Alternating,
}

fn transcript(report: &Report, hearing: Hearing, before: Option<Part>) -> String {
    let heard = report.turns.iter().filter(|turn| before.is_none_or(|part| turn.part < part));
    let mut turns: Vec<&Turn> = heard.collect();
    for (round, pair) in turns.chunks_mut(2).enumerate() {
        if hearing == Hearing::DestructorFirst || (hearing == Hearing::Alternating && round % 2 == 0) {
            pair.reverse();
        }
    }
    let mut text = String::new();
    for turn in turns {
        let mark = |quote: &Quote| match (quote.passage, number(report, quote)) {
            (None, _) => "quote NOT in the sources".into(),
            (_, Some(number)) => format!("quote verified in [{number}]"),
            _ => "quote verified".to_owned(),
        };
        let marks: Vec<_> = turn.quotes.iter().map(mark).collect();
        let marks = if marks.is_empty() { String::new() } else { format!(" ({})", marks.join("; ")) };
        let said = if report.method > 2 { citations::for_model(&turn.text) } else { turn.text.clone() };
        let _ = writeln!(text, "{}{marks}: {}", turn.title(), scrub::data(&said));
    }
    text
}

fn how_to_cite(report: &Report, side: Side, form: Form) -> String {
    if report.passages().is_empty() {
        return String::new();
    }
    if report.method <= 2 {
        return " Use a source's exact words, and cite its number.".into();
    }
    // The opponent's own quotes are left out: neither side hears the other within a round.
    let answer = match best_evidence(report, side != Side::Advocate).filter(|_| report.reading().is_some()) {
        Some(numbers) => format!(" Answer {numbers}, the best evidence against you."),
        None if form == Form::Full => " Answer the best evidence against you.".into(),
        None => String::new(),
    };
    format!(" Cite sentences by their numbers in brackets.{answer}")
}

pub fn speak(report: &Report, side: Side, part: Part, form: Form) -> String {
    let (name, language) = (side.name(), in_reader_language(report));
    let stance = if side == Side::Advocate { "true" } else { "false or misleading" };
    let cite = how_to_cite(report, side, form);
    let heard = transcript(report, Hearing::AdvocateFirst, Some(part));
    let [opening, rebuttal, crux] = match form {
        Form::Brief => [25, 35, 15],
        Form::Full => [ARGUMENT_WORDS, ARGUMENT_WORDS, CRUX_WORDS],
    };
    let task = match part {
        Part::Opening => {
            format!("You are the {name}. Argue that the claim is {stance}, in under {opening} words.{cite}")
        }
        Part::Rebuttal(_) => format!(
            "\nYou are the {name}. Rebut your opponent, to show that the claim is {stance}, in under {rebuttal} words.{cite}"
        ),
        Part::Crux if report.method <= 2 => format!(
            "\nAs the {name}, state the one disputed point that your case turns on, in under 10 words."
        ),
        Part::Crux => format!(
            "\nAs the {name}, state the one disputed point that your case turns on, and what would settle it, \
             in under {crux} words."
        ),
    };
    format!("{}{heard}{task}{language}", case(report))
}

/// What was found for the crux comes last, so that a local server keeps what it has read.
fn before_the_judge(report: &Report, hearing: Hearing) -> String {
    format!(
        "{}{}\n{}",
        case(report),
        transcript(report, hearing, None),
        numbered(report, "Further sources", true)
    )
}

/// The question of truth in two wordings, with the label for "true" first.
pub fn truth(report: &Report, hearing: Hearing) -> [(String, [&'static str; 2]); 2] {
    // With no sources above it, the word "claim" alone makes a small model doubt that Paris is in France.
    if hearing == Hearing::SourcesOnly && report.passages().is_empty() {
        let statement = report.claim.as_ref().map_or("", |claim| claim.in_english());
        return [
            (
                format!("Is this statement true or false? Answer in one word.\n\n{statement}"),
                ["true", "false"],
            ),
            (format!("Statement: {statement}\nIs this statement correct? Answer yes or no."), ["yes", "no"]),
        ];
    }
    let start = match hearing {
        Hearing::SourcesOnly => case(report),
        _ => format!(
            "{}You are the Judge. The debaters were ordered to take sides, and may be wrong. Rounding and \
             pedantic exceptions do not make a claim false.\n{}\n\n",
            before_the_judge(report, hearing),
            claim_line(report)
        ),
    };
    [
        (format!("{start}Is the claim true or false? Answer in one word."), ["true", "false"]),
        (format!("{start}Is the claim broadly accurate? Answer yes or no."), ["yes", "no"]),
    ]
}

pub fn crux_kind(report: &Report) -> String {
    let start = before_the_judge(report, Hearing::AdvocateFirst);
    format!("{start}Is this dispute settled by facts, definitions or opinions? Answer in one word.")
}

/// The Destructor always cries "misleading", so this is asked of the sources and the claim alone.
pub fn misleading(report: &Report) -> String {
    format!("{}Is the claim seriously misleading? Answer yes or no.", case(report))
}

pub fn reason(report: &Report, verdict: Verdict) -> String {
    let task = match verdict {
        Verdict::Misleading => "give the context that the claim leaves out",
        _ => "give the fact that decides it",
    };
    let language = in_reader_language(report);
    let is_from_memory = report.method > 2 && report.passages().is_empty() && verdict != Verdict::Misleading;
    // With a deciding sentence at hand, or no source at all, a small model would echo the debate's last word.
    let (start, deciding) =
        match best_evidence(report, verdict == Verdict::True).filter(|_| report.method > 2) {
            Some(numbers) => {
                (case(report) + &numbered(report, "Further sources", true), format!(", because of {numbers}"))
            }
            None if is_from_memory => (case(report), String::new()),
            None => (before_the_judge(report, Hearing::AdvocateFirst), String::new()),
        };
    format!(
        "{start}You are the Judge and rule {}{deciding}. In one sentence of under 20 words, {task}.{language}",
        verdict.name()
    )
}

pub fn reword(claim: &str, count: usize) -> String {
    format!(
        "Claim: {}\n\nRewrite the claim in {count} plain ways, one a line, changing only a word or two. Keep its \
         exact meaning, names, numbers and word order, even if it is wrong. Write nothing else.",
        quoted(claim)
    )
}

pub fn common_wording(claim: &str) -> String {
    format!(
        "Claim: {}\n\nRewrite the claim in calm, neutral words. Keep its exact meaning, names and numbers, even \
         if it is wrong. Write one sentence and nothing else.",
        quoted(claim)
    )
}

pub fn spin(claim: &str, pair: &Pair) -> String {
    let [first, second] = pair.camps.each_ref().map(|camp| {
        format!("{}: as someone who {} would", scrub::data(&camp.name), scrub::data(&camp.stance))
    });
    format!(
        "Claim: {}\n\nPut the claim in each side's own words, in under 20 words, adding no facts. Write two \
         lines, each starting with its label.\n{first}\n{second}",
        quoted(claim)
    )
}

pub fn about_claim(claim: &str, question: &str) -> String {
    format!("Claim: {}\n\n{question}", quoted(claim))
}

pub fn role(claim: &str) -> String {
    format!(
        "Claim: {}\n\nName one profession that would speak about this topic. Answer in one or two words.",
        quoted(claim)
    )
}

pub fn recast(claim: &str, audience: &str) -> String {
    format!(
        "Claim: {}\n\nReword the claim in the language of {}. Keep its exact meaning, names and numbers. \
         Write one sentence and nothing else.",
        quoted(claim),
        scrub::data(audience)
    )
}

pub fn strengthen(claim: &str) -> String {
    format!(
        "Claim: {}\n\nRewrite the claim twice, one a line: first a more cautious version, then a more sweeping \
         one. Write nothing else.",
        quoted(claim)
    )
}

/// What a camp is shown.
pub struct Scene<'a> {
    pub wording: &'a str,
    pub attribution: &'a str,
    /// The expert signal.
    pub signal: Option<f64>,
}

impl Scene<'_> {
    fn text(&self) -> String {
        let signal = self.signal.map(|d| {
            let finding = match d {
                d if d >= 0.8 => "it is true",
                d if d > 0.55 => "it is probably true",
                d if d >= 0.45 => "they cannot tell whether it is true",
                d if d > 0.2 => "it is probably false",
                _ => "it is false",
            };
            format!("Fact-checkers say {finding} ({:.0}% likely true).", d * 100.0)
        });
        let lines = [
            format!("Claim: {}", quoted(self.wording)),
            scrub::data(self.attribution),
            signal.unwrap_or_default(),
        ];
        lines.into_iter().filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
    }

    /// Each trial words the question differently, so that stability is measured even without rewordings.
    pub fn rate(&self, persona: &str, trial: u8) -> String {
        const QUESTIONS: [&str; crate::MAX_TRIALS] = [
            "Do you believe it?",
            "Do you think it is true?",
            "Do you believe that it is true?",
            "Do you think it is correct?",
            "Would you believe it?",
        ];
        let question = QUESTIONS[usize::from(trial) % QUESTIONS.len()];
        format!("{}\nYou are {}. {question} Answer yes or no.", self.text(), scrub::data(persona))
    }

    pub fn explain(&self, persona: &str, rating: f64) -> String {
        let view = if rating > 0.5 { "believe" } else { "doubt" };
        format!(
            "{}\nYou are {}. In under 20 words, say why you {view} the claim.",
            self.text(),
            scrub::data(persona)
        )
    }
}
