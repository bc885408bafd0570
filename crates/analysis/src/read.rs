//! Fills a [`Dataset`] from files. One bad row stops the analysis: a result from part of a file would mislead.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use study::CAMP;
use study::event::{Event, Kind, Phase};
use table::Row;

use crate::data::{Dataset, Rating, Roll};

const SHOWN_ERRORS: usize = 10;
/// How R, pandas, Stata, SPSS, SQL, JavaScript and spreadsheets write a missing value.
fn is_missing(text: &str) -> bool {
    let words = ["na", "<na>", "n/a", "#n/a", "nan", "null", "#null!", "undefined", "\\n", ".", "-"];
    words.contains(&&*text.to_lowercase()) || matches!(text.as_bytes(), [b'.', b'a'..=b'z'])
}

/// The lowest and the highest rating.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale(pub f64, pub f64);

impl Scale {
    pub const UNIT: Self = Self(0.0, 1.0);
    pub const STUDY: Self = Self(1.0, study::POINTS as f64);
}

impl FromStr for Scale {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let split = |(at, _): (usize, &str)| {
            Some(Self(text[..at].trim().parse().ok()?, text[at + 1..].trim().parse().ok()?))
        };
        let scale = text
            .match_indices('-')
            .find_map(split)
            .filter(|Self(low, high)| low < high && (high - low).is_finite());
        scale.ok_or_else(|| "give the lowest and the highest rating, such as 1-7".into())
    }
}

pub struct Reader {
    pub data: Dataset,
    pub scale: Scale,
    /// The columns that describe a participant.
    pub traits: Vec<String>,
}

/// Text, without the apostrophe that guards it from a spreadsheet, or the `.0` that pandas gives a whole number.
pub(crate) fn name(row: &Row, column: &str) -> Result<Option<String>> {
    let tidy = |text: String| {
        let whole = text.strip_suffix(".0").filter(|digits| digits.parse::<u64>().is_ok());
        text.strip_prefix('\'').or(whole).unwrap_or(&text).to_owned()
    };
    Ok(row.text(column)?.filter(|text| text != "NA").map(tidy))
}

/// The same, where a value may be missing.
pub(crate) fn optional(row: &Row, column: &str) -> Result<Option<String>> {
    if row.text(column)?.is_some_and(|text| is_missing(&text)) { Ok(None) } else { name(row, column) }
}

/// Nobody answers in 7.652 ms, so that and 7,652 are both thousands.
fn latency(row: &Row) -> Result<Option<f64>> {
    let text = row.text("latency_ms")?.unwrap_or_default();
    let groups: Vec<_> = text.split(|c: char| c.is_whitespace() || ".,'’".contains(c)).collect();
    let is_grouped = groups.len() > 1
        && (1..=3).contains(&groups[0].len())
        && groups[1..].iter().all(|group| group.len() == 3);
    let could_be_decimal = groups.len() == 2 && groups[0].len() == 3 && text.contains(['.', ',']);
    ensure!(
        !(is_grouped && could_be_decimal && text.contains(',')),
        "`latency_ms` is {text}, which can be read in two ways. Write whole milliseconds, with no separator"
    );
    match groups.concat().parse::<u32>().ok().filter(|_| is_grouped && !could_be_decimal) {
        Some(milliseconds) => Ok(Some(milliseconds.into())),
        None => within(row, "latency_ms", Scale(0.0, 1e10), "It is in milliseconds"),
    }
}

pub(crate) fn required(row: &Row, column: &str) -> Result<String> {
    let id = name(row, column)?.with_context(|| format!("`{column}` is missing. Every row needs one"))?;
    let is_rounded = id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok();
    ensure!(!is_rounded, "`{column}` is {id}: a spreadsheet has rounded it. Export it again, as text");
    Ok(id)
}

