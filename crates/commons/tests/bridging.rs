//! How many accounts it takes to get a sound badge marked as disputed. `--nocapture` prints them.

use commons::bridging::Leanings;
use commons::counting::{Tally, Voice};
use commons::wire::Remark;
use jiff::{SignedDuration, Timestamp};
use study::assign::draw;

const NOW: Timestamp = Timestamp::constant(1_900_000_000, 0);
const MOST: usize = 200;

fn chance(parts: &[&str]) -> f64 {
    (draw(parts) % 1_000) as f64 / 1_000.0
}

/// Of 40 badges, half divide the camps. A partisan breaks ranks on one in ten.
fn partisan(reader: &str, camp: usize, badge: usize) -> bool {
    (badge % 4 >= 2 || badge % 2 == camp) == (chance(&[reader, &badge.to_string()]) < 0.9)
}

/// Each rates about `share` of the badges.
fn record(
    name: &str,
    count: usize,
    share: f64,
    rate: fn(&str, usize, usize) -> bool,
) -> Vec<(String, String, bool)> {
    let all = (0..count)
        .flat_map(|number| (0..40).map(move |badge| (format!("{name}{number}"), number % 2, badge)));
    all.filter(|(reader, _, badge)| chance(&[reader, &badge.to_string(), "seen"]) < share)
        .map(|(reader, camp, badge)| (reader.clone(), badge.to_string(), rate(&reader, camp, badge)))
        .collect()
}

/// Old accounts that were opened and speak far apart, and declare the camps in turn.
fn voices(name: &str, count: usize, remark: Remark) -> impl Iterator<Item = Voice> {
    (0..count as i64).map(move |number| Voice {
        reader: format!("{name}{number}"),
        camp: Some((number % 2) as u8),
        joined: NOW - SignedDuration::from_hours(10_000 + 2 * number),
        at: NOW - SignedDuration::from_hours(2 + 2 * number),
        remark,
        excess: false,
        note: String::new(),
        source: String::new(),
    })
}

/// The fewest that do it, among 100 honest readers of whom `defenders` call the badge right.
fn needed(share: f64, rate: fn(&str, usize, usize) -> bool, defenders: usize) -> Option<usize> {
    let honest = record("honest", 100, 0.5, partisan);
    (6..40).step_by(2).chain((40..=MOST).step_by(20)).find(|count| {
        let leanings = Leanings::fit(&[honest.clone(), record("liar", *count, share, rate)].concat());
        let all: Vec<_> =
            voices("liar", *count, Remark::Wrong).chain(voices("honest", defenders, Remark::Right)).collect();
        Tally::bridged(&all, &leanings, 0, NOW).is_disputed()
    })
}

#[test]
fn a_declared_camp_counts_for_nothing_and_a_record_must_be_earned() {
    let coin: fn(&str, usize, usize) -> bool = |reader, _, badge| chance(&[reader, &badge.to_string()]) < 0.5;
    let found = [
        ("no record", needed(0.0, partisan, 0)),
        ("all wrong", needed(0.5, |_, _, _| false, 0)),
        ("at random", needed(0.5, coin, 0)),
        ("as partisans", needed(0.5, partisan, 0)),
        ("as partisans, against 20", needed(0.5, partisan, 20)),
    ];
    println!("{found:?}");
    let [none, all_wrong, random, sleepers, opposed] = found.map(|(_, count)| count.unwrap_or(usize::MAX));
    assert!(none > MOST && all_wrong > 30 && random > 20 && sleepers > 6 && opposed >= 20, "{found:?}");
}

#[test]
fn honest_readers_are_placed_by_their_votes_and_can_still_dispute() {
    let leanings = Leanings::fit(&record("honest", 100, 0.5, partisan));
    let side = |number: usize| leanings.of(&format!("honest{number}")) > 0.0;
    assert!((0..100).filter(|number| (side(*number) == side(0)) == (number % 2 == 0)).count() >= 97);
    let wrong: Vec<_> = voices("honest", 24, Remark::Wrong).collect();
    assert!(Tally::bridged(&wrong[..12], &leanings, 0, NOW).is_disputed());
    let one_camp = wrong.iter().step_by(2).zip([0, 1].into_iter().cycle());
    let lying: Vec<_> = one_camp.map(|(voice, camp)| Voice { camp: Some(camp), ..voice.clone() }).collect();
    assert!(
        Tally::of(&lying, 0, NOW).is_disputed() && !Tally::bridged(&lying, &leanings, 0, NOW).is_disputed()
    );
}
