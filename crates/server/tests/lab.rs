#![allow(clippy::unwrap_used)]

mod common;

use analysis::{Dataset, Options, Reader, Scale};
use common::{LAB, RESEARCHER, Site, between, hidden, on_each_database};
use serde_json::Value;

/// Gives the path of the participant's home page.
async fn join(site: &Site, camp: &str, query: &str) -> String {
    let path = format!("/join/lab-example{query}");
    let (before, (_, page)) = (site.dump().await, site.get(&path, "").await);
    let [token, consent] = ["token", "consent"].map(|name| (name, hidden(&page, name).unwrap()));
    let fields = [token, consent, ("answer.camp", camp), ("answer.education", "Degree"), ("agree", "yes")];
    assert_eq!(site.form(&path, &fields[..4]).await.0, 422);
    assert_eq!(site.dump().await, before);
    assert_eq!(site.form(&path, &fields).await.0, 200);
    format!("/p/{}", token.1)
}

/// Answers the open wave, and gives its pages with the one after them.
async fn sit(site: &Site, home: &str, shift: usize) -> Vec<String> {
    let path = format!("{home}/session");
    let mut pages = vec![site.get(&path, "").await.1];
    while let Some(step) = pages.last().and_then(|page| hidden(page, "step")) {
        let rating = (1 + (pages.len() * 3 + shift) % 7).to_string();
        let fields = [
            ("step", step),
            ("rating", &rating),
            ("credibility", "5"),
            ("share", "2"),
            ("latency_ms", "1500"),
            ("rationale", "<b>@me"),
            ("perceived_consensus", "60"),
            ("endorses", if shift.is_multiple_of(2) { "true" } else { "false" }),
            ("prediction", "40"),
            (
                "digits",
                pages
                    .iter()
                    .rev()
                    .nth(2)
                    .and_then(|page| between(page, "class=\"digits\">", "<"))
                    .unwrap_or(""),
            ),
        ];
        let (status, next) = site.form(&path, &fields).await;
        assert_eq!(status, 200, "{next}");
        if pages.len() == 1 {
            assert_eq!(site.form(&path, &fields).await.1, next, "a form sent twice counts once");
        }
        pages.push(next);
    }
    pages
}

#[tokio::test]
async fn the_dashboard_and_its_exports_give_the_same_results() {
    on_each_database(async |site| {
        // Two claims keep it short.
        let source = LAB.split("[[claim]]").take(3).collect::<Vec<_>>().join("[[claim]]");
        site.publish(&source).await.unwrap();
        let mut homes = Vec::new();
        for number in 0..12 {
            homes.push(join(&site, ["Left", "Right"][number % 2], "").await);
            sit(&site, &homes[number], number).await;
        }
        site.wait_days(15);
        for (number, home) in homes.iter().enumerate().skip(3) {
            assert_eq!(sit(&site, home, number).await.len(), 3);
        }
        site.form(&format!("{}/withdraw", homes[0]), &[]).await;

        let study = study::Study::parse(&site.file("lab-example", "study.toml").await).unwrap();
        let options = Options::of(&study);
        let mut reader =
            Reader { data: Dataset::of(&study), scale: Scale::STUDY, traits: options.by.clone() };
        reader.participants("", &site.file("lab-example", "participants.csv").await).unwrap();
        reader.ratings("", &site.file("lab-example", "ratings.csv").await).unwrap();
        let from_files = analysis::analyze(&reader.data, &options).unwrap().json();
        let shown: Value = serde_json::from_str(&site.file("lab-example", "results.json").await).unwrap();
        assert_eq!((&shown["arms"], &shown["contrasts"]), (&from_files["arms"], &from_files["contrasts"]));
        assert!(shown["notes"].to_string().contains("first frozen version"));
        let lost = |arm: &Value| {
            arm["waves"]["two_weeks"]["attrition"].as_f64().unwrap() * arm["participants"].as_f64().unwrap()
        };
        assert_eq!(shown["arms"].as_object().unwrap().values().map(lost).sum::<f64>().round(), 3.0);
        assert!(shown["arms"]["acrd"]["waves"]["two_months"]["attrition"].is_null());
        assert!(site.get(&format!("{}/log", homes[1]), "").await.1.contains("&lt;b&gt;@me"));
    })
    .await;
}

