//! Keeps each row's report stage by stage, until its whole batch has succeeded.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;

use check::{Event, Plan, Report, Request, Status};
use jiff::Timestamp;

use crate::home::{digest, write_whole};
use crate::output;
use crate::progress::Progress;
use crate::toolkit::Toolkit;

/// Older work is done again: its sources may have changed.
const KEPT_SECONDS: i64 = 7 * 24 * 3600;

pub struct Batch<'a> {
    pub toolkit: &'a Toolkit,
    /// `None` keeps nothing.
    folder: Cell<Option<PathBuf>>,
}

impl<'a> Batch<'a> {
    /// Rows are known by their content, so a batch resumes even after a faulty row was mended.
    pub fn open(toolkit: &'a Toolkit, name: Option<&str>) -> Self {
        let folder = name.map(|name| {
            toolkit.home.folder.join("batches").join(digest(&format!("{}{name}", toolkit.identity)))
        });
        Self { toolkit, folder: Cell::new(folder) }
    }

    fn path(&self, request: &Request) -> Option<PathBuf> {
        let folder = self.folder.take()?;
        self.folder.set(Some(folder.clone()));
        Some(folder.join(format!("{}.json", digest(&serde_json::to_string(request).ok()?))))
    }

    fn saved(&self, request: &Request) -> Option<Report> {
        let report: Report = serde_json::from_slice(&fs::read(self.path(request)?).ok()?).ok()?;
        let fresh = Timestamp::now().duration_since(report.created).as_secs() < KEPT_SECONDS;
        (fresh && (report.format, report.method) == (check::FORMAT, check::METHOD)).then_some(report)
    }

    fn save(&self, report: &Report) {
        let Some(path) = self.path(&report.request) else { return };
        if let Err(error) =
            serde_json::to_string(report).map_err(Into::into).and_then(|json| write_whole(&path, &json))
        {
            output::complain(&format!("{error:#}. This batch will not be able to resume."));
            self.folder.set(None);
        }
    }

    fn observe(&self, event: &Event, report: &Report, progress: &Progress) {
        progress.show(event);
        if event.is_durable() {
            self.save(report);
            self.toolkit.record_spending();
        }
    }

    /// Does what `report` still lacks.
    pub async fn run(&self, report: Report, progress: &Progress) -> Report {
        check::run(report, &self.toolkit.services(), &|event, report| self.observe(event, report, progress))
            .await
    }

    pub async fn check(&self, request: Request, mut plan: Plan, deeper: bool, progress: &Progress) -> Report {
        plan.whole_protocol |= deeper;
        let saved = self.saved(&request).filter(|saved| saved.plan == plan);
        let mut report = saved.unwrap_or_else(|| Report { plan, ..Report::new(request, Timestamp::now()) });
        if report.status != Status::Done {
            report = self.run(report, progress).await;
        }
        if deeper && report.robustness.is_some() && report.insight.is_none() {
            let observe = |event: &Event, report: &Report| self.observe(event, report, progress);
            let outcome;
            (report, outcome) = check::look_deeper(report, &self.toolkit.services(), &observe).await;
            if let Err(failure) = outcome {
                report.status = Status::Failed { stage: check::Stage::Insight, failure };
            }
        }
        report
    }

    pub fn forget(&self) {
        if let Some(folder) = self.folder.take() {
            let _ = fs::remove_dir_all(&folder);
            self.folder.set(Some(folder));
        }
    }
}
