//! What would spoil a real sample, and what the researcher sees of it.
#![allow(clippy::unwrap_used)]

mod common;

use std::io::Read;

use common::{Browser, FIELD, LAB, Member, RESEARCHER, Site, between, hidden, on_each_database, with};
use futures::future::join_all;
use serde_json::{Value, json};

const LINK: &str = "/join/lab-example";

fn agreement(page: &str) -> String {
    let [token, consent] = ["token", "consent"].map(|name| hidden(page, name).unwrap());
    format!("token={token}&consent={consent}&answer.camp=Left&answer.education=Degree&agree=yes")
}

async fn participants(site: &Site) -> usize {
    site.dump().await.matches("\"table\":\"participants\"").count()
}

/// The last number of the dashboard's row, which is for all arms.
async fn total(site: &Site, study: &str, label: &str) -> String {
    let page = site.get(&format!("/dashboard/{study}"), RESEARCHER).await.1;
    let row = between(&page, &format!(">{label}</th>"), "</tr>").unwrap();
    row.rsplit("<td class=\"number\">").next().unwrap().split('<').next().unwrap().into()
}

#[tokio::test]
async fn the_join_link_resumes_whoever_joined_in_that_browser() {
    on_each_database(async |site| {
        site.publish(LAB).await.unwrap();
        let mut browser = Browser::on(&site);
        let [first_tab, second_tab] = [browser.open(LINK, None).await.1, browser.open(LINK, None).await.1];
        assert!(first_tab.find("In short") < first_tab.find("About this study") && browser.cookie.is_empty());
        let home = browser.open(LINK, Some(&agreement(&first_tab))).await.1;
        assert_eq!(browser.open(LINK, Some(&agreement(&second_tab))).await.1, home);
        assert!(browser.open(LINK, None).await.1.contains(hidden(&first_tab, "token").unwrap()));
        assert_eq!(participants(&site).await, 1);
        for (query, count) in [("?someone_else=1", 2), ("?PROLIFIC_PID=5f", 3)] {
            let page = browser.open(&format!("{LINK}{query}"), None).await.1;
            browser.open(&format!("{LINK}{query}"), Some(&agreement(&page))).await;
            assert_eq!(participants(&site).await, count);
        }
        let recruited = format!("{LINK}?PROLIFIC_PID=5f");
        assert!(browser.open(&recruited, None).await.1.contains("Welcome back"));
        assert!(!Browser::on(&site).open(&recruited, None).await.1.contains("/p/"));
    })
    .await;
}

#[tokio::test]
async fn an_arm_stays_blind_in_its_own_log_until_the_debriefing() {
    on_each_database(async |site| {
        site.publish(FIELD).await.unwrap();
        let members = join_all((0..9).map(|_| site.join())).await;
        let shown = async |member: &Member| {
            let paths = [
                format!("/p/{}/log", member.token),
                format!("/p/{}/log.jsonl", member.token),
                format!("{}/events", member.path),
            ];
            let logs = join_all(paths.iter().map(|path| site.get(path, &member.token))).await;
            ["FALSE", "the_claim", "0.875"]
                .map(|word| logs.iter().filter(|(_, log)| log.contains(word)).count())
        };
        let arms =
            [("none", [0, 0, 0]), ("labels", [3, 3, 0]), ("cri_badges", [3, 3, 3])].map(|(arm, wanted)| {
                (members.iter().find(|member| member.membership["treatment"] == arm).unwrap(), wanted)
            });
        for (member, wanted) in arms {
            let about = |number, kind| {
                with(
                    with(with(member.seen(number), "seconds", Value::Null), "kind", kind),
                    "claim",
                    "the_claim",
                )
            };
            let matched = with(with(about(1, "would_badge"), "verdict", "FALSE"), "cri", 0.875);
            assert_eq!(
                site.upload(
                    member,
                    &[matched, about(2, "like"), member.seen(3), with(member.seen(4), "seconds", 3)]
                )
                .await
                .0,
                200
            );
            assert_eq!(shown(member).await, wanted);
            assert_eq!(
                serde_json::from_str::<Value>(&site.get("/api/v1/participant", &member.token).await.1)
                    .unwrap(),
                member.membership
            );
        }
        for label in ["Posts seen", "Badge-eligible posts"] {
            assert_eq!(total(&site, "field-example", label).await, "3");
        }
        assert!(site.get("/dashboard/field-example", RESEARCHER).await.1.contains("12 events so far"));
        assert!(
            site.get("/dashboard/field-example/pilot", RESEARCHER)
                .await
                .1
                .contains("participant: 1.00, from 3")
        );
        site.wait_days(101);
        assert_eq!(shown(arms[0].0).await, [3, 3, 3]);
    })
    .await;
}

