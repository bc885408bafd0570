//! `crucible check`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use check::camps::{self, Pair};
use check::debate::Form;
use check::{Depth, Options, Plan, Report, Request, Scope};
use serde_json::json;
use sheet::{LongIds, results, rows, stimuli};
use table::{Row, Table};

use crate::batch::Batch;
use crate::progress::Progress;
use crate::toolkit::{EndpointArgs, Toolkit};
use crate::{home, output, render};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Only {
    /// The verdict, with no CRI
    Debate,
    /// The CRI, with D from `expert`
    Reframing,
    /// The camps' ratings of the bare claim
    Baseline,
    /// The sources, which needs no model
    Evidence,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Debate {
    /// A sentence or two a side
    Brief,
    /// Up to 120 words a side, and 50 for its crux
    Full,
}

#[derive(clap::Args)]
pub struct PlanArgs {
    /// How long the debaters speak [default: full, unless the model proves slow]
    #[arg(long, value_name = "FORM")]
    debate: Option<Debate>,
    /// Simulate every rating of the paper's protocol, and not only the camps' baselines
    #[arg(long)]
    pub whole_protocol: bool,
}

impl PlanArgs {
    pub fn plan(&self) -> Plan {
        let mut plan = Plan::default();
        plan.whole_protocol = self.whole_protocol;
        plan.debate = self.debate.map(|debate| match debate {
            Debate::Brief => Form::Brief,
            Debate::Full => Form::Full,
        });
        plan
    }
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("input").required(true).args(["claim", "file"]))]
pub struct Args {
    /// The claim
    claim: Option<String>,
    /// JSONL or CSV (`-` is stdin) with `id`, `claim` (or `text` or `headline`), and optionally `speaker date post evidence expert ratings`
    #[arg(long)]
    file: Option<PathBuf>,
    #[command(flatten)]
    endpoint: EndpointArgs,
    /// Make no request except to the endpoint
    #[arg(long)]
    no_search: bool,
    /// Run one part of the check
    #[arg(long, value_name = "PART")]
    only: Option<Only>,
    /// A pair's id (see `crucible camps`) or a camp file [default: a pair that fits the claim]
    #[arg(long, value_name = "PAIR")]
    camps: Option<String>,
    /// Rewrite the text into claims that stand alone, and set aside what is no claim
    #[arg(long)]
    extract: bool,
    /// Add two rounds of rebuttal and a panel of three judges
    #[arg(long)]
    thorough: bool,
    #[command(flatten)]
    plan: PlanArgs,
    /// Run the whole protocol, with further framings and the camps' reasons
    #[arg(long, conflicts_with = "only")]
    deeper: bool,
    /// A source for the claim: its text, or a page's address. Repeat it for more
    #[arg(long, value_name = "TEXT|URL", conflicts_with = "file")]
    evidence: Vec<String>,
    /// An expert's probability that the claim is true, from 0 to 1
    #[arg(long, value_name = "D", conflicts_with = "file")]
    expert: Option<String>,
    /// Reworded trials of each rating in the whole protocol, from 2 to 5
    #[arg(long, value_name = "N", default_value_t = Options::default().trials)]
    trials: usize,
    /// The language to answer in, such as `de`
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// Give the file's own columns back as CSV, with the verdict, reason and sources
    #[arg(long)]
    csv: bool,
    /// As --csv, with each camp's belief, the gap, the speaker effect, the CRI's parts, the pair and the model
    #[arg(long)]
    stimuli: bool,
    /// Write each finished check to this file, with its ratings, camps, prompts, fit and versions, for `crucible verify`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// With --json, add the whole report, raw ratings included
    #[arg(long)]
    report: bool,
    /// Start an unfinished batch again from its first row
    #[arg(long)]
    fresh: bool,
}

impl Args {
    fn options(&self, toolkit: &Toolkit, own_camps: &[Pair]) -> Result<Options> {
        let saved = toolkit.options();
        let pair = |name: &String| home::pair(name, own_camps);
        let options = Options {
            scope: match self.only {
                None => Scope::Whole,
                Some(Only::Debate) => Scope::Debate,
                Some(Only::Reframing) => Scope::Reframing,
                Some(Only::Baseline) => Scope::Baseline,
                Some(Only::Evidence) => Scope::Evidence,
            },
            depth: if self.thorough { Depth::Thorough } else { Depth::Quick },
            camps: self.camps.as_ref().map(pair).transpose()?,
            trials: self.trials,
            language: self.language.clone().unwrap_or(saved.language.clone()),
            ..saved
        };
        options.validate()?;
        let known = options.language.to_lowercase().starts_with("en")
            || check::text::language::foreign_name(&options.language).is_some();
        ensure!(
            known,
            "`{}` is not a language that Crucible knows. Give a code such as de or pt-BR.",
            options.language
        );
        Ok(options)
    }

    fn table(&self) -> Result<Table> {
        let single = || json!({ "claim": self.claim, "evidence": self.evidence, "expert": self.expert });
        self.file.as_ref().map_or_else(
            || Ok(Table::of(vec![Row::of(single())])),
            |path| Table::read(path, &rows::CLAIM_COLUMNS),
        )
    }
}

/// The camps of a row that is an earlier result, which checking it again must not replace.
fn earlier_camps(row: &Row, own: &[Pair]) -> Result<Option<Pair>> {
    let nested = |name| row.nested(name).ok().flatten().unwrap_or_default();
    if let Ok(pair) = serde_json::from_value::<Pair>(nested("report")["setup"]["pair"].take()) {
        return Ok(Some(pair));
    }
    let listed = nested("camps");
    let Some((first, second)) = listed[0]["id"].as_str().zip(listed[1]["id"].as_str()) else {
        return Ok(None);
    };
    let id = row.get("pair").map(table::plain);
    let fits = |pair: &&Pair| {
        [first, second].iter().all(|id| pair.camps.iter().any(|camp| camp.id == *id))
            && id.as_ref().is_none_or(|id| pair.id == *id)
    };
    let known = own.iter().chain(camps::built_in()).find(fits).cloned();
    known.map(Some).with_context(|| {
        format!("it was rated by `{first}` and `{second}`, which are no pair that is known here. Give their file, or another pair, to --camps")
    })
}

