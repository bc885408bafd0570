//! The library: the reader's own checks and imported ones, kept in step with the store.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use async_lock::{Mutex, OnceCell};
use async_trait::async_trait;
use check::ruling::Verdict;
use check::services::{Document, Recall};
use check::text::words;
use check::{Failure, Result};
use library::matching::{Match, Matcher, Recognition, overruled};
use library::spotter::Spotter;
use library::{Change, Entry, Library, Vector};
use messages::catalog::{Imported, Listed, Listing, MAX_IMPORT_BYTES};
use messages::feed::{self, Finding};
use messages::page::PostInfo;
use messages::record::{ClaimVector, Record};

use crate::Ports;
use crate::models::Priority;
use crate::store::Shelf;

const REMEMBERED_POSTS: usize = 500;
const LISTED: usize = messages::catalog::PAGE;
/// A search can be paged this far.
const MAX_FOUND: usize = 1_000;
/// The most vectors that a crash can lose.
const EMBEDDED_AT_ONCE: usize = 16;

type Ruled = (Vec<String>, Option<Verdict>);

fn ruled(entry: &Entry) -> Ruled {
    (words::spelt(&entry.claim), entry.verdict)
}

pub struct Catalog {
    ports: Ports,
    shelf: Shelf,
    library: RefCell<Library>,
    /// The key of each own check's entry, by the check's id.
    own: RefCell<HashMap<String, String>>,
    /// The own checks of text that may not be public, which an export to share leaves out.
    restricted: RefCell<HashSet<String>>,
    /// The words and the verdict of each check that is marked as wrong, by its id.
    wrong: RefCell<HashMap<String, Ruled>>,
    /// By a published entry's key, that it differs from the reader's own check.
    differences: RefCell<HashMap<String, String>>,
    /// Set once the stored entries are in `library`, to those that could not be read.
    unreadable: OnceCell<RefCell<Vec<String>>>,
    /// Changes whenever a post might match differently.
    pub revision: Cell<u32>,
    /// By a post's text, for this revision.
    findings: RefCell<HashMap<String, Finding>>,
    writing: Mutex<()>,
    embedding: Mutex<()>,
    problem: RefCell<Option<String>>,
}

impl Catalog {
    pub fn new(ports: &Ports, shelf: Shelf) -> Self {
        Self {
            ports: ports.clone(),
            shelf,
            library: RefCell::default(),
            own: RefCell::default(),
            restricted: RefCell::default(),
            wrong: RefCell::default(),
            differences: RefCell::default(),
            unreadable: OnceCell::new(),
            revision: Cell::new(u32::from_le_bytes(ports.random())),
            findings: RefCell::default(),
            writing: Mutex::new(()),
            embedding: Mutex::new(()),
            problem: RefCell::default(),
        }
    }

    pub fn touch(&self) {
        self.revision.update(|revision| revision.wrapping_add(1));
        self.findings.borrow_mut().clear();
        self.differences.borrow_mut().clear();
    }

    /// Reads the stored entries on first use, so that a large library does not hold up the popup.
    async fn load(&self) -> Result<RefCell<Vec<String>>> {
        let (mut stored, vectors) =
            (self.ports.store.all(self.shelf).await?, self.ports.store.all(Shelf::Vectors).await?);
        let mut library = self.library.borrow_mut();
        stored.retain(|json| {
            let entry =
                serde_json::from_str::<Entry>(json).ok().filter(|entry| entry.format == library::FORMAT);
            entry.map(|entry| library.put(entry)).is_none()
        });
        for claim in vectors.iter().flat_map(|json| messages::read_stored::<ClaimVector>(json)) {
            self.own
                .borrow()
                .get(&claim.id)
                .inspect(|key| library.set_vector(key, Vector::by(&claim.model, &claim.vector)));
        }
        Ok(stored.into())
    }

