//! What goes into a library, and what an entry may show.
#![allow(clippy::unwrap_used)]

use check::badge::Color;
use check::ruling::Verdict;
use jiff::civil::{Date, date};
use library::import::read;
use library::{Entry, Library, Tally};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

const TODAY: Date = date(2026, 12, 25);

fn import(library: &mut Library, name: &str, text: &str) -> Tally {
    let change = library.plan(read(name, text).unwrap().entries, None).unwrap();
    let tally = change.tally;
    library.apply(change);
    tally
}

fn entry(row: serde_json::Value) -> Entry {
    read("row", &row.to_string()).unwrap().entries.remove(0)
}

#[test]
fn claim_review_is_found_wherever_it_is_nested() {
    let review = json!({
        "@type": "ClaimReview", "claimReviewed": "Bats are &quot;blind&quot;.", "url": "https://checks.example/bats",
        "datePublished": "Mon, 09 Nov 2020 18:42:22 UTC +00:00", "author": [{ "name": "Example Checks" }],
        "reviewRating": { "ratingValue": 5, "alternateName": "False" },
    });
    let google = json!({ "claims": [{ "text": "Bats are \"blind\".", "claimReview": [{
        "publisher": { "name": "Example Checks" }, "url": "https://checks.example/bats",
        "reviewDate": "2020-11-09T00:00:00Z", "textualRating": "False",
    }] }] });
    let files = [
        format!("{review:#}"),
        format!("{review}\n{review}\n"),
        format!("{:#}", json!({ "@type": "DataFeed", "dataFeedElement": [{ "item": [review] }] })),
        format!("<html><script type='application/ld+json'>{}</script>", json!({ "@graph": [review] })),
        format!("{google:#}"),
    ];
    let mut library = Library::default();
    for file in &files {
        import(&mut library, "file", file);
    }
    let [found] = &library.entries().collect::<Vec<_>>()[..] else { panic!("{} entries", library.len()) };
    assert_eq!((&*found.claim, found.verdict), ("Bats are \"blind\".", Some(Verdict::False)));
    assert_eq!(found.credit(), "Example Checks, 2020-11-09");
    assert!(read("feed", &files[2][..200]).unwrap_err().to_string().contains("not whole JSON"));
    assert!(read("page", "<html>News</html>").unwrap_err().to_string().contains("no fact-check"));
}

#[test]
fn a_bad_row_is_named_and_the_rest_goes_in() {
    let text = "{\"claim\":\"One.\",\"url\":\"javascript:alert(1)\"}\n{\"claim\":\n{\"id\":3}\n{\"claim\":\"Four.\",\"format\":2}\n";
    let found = read("rows", text).unwrap();
    assert_eq!((found.entries.len(), &found.entries[0].url, found.warnings.len()), (1, &None, 1));
    assert_eq!(
        found.errors.iter().map(|error| &error[..6]).collect::<Vec<_>>(),
        ["line 2", "line 3", "line 4"]
    );
}

#[test]
fn a_correction_replaces_and_a_shared_id_does_not() {
    let mut library = Library::default();
    import(
        &mut library,
        "a.csv",
        "id,claim,verdict\nx1,Bats are blind.,True\n1,Vaccines cause autism.,False",
    );
    let corrected = import(&mut library, "a.csv", "id,claim,verdict\nx1,All bats are blind.,False");
    assert_eq!((corrected.updated, library.len()), (1, 2));
    import(&mut library, "a.csv", "id,claim\n1,Vaccines cause fevers.");
    import(&mut library, "b.csv", "id,claim\nx1,Most bats are blind.");
    assert_eq!(library.len(), 4);
    assert_eq!(library.search("bat", None, 10).len(), 2);
}

#[test]
fn green_needs_a_true_verdict_with_a_high_cri() {
    let green = json!({ "color": "green", "label": "True · CRI 0.91", "word": "True", "hollow": false });
    let color = |verdict: &str, cri: f64, badge| {
        entry(json!({ "claim": "Bats can see.", "verdict": verdict, "cri": cri, "badge": badge }))
            .badge(TODAY)
            .color
    };
    assert_eq!(color("TRUE", 0.91, Some(&green)), Color::Green);
    assert_eq!(color("TRUE", 0.91, None), Color::Yellow);
    assert_eq!(color("TRUE", 0.6, Some(&green)), Color::Yellow);
    assert_eq!(color("FALSE", 0.91, Some(&green)), Color::Red);
    let unmapped = entry(json!({ "claim": "Bats can see.", "verdict": "Mostly True" }));
    assert_eq!((unmapped.badge(TODAY).label, unmapped.vouches()), ("Rated “Mostly True”".into(), true));
}

#[test]
fn only_moving_figures_go_stale() {
    let is_stale = |claim: &str, date: &str| entry(json!({ "claim": claim, "date": date })).is_stale(TODAY);
    for claim in
        ["Unemployment is at 4%.", "Crime is at a record high.", "3 million people applied this year."]
    {
        assert!(is_stale(claim, "2026-06-01") && !is_stale(claim, "2026-12-01"), "{claim}");
    }
    let undated =
        |verdict| entry(json!({ "claim": "Unemployment is at 4%.", "verdict": verdict })).is_stale(TODAY);
    assert_eq!(["True", "False"].map(undated), [true, false]);
    for claim in ["Unemployment was 4% in 2019.", "Humans have 206 bones.", "Bats are blind."] {
        assert!(!is_stale(claim, "2020-01-01"), "{claim}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn importing_again_or_an_export_changes_nothing(rows in prop::collection::vec(("[a-c]?", "[a-cé]\\PC{0,12}", "(True|Mixture|Odd|)"), 1..12)) {
        let line = |(id, claim, verdict): &(String, String, String)| format!("{}\n", json!({ "id": id, "claim": claim, "verdict": verdict }));
        let (text, mut library) = (rows.iter().map(line).collect::<String>(), Library::default());
        import(&mut library, "rows", &text);
        let exported = library.export();
        for again in [&text, &exported] {
            prop_assert_eq!(import(&mut library, "rows", again).added, 0);
            prop_assert_eq!(&library.export(), &exported);
        }
    }

    #[test]
    fn no_text_makes_the_rules_panic(text in "([A-Za-z]{1,6}|\\PC|[ .?\"#@—(]|\\d{1,30}| not | by | million){0,40}", claim in "([A-Za-z]{1,6}|\\PC| ){0,20}") {
        let plain = check::text::post::plain(&text);
        check::text::stance::of(&plain, &claim);
        check::text::guard::difference(&claim, &plain);
        prop_assert_eq!(check::text::guard::conflict(&claim, &claim).filter(|_| check::text::words::sentences(&claim).len() == 1), None);
        let _ = read("text", &text);
    }
}

#[test]
fn an_exported_ai_verdict_stays_one() {
    let sheet = "claim,verdict,confidence,cri,badge\nCats purr.,TRUE,0.97,0.91,True · CRI 0.91\nCats fly.,FALSE,0.97,,False\n";
    let entries = library::import::read("results.csv", sheet).unwrap().entries;
    assert_eq!(
        entries.iter().map(|entry| entry.badge.as_ref().unwrap().color.name()).collect::<Vec<_>>(),
        ["yellow", "red"]
    );
    assert!(entries.iter().all(|entry| entry.as_fact_check(jiff::civil::date(2026, 1, 1)).is_none()));
}
