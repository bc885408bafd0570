//! Sheets that once lost or changed a verdict.
#![allow(clippy::unwrap_used)]

use check::ruling::Verdict::{self, False, True};
use library::import::{Columns, read, read_with, relabel};

fn verdicts(text: &str) -> Vec<Option<Verdict>> {
    read("sheet", text).unwrap().entries.iter().map(|entry| entry.verdict).collect()
}

#[test]
fn a_stray_quotation_mark_merges_no_rows() {
    for delimiter in ["\t", ",", ";", "|"] {
        for screens in ["are 32\" wide.", "measure 32\"", "are wide."] {
            let rows = format!(
                "id~claim~verdict\na~Ferries run.~True\nb~\"The hall was sold.~False\nc~Screens {screens}~True\n"
            );
            let found = read("sheet", &rows.replace('~', delimiter)).unwrap();
            assert_eq!(found.entries.iter().map(|entry| &*entry.id).collect::<Vec<_>>(), ["a"]);
            assert!(
                found.errors[0].starts_with("line 3: a quotation mark") && found.errors[0].contains("line 4")
            );
        }
    }
    assert_eq!(verdicts("id,claim,verdict\na,\"One, \"\"two\"\"\nthree, four.\",False\n"), [Some(False)]);
    assert_eq!(
        verdicts("claim\tverdict\n\"Bats\" are blind.\tFalse\nIt is 32\" wide.\tTrue"),
        [Some(False), Some(True)]
    );
}

#[test]
fn a_data_sets_columns_are_known_and_an_unknown_verdict_column_is_named() {
    for header in [
        "claimReview_claimReviewed,rating_alternateName,claimReview_url,claimReview_datePublished",
        "claimReviewed,reviewRating.alternateName,url,datePublished",
        "Claim,Rating Name,Source,Date",
    ] {
        let found = read("sheet", &format!("{header}\nBats are blind.,False,https://checks.example/a,44259"))
            .unwrap();
        let entry = &found.entries[0];
        assert_eq!(
            (entry.verdict, entry.credit()),
            (Some(False), "checks.example, 2021-03-04".into()),
            "{header}"
        );
        assert!(found.warnings.is_empty());
    }
    let text = "claim,Our call\n\nBats are blind.,False\n,True";
    assert!(read("sheet", text).unwrap().warnings[0].contains("`our_call`"));
    let mut columns = Columns::default();
    columns.choose("verdict", "Our call").unwrap();
    let chosen = read_with("sheet", text, &columns).unwrap();
    let again = read("sheet", &relabel("sheet", text, &columns).unwrap()).unwrap();
    assert_eq!(
        (chosen.entries[0].verdict, &chosen.entries, &chosen.errors),
        (Some(False), &again.entries, &again.errors)
    );
}

#[test]
fn composed_and_decomposed_accents_are_one_claim() {
    let entries = read("sheet", "claim\nCaf\u{e9}s close.\nCafe\u{301}s close.").unwrap().entries;
    assert_eq!(entries[0], entries[1]);
}
