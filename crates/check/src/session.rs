//! The state that a run's stages share, and their ways of asking a model.

use std::cell::{Cell, Ref, RefCell};
use std::future::Future;

use futures::{StreamExt, TryStreamExt, stream};
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::profile::Profile;
use crate::relation::Guard;
use crate::services::{Choice, Entailment, Flow, Llm, Services};
use crate::text::{scrub, words};
use crate::{Cause, Claim, Event, Report, Request, Result, Stage, Told, told};

/// Sees each event, and the report once the event is in it.
pub type Observer<'a> = &'a dyn Fn(&Event, &Report);

/// How much prose a stage wants.
#[derive(Clone, Copy)]
pub struct Length {
    pub sentences: usize,
    /// The text stays under this many words.
    pub words: usize,
}

impl Length {
    pub const LINE: Self = Self { sentences: 1, words: 50 };
}

pub struct Session<'a> {
    pub services: &'a Services<'a>,
    pub request: Request,
    pub today: Date,
    /// Whether the claim is worded as news, once a model has been asked.
    pub(crate) is_news: Cell<Option<bool>>,
    report: RefCell<Report>,
    observer: Observer<'a>,
    failed_stage: Cell<Option<Stage>>,
}

impl<'a> Session<'a> {
    pub fn new(report: Report, services: &'a Services<'a>, observer: Observer<'a>) -> Self {
        let today = report.created.to_zoned(TimeZone::UTC).date();
        let request = report.request.clone();
        Self {
            services,
            request,
            today,
            is_news: Cell::default(),
            report: RefCell::new(report),
            observer,
            failed_stage: Cell::default(),
        }
    }