pub(crate) fn number(row: &Row, column: &str) -> Result<Option<f64>> {
    let Some(text) = row.text(column)? else { return Ok(None) };
    match text.to_lowercase().as_str() {
        "true" | "yes" => Ok(Some(1.0)),
        "false" | "no" => Ok(Some(0.0)),
        word if is_missing(word) => Ok(None),
        _ => row.number(column),
    }
}

pub(crate) fn within(row: &Row, column: &str, Scale(low, high): Scale, cure: &str) -> Result<Option<f64>> {
    let value = number(row, column)?;
    match value.filter(|value| !(low..=high).contains(value)) {
        Some(value) => bail!("`{column}` is {value}, outside {low} to {high}. {cure}"),
        None => Ok(value),
    }
}

fn word<T: DeserializeOwned>(column: &str, text: &str) -> Result<T> {
    serde_json::from_value(text.into()).map_err(|error| anyhow!("`{column}`: {error}"))
}

pub(crate) fn phase(row: &Row) -> Result<Option<Phase>> {
    let Some(text) = optional(row, "phase")? else { return Ok(None) };
    Ok(Some(match text.to_lowercase().replace(['-', '_', ' '], "").as_str() {
        "pre" | "before" | "baseline" | "pretest" => Phase::Pre,
        "post" | "after" | "posttest" => Phase::Post,
        "followup" => Phase::FollowUp,
        "speaker" => Phase::Speaker,
        _ => bail!("`phase` is \"{text}\". Write pre, post, follow_up or speaker"),
    }))
}

/// Runs `read` on each row, and reports the bad ones together.
pub(crate) fn each_row(file: &str, text: &str, mut read: impl FnMut(&Row) -> Result<()>) -> Result<()> {
    let (mut shown, mut bad) = (Vec::new(), 0);
    table::scan(file, text, &["participant"], &mut |row| {
        if let Err(error) = row.readable().and_then(|()| read(&row)) {
            bad += 1;
            if bad <= SHOWN_ERRORS {
                shown.push(format!("{file}, line {}: {error}.", row.line));
            }
        }
    })?;
    ensure!(bad == 0, "{}\nRows that could not be read: {bad}. Nothing was analysed.", shown.join("\n"));
    Ok(())
}

impl Reader {
    fn person(&mut self, row: &Row) -> Result<usize> {
        let person = self.data.person(&required(row, "participant")?, &required(row, "arm")?)?;
        let strata: Vec<_> =
            self.data.strata.iter().filter(|column| !self.traits.contains(column)).cloned().collect();
        for column in self.traits.iter().chain(&strata) {
            if let Some(value) = optional(row, column)? {
                self.data.set_trait(person, column, &value)?;
            }
        }
        if let Some(weight) = within(row, "weight", Scale(1e-9, 1e9), "A weight must be above 0")? {
            let known = *self.data.people[person].weight.get_or_insert(weight);
            ensure!(
                known == weight,
                "this participant's `weight` is both {known} and {weight}. Give each one"
            );
        }
        Ok(person)
    }

    /// A value on the ratings' scale, from 0 to 1.
    fn scaled(&self, row: &Row, column: &str) -> Result<Option<f64>> {
        let Scale(low, high) = self.scale;
        let cure = "Give the ratings' scale, such as --scale 1-7, and leave a missing rating blank";
        let value = within(row, column, self.scale, cure)?;
        Ok(value.map(|value| (value - low) / (high - low)))
    }