#[tokio::test]
async fn a_withdrawal_frees_its_place_and_is_confirmed_and_counted() {
    on_each_database(async |site| {
        site.publish(&FIELD.replace("max_participants = 10000", "max_participants = 2")).await.unwrap();
        let (member, _) = (site.join().await, site.join().await);
        let apply = async || {
            site.post(
                "/api/v1/studies/field-example/participants",
                "",
                &site.application("field-example", "Left").await,
            )
            .await
            .0
        };
        assert_eq!(apply().await, 409);
        let (mut browser, named) = (
            Browser::signed_in(&site).await,
            format!("participant={}", member.membership["participant"].as_str().unwrap()),
        );
        let mut confirm = async |action: &str| {
            let (path, before) = (format!("/dashboard/field-example/{action}"), site.dump().await);
            let asked = browser.open(&path, Some(&named)).await.1;
            assert_eq!(site.dump().await, before);
            let form = format!("{named}&confirm={}", hidden(&asked, "confirm").unwrap());
            let done = browser.open(&path, Some(&form)).await.1;
            let after = site.dump().await;
            browser.open(&path, Some(&form)).await;
            assert!(after != before && site.dump().await == after, "a reload changes nothing");
            done
        };
        let relinked = confirm("link").await;
        let token = between(&relinked, "/p/", "<").unwrap();
        assert_eq!(
            (site.get(&member.path, token).await.0, site.get(&member.path, &member.token).await.0),
            (200, 401)
        );
        confirm("withdraw").await;
        assert_eq!([apply().await, apply().await], [200, 409]);
        for (label, count) in [("Joined and assigned", "3"), ("Withdrawn", "1"), ("Enrolled", "2")] {
            assert_eq!(total(&site, "field-example", label).await, count);
        }
    })
    .await;
}

#[tokio::test]
async fn a_session_ends_with_signing_out_with_its_token_or_with_time() {
    on_each_database(async |site| {
        for ending in ["sign out", "time", "token"] {
            let mut browser = Browser::signed_in(&site).await;
            let cookie = browser.cookie.clone();
            assert!(!cookie.contains(RESEARCHER));
            match ending {
                "sign out" => drop(browser.open("/sign-out", Some("")).await),
                "time" => site.wait_days(8),
                _ => drop(site.db.set_researcher_token("another-token", true).await),
            }
            browser.cookie = cookie;
            assert_eq!(browser.open("/dashboard", None).await.0, 401, "{ending}");
        }
    })
    .await;
}

#[tokio::test]
async fn an_error_is_a_page_with_a_way_on() {
    on_each_database(async |site| {
        site.publish(LAB).await.unwrap();
        for path in [
            "/join/none",
            "/join/%ff",
            "/join/lab-example/return",
            "/p/cut",
            "/p/",
            "/nowhere",
            "/api/v1/studies/none",
            "/dashboard/lab-example/files/ratings.csv",
        ] {
            let (status, page) = Browser::on(&site).open(path, None).await;
            assert!(
                status >= 400
                    && page.contains("role=\"alert\"")
                    && (page.contains("<form") || page.contains("<a ")),
                "{path}: {page}"
            );
        }
        assert!(site.get("/nowhere", "").await.1.starts_with("{\"error\""));
    })
    .await;
}

