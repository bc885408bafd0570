//! The R script against the report. `cargo xtask test native` installs R and names it in `RSCRIPT`.
#![allow(clippy::unwrap_used)]

use analysis::export::DataFile;
use analysis::{Dataset, Options, analyze, script, simulate};
use serde_json::{Value, json};
use study::Study;

fn agrees(rscript: &str, study: &Study) {
    let (folder, mut data) = (tempfile::tempdir().unwrap(), Dataset::of(study));
    let records: Vec<_> = simulate::participants(study, 45, 0.1, 1).collect();
    records.iter().for_each(|record| data.add(study, record, study.closes()).unwrap());
    data.add_withdrawn(&study.control, 2).unwrap();
    for file in DataFile::ALL {
        let rows: String = records.iter().map(|record| file.rows(study, record, study.closes())).collect();
        let opening = file.opening(study, &[(study.control.clone(), 2)]);
        std::fs::write(folder.path().join(file.name()), opening + &rows).unwrap();
    }
    let path = folder.path().join(script::NAME);
    std::fs::write(&path, script::r(study)).unwrap();
    let output = std::process::Command::new(rscript).arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let (results, primary) =
        (analyze(&data, &Options { by: Vec::new(), ..Options::of(study) }).unwrap().json(), &*study.primary);
    let rows = table::Table::parse("R", &String::from_utf8(output.stdout).unwrap(), &["arm"]).unwrap().rows;
    assert_eq!(rows.len(), study.arms.len() * (study.arms.len() + 1) / 2);
    for row in rows {
        let (arm, versus) = (row.text("arm").unwrap().unwrap(), json!(row.text("versus").unwrap()));
        let is_it = |own: &&Value| {
            own["measure"] == primary
                && own["wave"].is_null()
                && own["arm"] == *arm
                && own["versus"] == versus
        };
        let (estimate, interval, p) = match results["contrasts"].as_array().unwrap().iter().find(is_it) {
            Some(contrast) => {
                (&contrast["estimate"], &contrast["interval"], Some(("p_adjusted", &contrast["p_adjusted"])))
            }
            None => (&results["arms"][&arm][primary], &results["arms"][&arm]["intervals"][primary], None),
        };
        for (name, shown) in
            [("estimate", estimate), ("low", &interval[0]), ("high", &interval[1])].into_iter().chain(p)
        {
            let (from_r, shown) = (row.number(name).unwrap(), shown.as_f64());
            let is_near =
                from_r.zip(shown).map_or(from_r == shown, |(one, other)| (one - other).abs() < 1e-6);
            assert!(is_near, "{primary}, {arm} {versus}, {name}: {from_r:?} in R, {shown:?} in the report");
        }
    }
}

#[test]
fn the_script_gives_the_reports_estimate_and_interval_for_every_outcome() {
    let Ok(rscript) = std::env::var("RSCRIPT") else {
        return eprintln!("R is not tested. `cargo xtask test native` does so.");
    };
    let [lab, field, assembly] = [
        include_str!("../../study/tests/formats/lab-1.toml"),
        include_str!("../../study/tests/formats/field-1.toml"),
        include_str!("../../study/tests/formats/assembly-1.toml"),
    ]
    .map(|source| Study::parse(source).unwrap());
    for primary in study::OUTCOMES {
        agrees(
            &rscript,
            &Study {
                primary: primary.into(),
                ..if primary.contains("_rate") { &field } else { &lab }.clone()
            },
        );
    }
    agrees(&rscript, &assembly);
    agrees(&rscript, &Study { camps: Vec::new(), ..assembly });
}