#[tokio::test]
async fn someone_from_prolific_gets_a_survey_a_code_and_a_way_back() {
    on_each_database(async |site| {
        let source = LAB.replace("open_days = 14", "open_days = 14\ncompletion_code = \"LATER\"");
        site.publish(&source.replace("# completion_code", "completion_code").replace("# survey", "survey"))
            .await
            .unwrap();
        for (id, is_warned) in [("%7B%7B%25PROLIFIC_PID%25%7D%7D", true), ("5fPID", false)] {
            let page = site.get(&format!("/join/lab-example?PROLIFIC_PID={id}"), "").await.1;
            assert_eq!(page.contains("could not be paid"), is_warned);
        }
        let home = join(&site, "Left", "?PROLIFIC_PID=5fPID&STUDY_ID=1&SESSION_ID=2").await;
        assert!(!site.get(&home, "").await.1.contains("C1A2B3C4"));
        assert_eq!(
            site.form(&format!("{home}/session"), &[("step", "w00_0000"), ("rating", "8")]).await.0,
            422
        );
        let pages = sit(&site, &home, 0).await;
        let [.., survey, end] = &pages[..] else { panic!() };
        let id = between(end, "Your id is ", ".").unwrap();
        assert!(
            survey.contains(&format!("form?id={id}&amp;wave=main")) && end.contains("complete?cc=C1A2B3C4")
        );
        assert_eq!(sit(&site, &home, 0).await.len(), 1, "the follow-up is not open yet");

        site.wait_days(61);
        assert!(site.get("/join/lab-example?PROLIFIC_PID=5fPID", "").await.1.contains("already joined"));
        let before = site.dump().await;
        let (status, page) = site.form("/join/lab-example/return?PROLIFIC_PID=5fPID", &[]).await;
        assert!(
            status == 403 && !page.contains("/p/") && !page.contains("C1A2B3C4"),
            "an id alone opens nothing"
        );
        assert_eq!(site.dump().await, before);
        let page = site.form("/p", &[("link", &format!(" {}{home}. ", site.url))]).await.1;
        assert!(
            page.contains("Session 3 is open")
                && !page.contains("Likely false")
                && !page.contains("C1A2B3C4")
        );
        let end = sit(&site, &home, 0).await.pop().unwrap();
        assert!(end.contains("Likely false") && !end.contains("C1A2B3C4"));
        assert!(end.find("complete?cc=LATER").unwrap() < end.find("personal link").unwrap());
        assert!(site.file("lab-example", "payments.csv").await.ends_with("5fPID,1,2,,1,0,1\n"));

        let asked = site.send(
            reqwest::Method::POST,
            "/dashboard/lab-example/withdraw",
            RESEARCHER,
            "participant=5fPID".into(),
        );
        assert_eq!((asked.await.0, site.get(&home, "").await.0), (200, 401));
    })
    .await;
}

#[tokio::test]
async fn the_rival_arms_and_the_second_task_reach_the_results() {
    on_each_database(async |site| {
        site.publish(include_str!("../../study/tests/formats/rivals-1.toml")).await.unwrap();
        let mut seen = Vec::new();
        for shift in 0..9 {
            seen.push(sit(&site, &join(&site, "Left", "").await, shift).await.concat());
        }
        let arms = |words: &str| seen.iter().filter(|pages| pages.contains(words)).count();
        let (told, scored) =
            (arms("99% of climate scientists have concluded that this claim is false."), arms("truth score"));
        assert!(told >= 2 && scored >= 2 && told + scored < 9);
        let results: Value = serde_json::from_str(&site.file("lab-example", "results.json").await).unwrap();
        assert_eq!(results["second_task"]["arms"]["control"]["estimate"], 1.0);
        assert_eq!(results["perceived_consensus"]["arms"]["consensus"]["n"], told);
        assert_eq!(site.file("lab-example", "truth-serum.csv").await.lines().count(), 1 + 2 * scored);
    })
    .await;
}

#[tokio::test]
async fn an_assemblys_surveys_come_before_and_after_its_days() {
    on_each_database(async |site| {
        site.publish(include_str!("../../study/tests/formats/assembly-1.toml")).await.unwrap();
        let mut application = site.application("assembly-example", "Left").await;
        application["answers"]["age"] = "35 to 59".into();
        let home = format!("/p/{}", site.admit("assembly-example", &application).await.token);
        for (days, questions) in [(0, 5), (14, 0), (1, 5)] {
            site.wait_days(days);
            assert_eq!(sit(&site, &home, 0).await.len() - 1, questions);
        }
        assert!(site.file("assembly-example", "report.html").await.contains("1 members answered both"));
    })
    .await;
}

#[tokio::test]
async fn the_released_backup_restores_whole_or_not_at_all() {
    let backup = include_str!("formats/backup-1.jsonl");
    on_each_database(async |site| {
        let (empty, cut) = (site.dump().await, &backup[..backup.rfind("{\"rows\"").unwrap()]);
        assert!(site.db.restore(cut.as_bytes()).await.unwrap_err().to_string().contains("cut off"));
        assert_eq!(site.dump().await, empty);
        site.db.restore(backup.as_bytes()).await.unwrap();
        assert!(site.dump().await.lines().skip(1).eq(backup.lines().skip(1)));
        assert!(site.file("lab-example", "ratings.csv").await.contains("follow_up"));
        assert!(site.db.restore(backup.as_bytes()).await.is_err());
    })
    .await;
}

#[test]
fn a_released_migration_is_never_edited() {
    assert_eq!(
        study::sha256(include_str!("../migrations/0001_studies.sql")),
        "7845207e85919953359a769b36c545b4ab850dbdcb488b30abfae85445e68b0c"
    );
    assert_eq!(
        study::sha256(include_str!("../migrations/0002_library.sql")),
        "710467439430ed6470ec03b497c6d13fc400b7ad1038dd9bef0e83217811b0e8"
    );
}
