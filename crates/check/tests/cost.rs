//! What a check costs, and that saving calls changes no rating.
#![allow(clippy::unwrap_used)]

use check::testing::Scripted;
use check::{Depth, Request, Status};

#[test]
fn a_quick_check_makes_at_most_8_written_calls_and_10_ratings_of_the_camps() {
    let model = Scripted {
        prose: Box::new(|prompt| prompt.contains("Rewrite each").then(|| Ok("Rents doubled.".into()))),
        ..Scripted::default()
    };
    let report = model.check(Request { extract: true, ..Request::new("He said rents doubled.") });
    assert_eq!((report.status, model.asked("Rewrite each")), (Status::Done, 1));
    let prompts = model.prompts.borrow();
    let is_rating =
        |prompt: &&String| prompt.contains("Answer yes or no") || prompt.contains("Answer in one word");
    let ratings = prompts.iter().filter(is_rating).count();
    assert!(ratings <= 18 && prompts.len() - ratings <= 8, "{ratings} of {}", prompts.len());
    assert!((1..=10).contains(&model.asked("Do you believe it?")));
}

#[test]
fn delegates_give_the_whole_mix_where_personas_move_alike() {
    let ratings = |depth| {
        let log_odds = |prompt: &str| {
            let effects =
                [("progressive", 2.0), ("loyal Republican", -1.5), ("said by", -0.7), ("Fact-checkers", 1.0)];
            effects.iter().filter(|(key, _)| prompt.contains(key)).map(|(_, effect)| effect).sum()
        };
        let rate = move |prompt: &str| {
            prompt.contains("\nYou are a").then(|| Ok(check::profile::sigmoid(log_odds(prompt))))
        };
        let mut request = Request::new("Congress cut taxes.");
        request.options.depth = depth;
        let model = Scripted { first_label: Box::new(rate), ..Scripted::default() };
        (model.check_whole(request).ratings, model.asked("\nYou are a"))
    };
    let ((quick, few), (thorough, many)) = (ratings(Depth::Quick), ratings(Depth::Thorough));
    assert_eq!((few, many, quick.len()), (28, 48, thorough.len()));
    for (quick, thorough) in quick.iter().zip(thorough) {
        assert!(
            (0..2).all(|camp| (quick.log_odds[camp] - thorough.log_odds[camp]).abs() < 1e-9),
            "{quick:?}"
        );
    }
}