    /// Do not hold this across an `await`: another stage may emit meanwhile.
    pub fn report(&self) -> Ref<'_, Report> {
        self.report.borrow()
    }

    pub fn into_report(self) -> Report {
        self.report.into_inner()
    }

    pub fn claim(&self) -> Claim {
        self.report().claim.clone().unwrap_or_default()
    }

    pub fn is_method_2(&self) -> bool {
        self.report().method <= 2
    }

    pub fn runs_whole_protocol(&self) -> bool {
        self.is_method_2() || self.report().plan.whole_protocol
    }

    pub fn emit(&self, event: Event) {
        self.report.borrow_mut().apply(event.clone());
        (self.observer)(&event, &self.report());
    }

    pub fn keep(&self, told: impl Into<Told>) -> String {
        self.report.borrow_mut().keep(told)
    }

    pub fn notice(&self, notice: impl Into<Told>) {
        self.emit(Event::Notice(self.keep(notice)));
    }

    /// Runs `work` as `stage`, so that a failure is laid at its door.
    pub async fn stage(&self, stage: Stage, work: impl Future<Output = Result<()>>) -> Result<()> {
        self.emit(Event::Started(stage));
        work.await.inspect_err(|_| self.failed_stage.update(|first| first.or(Some(stage))))?;
        self.emit(Event::Finished(stage));
        Ok(())
    }

    pub fn failed_stage(&self) -> Stage {
        self.failed_stage.get().unwrap_or(Stage::Claim)
    }

    pub fn llm(&self) -> Result<&'a dyn Llm> {
        let missing = || told!("told_no_model").fail(Cause::Setup);
        self.services.llms.first().copied().ok_or_else(missing)
    }

    pub fn profile(&self, llm: &dyn Llm) -> Option<Profile> {
        Profile::find(llm.model(), &self.services.profiles)
    }

    /// Awaits `jobs` in order, as many at once as the endpoint takes.
    pub async fn each<T>(
        &self,
        jobs: impl IntoIterator<Item = impl Future<Output = Result<T>>>,
    ) -> Result<Vec<T>> {
        let width = self.services.llms.first().map_or(1, |llm| llm.parallel().max(1));
        stream::iter(jobs).buffered(width).try_collect().await
    }

    pub async fn choose(&self, llm: &dyn Llm, prompt: &str, labels: &[&str]) -> Result<Choice> {
        self.vet(llm.choose(prompt, labels).await?, labels)
    }

    /// Method 2 lets no question see another.
    pub async fn choose_all(&self, llm: &dyn Llm, questions: &[(String, &[&str])]) -> Result<Vec<Choice>> {
        if self.is_method_2() {
            return self
                .each(questions.iter().map(|(prompt, labels)| self.choose(llm, prompt, labels)))
                .await;
        }
        let mut choices = llm.choose_all(questions).await?.into_iter();
        let missing = || told!("told_no_probabilities").fail(Cause::Unreadable);
        questions.iter().map(|(_, labels)| self.vet(choices.next().ok_or_else(missing)?, labels)).collect()
    }

    fn vet(&self, choice: Choice, labels: &[&str]) -> Result<Choice> {
        self.emit(Event::Spent(choice.usage));
        let sound = |p: &f64| *p > 0.0 && *p <= 1.0;
        if choice.probabilities.len() != labels.len() || !choice.probabilities.iter().all(sound) {
            return Err(told!("told_no_probabilities").fail(Cause::Unreadable));
        }
        Ok(choice)
    }

    /// The probability that the first model answers yes.
    pub async fn yes(&self, prompt: &str) -> Result<f64> {
        Ok(self.choose(self.llm()?, prompt, &["yes", "no"]).await?.probabilities[0])
    }

    /// The first model's prose, held to `length` by code, and shown live as `stage` if one is given.
    pub async fn write(&self, prompt: &str, length: Length, stage: Option<Stage>) -> Result<String> {
        let trim = |text: &str| {
            let text = scrub::prose(text);
            let pieces = spoken_sentences(&text);
            let flow = if pieces.len() > length.sentences || words::word_count(&text) >= length.words {
                Flow::Enough
            } else {
                Flow::More
            };
            (words::under_words(&pieces[..pieces.len().min(length.sentences)].join(" "), length.words), flow)
        };
        let watch = |text: &str| {
            let (shown, flow) = trim(text);
            if let Some(stage) = stage {
                self.emit(Event::Text(stage, shown));
            }
            flow
        };
        // Four tokens a word leaves room for scripts that tokenizers split finely.
        let written = self.llm()?.write(prompt, 4 * length.words as u32, &watch).await?;
        self.emit(Event::Spent(written.usage));
        let (text, _) = trim(&written.text);
        let text = unquote(&text).to_owned();
        if !text.chars().any(char::is_alphanumeric) {
            return Err(told!("told_no_words").fail(Cause::Empty));
        }
        Ok(text)
    }

    /// Up to `most` lines of a list, without their bullets. `source` is the text that they restate.
    pub async fn list(&self, prompt: &str, most: usize, source: &str) -> Result<Vec<String>> {
        let lines = |text: &str| -> Vec<String> {
            let bullet = crate::text::pattern!(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+");
            let bare = text.lines().map(|line| scrub::prose(&bullet.replace(line, "")));
            bare.filter(|line| line.chars().any(char::is_alphabetic) && !line.ends_with(':'))
                .map(|line| unquote(&line).to_owned())
                .collect()
        };
        let room = (words::estimate_tokens(source) + 40) * most.min(3) * 2;
        let runs_on = |text: &str| words::estimate_tokens(text) * 4 > room * 3;
        let watch =
            |text: &str| if lines(text).len() > most || runs_on(text) { Flow::Enough } else { Flow::More };
        let written = self.llm()?.write(prompt, room as u32, &watch).await?;
        self.emit(Event::Spent(written.usage));
        let mut lines = lines(&written.text);
        if runs_on(&written.text) {
            lines.pop();
        }
        lines.truncate(most);
        Ok(lines)
    }

    /// Whether two wordings make one claim. `None` where the models that could tell are missing or fail.
    pub async fn are_one_claim(&self, first: &str, second: &str) -> Option<bool> {
        let guard = Guard { embedder: self.services.embedder?, entailer: self.services.entailer? };
        let warn = |failure: crate::Failure| self.notice(told!("told_without_entailment", failure));
        guard.are_one_claim(first, second).await.map_err(warn).ok()
    }

    /// The cross-encoder's score for each claim and sentence. Without them a check goes on by words alone.
    pub async fn rank(&self, pairs: &[(String, String)]) -> Option<Vec<f32>> {
        let ranker = self.services.embedder?.ranker().filter(|_| !pairs.is_empty())?;
        let warn = |failure: crate::Failure| self.notice(told!("told_without_embedder", failure));
        ranker.rank(pairs).await.map_err(warn).ok()
    }

    /// The verifier's view of each premise and hypothesis. `None` where it is missing or fails.
    pub async fn verify(&self, pairs: &[(String, String)]) -> Option<Vec<Entailment>> {
        let verifier = self.services.entailer?.verifier()?;
        if pairs.is_empty() {
            return Some(Vec::new());
        }
        let warn = |failure: crate::Failure| self.notice(told!("told_without_verifier", failure));
        verifier.entail(pairs).await.map_err(warn).ok().filter(|found| found.len() == pairs.len())
    }

    /// Vectors for `texts`. Without them a check goes on by words alone, and says so.
    pub async fn embed(&self, texts: &[String]) -> Option<Vec<Vec<f32>>> {
        match self.services.embedder?.embed(texts).await {
            Ok(vectors) => (vectors.len() == texts.len()).then_some(vectors),
            Err(failure) => {
                self.notice(told!("told_without_embedder", failure));
                None
            }
        }
    }
}

/// Small models often put their whole reply in quotation marks.
fn unquote(line: &str) -> &str {
    let inner = line.strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
    inner.filter(|inner| !inner.contains(['"', '“'])).unwrap_or(line)
}

/// Sentences as a listener counts them: a quotation, a heading or a citation is part of its neighbour.
fn spoken_sentences(text: &str) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for piece in words::sentences(text) {
        let unfinished = |last: &&mut String| {
            let open_quote = last.matches('"').count() % 2 == 1 || last.rfind('“') > last.rfind('”');
            open_quote || last.ends_with(':') || words::word_count(last) < 4 || piece.starts_with(['[', '('])
        };
        match joined.last_mut().filter(unfinished) {
            Some(last) => last.extend([" ", piece]),
            None => joined.push(piece.to_owned()),
        }
    }
    joined
}