    pub async fn matcher(&self) -> Result<Matcher<'_>> {
        self.matcher_at(Priority::Asked).await
    }

    pub async fn matcher_at(&self, priority: Priority) -> Result<Matcher<'_>> {
        self.unreadable.get_or_try_init(|| self.load()).await?;
        let lane = self.ports.lane(priority);
        let guard =
            if matches!(self.shelf, Shelf::StudyLibrary) { lane.common_guard() } else { lane.guard() };
        Ok(Matcher { library: &self.library, guard })
    }

    pub async fn entry(&self, key: &str) -> Result<Entry> {
        let found = self.matcher().await?.library.borrow().get(key).cloned();
        found.ok_or_else(|| check::told!("told_that_check_is_no_longer_too").fail(check::Cause::Input))
    }

    pub async fn recognise(&self, matcher: Matcher<'_>, text: &str) -> Result<Option<Recognition>> {
        self.decide(matcher, text, matcher.matches(&[text]).await?.pop().unwrap_or_default()).await
    }

    async fn decide(
        &self,
        matcher: Matcher<'_>,
        text: &str,
        mut matches: Vec<Match>,
    ) -> Result<Option<Recognition>> {
        let is_wrong = |entry: &Entry| self.wrong.borrow().values().any(|wrong| *wrong == ruled(entry));
        matches.retain(|found| found.hit.entry.is_by_a_person() || !is_wrong(&found.hit.entry));
        let recognition = matcher.decide(text, &matches).await?;
        if let Some(Recognition::Badge(entry)) = &recognition
            && let Some(own) = overruled(&matches, entry)
        {
            let verdict = messages::retell::retell(&own.badge(self.ports.today()).word);
            self.differences
                .borrow_mut()
                .insert(entry.key(), messages::t!("card_overrules", verdict = verdict));
        }
        Ok(recognition)
    }

    /// Says so, if this entry has outranked a check of the reader's that found otherwise.
    pub fn difference(&self, key: &str) -> Option<String> {
        self.differences.borrow().get(key).cloned()
    }

    /// `spot` also looks for a sentence worth checking. A catalog must always be asked the same way, since it remembers.
    pub async fn find(&self, post: &PostInfo, spot: bool) -> Result<Finding> {
        Ok(self.find_all(std::slice::from_ref(post), spot).await?.pop().unwrap_or_default())
    }

    /// As [`Self::find`] for each post. Each model runs once, on those that reach it.
    pub async fn find_all(&self, posts: &[PostInfo], spot: bool) -> Result<Vec<Finding>> {
        let texts: Vec<_> = posts.iter().map(|post| check::text::post::bounded(&post.text)).collect();
        let known: Vec<_> = texts.iter().map(|text| self.findings.borrow().get(&**text).cloned()).collect();
        let new: Vec<_> =
            texts.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(text, _)| &**text).collect();
        let revision = self.revision.get();
        let found = self.read(&new, spot).await?;
        let mut findings = self.findings.borrow_mut();
        if findings.len() + new.len() > REMEMBERED_POSTS {
            findings.clear();
        }
        if self.revision.get() == revision {
            findings.extend(new.iter().map(|text| (*text).to_owned()).zip(found.iter().cloned()));
        }
        let mut found = found.into_iter();
        Ok(known.into_iter().filter_map(|known| known.or_else(|| found.next())).collect())
    }

    async fn read(&self, texts: &[&str], spot: bool) -> Result<Vec<Finding>> {
        let matcher = self.matcher_at(Priority::Feed).await?;
        let mut findings = vec![Finding::default(); texts.len()];
        let those = |is_wanted: &dyn Fn(usize) -> bool| -> (Vec<_>, Vec<_>) {
            texts.iter().copied().enumerate().filter(|(at, _)| is_wanted(*at)).unzip()
        };
        // A study's participants all get the matching that it froze.
        let (places, near) =
            those(&|at| matches!(self.shelf, Shelf::StudyLibrary) || matcher.may_repeat_a_claim(texts[at]));
        for (at, matches) in places.into_iter().zip(matcher.matches(&near).await?) {
            findings[at].recognition = self.decide(matcher, texts[at], matches).await?;
        }
        let is_settled = |finding: &Finding| matches!(&finding.recognition, Some(Recognition::Badge(entry)) if !entry.is_stale(self.ports.today()));
        let (places, open) = those(&|at| spot && !is_settled(&findings[at]));
        for (at, spotted) in places.into_iter().zip(Spotter::built_in().spot(matcher.guard, &open).await?) {
            findings[at].sentence = spotted.map(|spotted| spotted.sentence);
        }
        Ok(findings)
    }

    /// Takes in one of the reader's checks once it has a verdict. Those of private windows stay out,
    /// and so do those marked as wrong, with any other check that found the same.
    pub fn track(&self, record: &Record) {
        if record.report.restricted {
            self.restricted.borrow_mut().insert(record.id.clone());
        }
        if record.marked_wrong {
            self.forget(Some(&record.id));
            let wrong =
                Entry::of_report(&record.id, &record.report).map(|entry| (record.id.clone(), ruled(&entry)));
            return self.wrong.borrow_mut().extend(wrong);
        }
        if self.wrong.borrow_mut().remove(&record.id).is_some() {
            self.touch();
        }
        let is_private = record.origin.as_ref().is_some_and(|origin| origin.incognito);
        let Some(mut entry) = Entry::of_report(&record.id, &record.report).filter(|_| !is_private) else {
            return;
        };
        let (key, mut library) = (entry.key(), self.library.borrow_mut());
        entry.vector = library.get(&key).and_then(|old| old.vector.clone());
        if library.get(&key) != Some(&entry) {
            library.put(entry);
            self.own.borrow_mut().insert(record.id.clone(), key);
            self.touch();
        }
    }

    /// Drops an own check's entry, or all of them.
    pub fn forget(&self, id: Option<&str>) {
        self.wrong.borrow_mut().retain(|other, _| id.is_some_and(|id| id != other));
        let mut own = self.own.borrow_mut();
        let doomed = own.extract_if(|other, _| id.is_none_or(|id| id == other));
        doomed.for_each(|(_, key)| self.library.borrow_mut().remove(&key));
        self.touch();
    }

    /// One transaction, so that an import that is cut off leaves the library as it was.
    pub async fn change(&self, plan: impl FnOnce(&Library) -> Result<Change>) -> Result<library::Tally> {
        let library = self.matcher().await?.library;
        let _turn = self.writing.lock().await;
        let change = plan(&library.borrow())?;
        let put: Vec<_> = change.put.iter().map(|entry| (entry.key(), entry)).collect();
        self.ports.store.change(self.shelf, &put, &change.remove).await?;
        let tally = change.tally;
        library.borrow_mut().apply(change);
        self.touch();
        Ok(tally)
    }

    /// With `mirror`, entries that `source` no longer has are dropped.
    pub async fn import(self: &Rc<Self>, source: &str, text: &str, mirror: bool) -> Result<Imported> {
        if text.len() > MAX_IMPORT_BYTES {
            return Err(Failure::input(format!("{source} is over the limit of 40 MB. Split it.")));
        }
        let found =
            library::import::read(source, text).map_err(|error| Failure::input(format!("{error:#}")))?;
        let plan = |library: &Library| {
            // A row that could not be read has not been withdrawn.
            let replaces =
                found.errors.is_empty() && (mirror || library.is_corrected_by(source, &found.entries));
            let mirrored = replaces.then_some(source);
            library.plan(found.entries, mirrored).map_err(|e| Failure::input(e.to_string()))
        };
        let tally = self.change(plan).await?;
        self.embed_soon();
        let refused =
            if found.errors.is_empty() { String::new() } else { format!(", {} refused", found.errors.len()) };
        Ok(Imported {
            summary: format!("{}{refused}.", tally.words()),
            problems: found.errors.into_iter().chain(found.warnings).take(LISTED).collect(),
        })
    }

    /// Adds the entries that the library lacks, and tells how many those were.
    pub async fn restore(self: &Rc<Self>, mut entries: Vec<Entry>) -> Result<usize> {
        let plan = |library: &Library| {
            entries.retain(|entry| library.get(&entry.key()).is_none());
            let (added, limit) = (entries.len(), library::MAX_ENTRIES);
            if library.len() + added > limit {
                return Err(Failure::input(messages::t!("data_library_full", limit = limit)));
            }
            Ok(Change {
                put: entries,
                remove: Vec::new(),
                tally: library::Tally { added, ..Default::default() },
            })
        };
        let tally = self.change(plan).await?;
        self.embed_soon();
        Ok(tally.added)
    }

    /// Removes imported entries. Own checks go only with the history.
    pub async fn remove(&self, doomed: impl Fn(&Entry) -> bool) -> Result<()> {
        let keys =
            |library: &Library| library.entries().filter(|e| !e.own && doomed(e)).map(Entry::key).collect();
        self.change(|library| Ok(Change { remove: keys(library), ..Change::default() })).await.map(drop)
    }

    pub async fn clear(&self) -> Result<()> {
        self.remove(|_| true).await?;
        self.unreadable.get().inspect(|lines| lines.borrow_mut().clear());
        self.ports.store.clear(self.shelf).await
    }

    pub async fn export(&self) -> Result<String> {
        let (library, restricted) = (self.matcher().await?.library.borrow(), self.restricted.borrow());
        let shared = library.entries().filter(|entry| !(entry.own && restricted.contains(&entry.id)));
        let readable = if restricted.is_empty() {
            library.export()
        } else {
            shared.cloned().collect::<Library>().export()
        };
        let unreadable = self.unreadable.get().map(|lines| lines.borrow().clone()).unwrap_or_default();
        Ok(unreadable.into_iter().fold(readable, |all, line| all + &line + "\n"))
    }

    /// Starts giving vectors to the entries that lack one, unless that is under way.
    pub fn embed_soon(self: &Rc<Self>) {
        let catalog = self.clone();
        self.ports.spawn(async move {
            let Some(_turn) = catalog.embedding.try_lock() else { return };
            let outcome = catalog.embed_waiting().await;
            *catalog.problem.borrow_mut() = outcome.err().map(|failure| failure.message);
        });
    }

    async fn embed_waiting(&self) -> Result<()> {
        let matcher = self.matcher_at(Priority::Import).await?;
        let mut waiting = matcher.unembedded();
        while !waiting.is_empty() {
            for keys in waiting.chunks(EMBEDDED_AT_ONCE) {
                let keys = matcher.embed(keys).await?;
                let _turn = self.writing.lock().await;
                let stored = |key: String| {
                    Some((key.clone(), self.library.borrow().get(&key).filter(|e| !e.own)?.clone()))
                };
                self.ports
                    .store
                    .change(self.shelf, &keys.into_iter().filter_map(stored).collect::<Vec<_>>(), &[])
                    .await?;
            }
            self.touch();
            waiting = matcher.unembedded();
        }
        Ok(())
    }

    pub async fn list(self: &Rc<Self>, query: &str, skip: usize) -> Result<(Listing, bool)> {
        let matcher = self.matcher().await?;
        // Without the embedder, a search goes by words.
        let vectors = if query.trim().is_empty() { None } else { matcher.guard.vectors(&[query]).await.ok() };
        let vector = vectors.iter().flatten().next().map(|floats| matcher.vector(floats));
        self.embed_soon();
        let library = matcher.library.borrow();
        let listed = |entry: Entry| Listed {
            key: entry.key(),
            badge: feed::badge(&entry, self.ports.today()),
            url: entry.url,
            check: entry.own.then_some(entry.id),
        };
        let mut found: Vec<_> = if words::words(query).is_empty() {
            // By date, since the store gives them back in the order of their keys.
            let mut all: Vec<_> = library.entries().rev().collect();
            all.sort_by_key(|entry| std::cmp::Reverse(entry.date.unwrap_or(jiff::civil::Date::MAX)));
            all.into_iter().skip(skip).take(LISTED + 1).cloned().collect()
        } else {
            let most = (skip.min(MAX_FOUND) + LISTED + 1).min(MAX_FOUND);
            library.search(query, vector.as_ref(), most).into_iter().skip(skip).collect()
        };
        let has_more = found.len() > LISTED;
        found.truncate(LISTED);
        let listing = Listing {
            found: found.into_iter().map(listed).collect(),
            total: library.len(),
            waiting: library.entries().filter(|entry| !matcher.has_embedded(entry)).count(),
            unreadable: self.unreadable.get().map_or(0, |lines| lines.borrow().len()),
            subscriptions: Vec::new(),
            problem: self.problem.borrow().clone(),
        };
        Ok((listing, has_more))
    }
}

#[async_trait(?Send)]
impl Recall for Catalog {
    async fn fact_checks(&self, claim: &str) -> Result<Vec<Document>> {
        self.matcher().await?.fact_checks(claim, self.ports.today()).await
    }

    async fn verdicts(&self, text: &str) -> Result<Vec<Document>> {
        self.matcher().await?.verdicts(text, self.ports.today()).await
    }
}