#[tokio::test]
async fn a_preview_shows_each_arm_to_its_end_and_stores_nothing() {
    on_each_database(async |site| {
        join_all([LAB, FIELD].map(|source| site.publish(source))).await;
        let before = site.dump().await;
        for (path, wanted, absent) in [
            ("lab-example/preview/acrd", "Suppose that", "Fact-check by"),
            ("lab-example/preview/fact_check", "Fact-check by", "Suppose that"),
            ("field-example/preview/labels", "Rated false", "No label"),
            ("field-example/preview/control", "No label", "Rated false"),
        ] {
            let (path, mut form, mut seen) =
                (format!("/dashboard/{path}"), Some(String::new()), String::new());
            assert_eq!((site.get(&path, "").await.0, site.get(&path, RESEARCHER).await.0), (401, 200));
            while let Some(fields) = form {
                let page = site.send(reqwest::Method::POST, &path, RESEARCHER, fields).await.1;
                form = hidden(&page, "wave")
                    .map(|wave| format!("wave={wave}&page={}", hidden(&page, "page").unwrap()));
                seen += &page;
            }
            assert!(
                seen.contains(wanted) && !seen.contains(absent) && seen.contains("What this study was about"),
                "{path}"
            );
        }
        assert_eq!(site.dump().await, before);
    })
    .await;
}

#[tokio::test]
async fn records_go_when_their_owner_was_told_whatever_an_amendment_says() {
    on_each_database(async |site| {
        site.publish(&FIELD.replace("keep_until = 2033-01-01", "keep_until = 2031-01-01")).await.unwrap();
        let early = site.join().await;
        site.upload(&early, &[early.seen(0xabcdef)]).await;
        site.publish(FIELD).await.unwrap();
        site.join().await;
        for (moment, left) in [("2031-01-01T23:59:59Z", 2), ("2031-01-02T00:00:00Z", 1)] {
            site.db.expire(moment.parse().unwrap()).await.unwrap();
            assert_eq!(participants(&site).await, left);
        }
        assert!(!site.dump().await.contains("000abcdef"));
        // A server does it unasked, before it answers anyone.
        site.wait_days(3 * 366);
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        server::serve(site.app.clone(), listener, async {}).await.unwrap();
        assert_eq!(participants(&site).await, 0);
    })
    .await;
}

#[tokio::test]
async fn the_releases_database_migrates_whole_and_gives_one_download() {
    on_each_database(async |site| {
        let backup = include_str!("formats/backup-1.jsonl");
        site.db.restore(backup.as_bytes()).await.unwrap();
        server::testing::as_released(&site.db).await.unwrap();
        let rows = |dump: &str| {
            dump.lines()
                .filter(|line| line.contains("\"table\"") && !line.contains("\"settings\""))
                .collect::<String>()
        };
        let site = Site::start(&site.location).await;
        assert_eq!(rows(&site.dump().await), rows(backup));
        assert_eq!(Browser::signed_in(&site).await.open("/dashboard/lab-example", None).await.0, 200);

        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let reply = client
            .get(format!("{}/dashboard/lab-example/files/study.zip", site.url))
            .bearer_auth(RESEARCHER)
            .send()
            .await;
        let mut archive =
            zip::ZipArchive::new(std::io::Cursor::new(reply.unwrap().bytes().await.unwrap())).unwrap();
        let mut read = |name: &str| {
            let mut text = String::new();
            archive.by_name(name).unwrap().read_to_string(&mut text).unwrap();
            text
        };
        for name in server::exports::DATA_FILES.into_iter().chain(server::exports::COMPANIONS) {
            assert_eq!(read(name), site.file("lab-example", name).await);
        }
        assert_eq!(
            serde_json::from_str::<Value>(&read("plan/study.freeze.json")).unwrap()["study"],
            json!("lab-example")
        );
        assert!(archive.by_name("payments.csv").is_err());
    })
    .await;
}