    pub fn ratings(&mut self, file: &str, text: &str) -> Result<()> {
        let (mut rows, mut blank, mut phased, mut waved, mut others) = (0, 0, 0, 0, 0);
        each_row(file, text, |row| {
            // jsPsych gives instructions and fixations rows too, and any of them may record a key or a button.
            let is_unrated = row.get("trial_type").is_some() || optional(row, "rating")?.is_none();
            if is_unrated && optional(row, "claim")?.is_none() {
                others += 1;
                let is_assigned = optional(row, "participant")?.and(optional(row, "arm")?).is_some();
                return is_assigned.then(|| self.person(row)).transpose().map(drop);
            }
            let person = self.person(row)?;
            let expert =
                within(row, "expert", Scale::UNIT, "It is the claim's truth, whatever the ratings' scale")?;
            let claim = self.data.claim(&required(row, "claim")?, expert)?;
            let Some(value) = self.scaled(row, "rating")? else {
                blank += 1;
                return Ok(());
            };
            let (phase, wave) = (phase(row)?, optional(row, "wave")?);
            rows += 1;
            phased += usize::from(phase.is_some());
            waved += usize::from(wave.is_some());
            ensure!(phased == 0 || phased == rows, "some rows have a `phase` and some have none. Fill it in");
            ensure!(
                waved == 0 || waved == rows || phase.is_some(),
                "some rows have a `wave` and some have none. Fill it in"
            );
            let rating = Rating {
                claim,
                wave: self.data.wave(&wave.unwrap_or_default())? as u8,
                phase: phase.unwrap_or(Phase::Post),
                value,
                latency_ms: latency(row)?.map(|ms| ms as f32),
                credibility: self.scaled(row, "credibility")?.map(|value| value as f32),
                share: self.scaled(row, "share")?.map(|value| value as f32),
                speaker: optional(row, "speaker")?.map(|camp| self.data.values.place(&camp) as u32),
            };
            self.data.people[person].ratings.push(rating);
            Ok(())
        })?;
        ensure!(
            rows + blank > 0 || others == 0,
            "{file} has no `claim`. Add that column, with an id in each row."
        );
        ensure!(
            rows > 0 || blank == 0,
            "{file} has no `rating`. Add that column, with a number in each row."
        );
        let has_camps = self.data.has(CAMP, None);
        let campless = self
            .data
            .people
            .values()
            .filter(|person| !person.ratings.is_empty() && !person.traits.contains_key(CAMP));
        let counted = [
            (blank, "Rows without a rating, which were left out"),
            (others, "Rows of other trials, with no claim, which were set aside"),
            (
                campless.filter(|_| has_camps).count(),
                "Participants whose camp is missing, who count in their arm and in no camp",
            ),
        ];
        let notes = counted
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{what}: {count}."));
        self.data.notes.extend(notes);
        Ok(())
    }

    /// Everyone who was assigned, whether or not they answered.
    pub fn participants(&mut self, file: &str, text: &str) -> Result<()> {
        each_row(file, text, |row| {
            let person = self.person(row)?;
            let mut waves =
                |column| self.data.waves(name(row, column)?.unwrap_or_default().split_whitespace());
            let (due, done) = (waves("waves_due")?, waves("waves_done")?);
            self.data.people[person].roll = Some(Roll {
                withdrawn: name(row, "status")?
                    .is_some_and(|status| status.eq_ignore_ascii_case("withdrawn")),
                joined: name(row, "joined")?.map(|text| word("joined", &text)).transpose()?,
                due,
                done,
                attention_failed: number(row, "attention_failed")?.map(|count| count as usize),
            });
            Ok(())
        })
    }

    pub fn events(&mut self, file: &str, text: &str) -> Result<()> {
        each_row(file, text, |row| {
            let (person, kind) = (self.person(row)?, word("kind", &required(row, "kind")?.to_lowercase())?);
            if Kind::FIELD.contains(&kind) {
                let event = Event {
                    kind,
                    at: word("at", &required(row, "at")?)?,
                    post: name(row, "post")?,
                    seconds: number(row, "seconds")?.map(|seconds| seconds as u8),
                    verdict: name(row, "verdict")?,
                    cri: within(row, "cri", Scale::UNIT, "Export the events again")?,
                    helpful: number(row, "helpful")?.map(|helpful| helpful > 0.0),
                    ..Event::default()
                };
                self.data.add_activity(person, &event);
            }
            Ok(())
        })
    }
}
