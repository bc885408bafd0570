//! `crucible cri`: the paper's arithmetic on given numbers.

use std::path::PathBuf;

use acrd::{Form, Game, Judgments};
use anyhow::Result;
use serde_json::{Value, json};
use table::{Row, Source, plain};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// JSONL, CSV or a workbook (`-` is stdin), with `j1 j2 j1_post j2_post d beta ts` or `a b tie1 tie2 trust1 trust2 d beta ts`
    file: PathBuf,
    /// Solve the game with Eq. 10-11 as the paper prints them, which reproduces its Table 8
    #[arg(long)]
    as_printed: bool,
}

fn score(row: &Row, form: Form) -> Result<Value> {
    row.readable()?;
    let number = |name| row.required_number(name);
    let present = |names: &[&str]| names.iter().filter(|name| row.get(name).is_some()).count();
    let judged = present(&["j1", "j2", "j1_post", "j2_post"]);
    let (before, after) = if judged == 4 || judged >= present(&["a", "b", "tie1", "tie2", "trust1", "trust2"])
    {
        ([number("j1")?, number("j2")?], [number("j1_post")?, number("j2_post")?])
    } else {
        let game = Game::new(number("a")?, number("b")?, number("tie1")?, number("tie2")?)?;
        (
            game.priors(),
            game.equilibrium(game.beliefs(number("trust1")?, number("trust2")?, number("d")?)?, form)?,
        )
    };
    let index = Judgments { before, after, d: number("d")?, beta: number("beta")?, stability: number("ts")? }
        .index()?;
    Ok(json!({
        "id": row.id(),
        "j1_post": after[0],
        "j2_post": after[1],
        "alpha": index.alpha,
        "agreement": index.agreement,
        "expert_alignment": index.expert_alignment,
        "updating": index.updating,
        "cri": index.cri,
    }))
}

fn readable(scored: &Value) -> String {
    let figures = ["cri", "agreement", "expert_alignment", "updating", "alpha", "j1_post", "j2_post"];
    let figures = figures.map(|name| format!("{name} {:.3}", scored[name].as_f64().unwrap_or(f64::NAN)));
    format!("{}: {}", plain(&scored["id"]), figures.join("  "))
}

pub fn run(args: &Args, as_json: bool) -> Result<bool> {
    let form = if args.as_printed { Form::AsPrinted } else { Form::Derived };
    let mut all_scored = true;
    let (name, text) = (args.file.display().to_string(), table::read_text(&args.file)?);
    for row in Source::new(&name, &text).rows(&["j1", "tie1", "beta"])? {
        match score(&row, form) {
            Ok(scored) => output::either(as_json, &scored, &readable(&scored))?,
            Err(error) => {
                all_scored = false;
                let message = format!("line {}: {error}", row.line);
                output::complain(&message);
                if as_json {
                    output::either(true, &json!({ "id": row.id(), "error": message }), "")?;
                }
            }
        }
    }
    Ok(all_scored)
}