fn score_file(report: &Report, toolkit: &Toolkit) -> Result<String> {
    let on_device: Vec<_> = models::Role::ALL.iter().flat_map(|role| models::Model::chosen(*role)).collect();
    Ok(format!("{}\n", messages::stored::score::file(report, toolkit.profile().as_ref(), &on_device)?))
}

/// The row's claim, then any others that `--extract` found in it.
async fn check_row(
    batch: &Batch<'_>,
    args: &Args,
    mut request: Request,
    own: &[Pair],
    progress: &Progress,
) -> Result<Vec<Report>> {
    request.extract = args.extract;
    if request.options.camps.is_none() && own.iter().any(|pair| pair.fit(&request.text) > 0) {
        request.options.camps = Some(camps::pick(&request.text, own)?);
    }
    let mut plan = args.plan.plan();
    plan.whole_protocol |= args.trials != Options::default().trials || batch.toolkit.more.whole_protocol;
    plan.debate = plan.debate.or(batch.toolkit.more.debate);
    let mut reports = vec![batch.check(request.clone(), plan, args.deeper, progress).await];
    for text in reports[0].claim.iter().flat_map(|claim| claim.others.clone()).collect::<Vec<_>>() {
        reports.push(batch.check(request.for_other_claim(text), plan, args.deeper, progress).await);
    }
    Ok(reports)
}

pub async fn run(mut args: Args, as_json: bool) -> Result<bool> {
    args.csv |= args.stimuli;
    // The camps' ratings are all that such a check has to give.
    args.stimuli |= matches!(args.only, Some(Only::Baseline));
    ensure!(!(as_json && args.csv), "Choose --json or --csv, not both.");
    let table = args.table()?;
    let toolkit = Toolkit::open(&args.endpoint, !args.no_search, None)?;
    let own_camps = toolkit.home.camps()?;
    let options = args.options(&toolkit, &own_camps)?;
    let name = args.file.as_ref().map(|path| format!("{:?} {}", path.canonicalize().ok(), args.no_search));
    let batch = Batch::open(&toolkit, name.as_deref());
    rows::near_misses(&table.columns).for_each(|warning| output::complain(&warning));
    if args.fresh {
        batch.forget();
    }
    if args.csv {
        if table.rows.iter().flat_map(|row| table.cells(row)).any(|cell| !cell.is_ascii()) {
            write!(std::io::stdout(), "{}", sheet::BYTE_ORDER_MARK)?;
        }
        let more = results::named(&table.columns, if args.stimuli { &stimuli::COLUMNS } else { &[] });
        output::cells(
            table.delimiter,
            &[results::header(&table.columns), more].concat(),
            LongIds::Unchanged,
        )?;
    }
    let mut saved = args.save.as_deref().map(crate::files::Draft::at).transpose()?;
    let column = rows::claim_column(&table);
    let request = |row: &Row| {
        let mut request = rows::request_from(row, column, &options)?;
        if args.camps.is_none() {
            request.options.camps = earlier_camps(row, &own_camps)?;
        }
        anyhow::Ok(request)
    };

    let mut failed = 0;
    for (place, row) in table.rows.iter().enumerate() {
        let outcome = match request(row) {
            Ok(request) => {
                check_row(&batch, &args, request, &own_camps, &Progress::start(place, table.rows.len())).await
            }
            Err(error) => Err(error),
        };
        let line = match &outcome {
            Ok(reports) => render::line(row.id(), reports, args.report),
            Err(error) => json!({ "id": row.id(), "error": error.to_string() }),
        };
        if let Some(error) = line["error"].as_str() {
            failed += 1;
            output::complain(&if args.file.is_some() {
                format!("line {}: {error}", row.line)
            } else {
                error.to_owned()
            });
        }
        if let Some(file) = &mut saved {
            for report in outcome.iter().flatten().filter(|report| report.status == check::Status::Done) {
                file.0.write_all(score_file(report, &toolkit)?.as_bytes())?;
            }
        }
        if args.csv {
            // A failure on any of a row's claims fails the row.
            let reports = outcome.as_deref().unwrap_or_default();
            let report = reports.iter().find(|report| report.failure().is_some()).or(reports.first());
            let more = if args.stimuli { stimuli::of(report, table.delimiter).to_vec() } else { Vec::new() };
            let found = match report {
                Some(report) => results::of(report, table.delimiter),
                None => results::lacking(line["error"].as_str().unwrap_or_default()),
            };
            output::cells(
                table.delimiter,
                &[&table.cells(row)[..], &found, &more].concat(),
                LongIds::Unchanged,
            )?;
        } else if as_json {
            output::either(true, &line, "")?;
        } else {
            if args.file.is_some() && outcome.is_ok() {
                output::text(&format!("== Row {}", table::plain(&row.id())))?;
            }
            outcome
                .iter()
                .flatten()
                .try_for_each(|report| output::text(&render::readable(report, toolkit.profile().as_ref())))?;
        }
    }
    saved.map(crate::files::Draft::finish).transpose()?;
    toolkit.warn_of_an_idle_cap();
    if failed == 0 {
        batch.forget();
    } else if args.file.is_some() {
        output::complain(&format!(
            "{failed} of {} rows failed. The same command does only what is left.",
            table.rows.len()
        ));
    }
    Ok(failed == 0)
}
