#![allow(clippy::unwrap_used)]

use analysis::export::DataFile;
use analysis::supplement::Supplement;
use analysis::supplement::truth_serum::{Crowd, Response};
use analysis::{Options, Results, simulate};
use serde_json::Value;
use study::{Study, starters};

const RIVALS: &str = include_str!("../../study/tests/formats/rivals-1.toml");

fn results(study: &Study, ratings: &str, events: &str) -> Value {
    let mut results = Results::default();
    let options = Options { resamples: 100, ..Options::of(study) };
    results.supplement = Supplement::of(study, ratings, events, &options).unwrap();
    results.json()
}

fn assert_near(got: f64, wanted: f64) {
    assert!((got - wanted).abs() < 5e-5, "{got} is not {wanted}");
}

/// Each row has an answer, its prediction of "true", and the two scores, for x̄ = (0.75, 0.25) and ȳ = (0.5180, 0.4091).
#[test]
fn truth_serum_scores_match_the_worked_example() {
    let example = [
        (true, 0.8, 0.3701, -0.0074),
        (true, 0.6, 0.3701, -0.0499),
        (true, 0.5, 0.3701, -0.1308),
        (false, 0.3, -0.4924, -0.4298),
    ];
    let responses = example.map(|(endorses, prediction, ..)| Response { endorses, prediction });
    let crowd = Crowd::of(&responses).unwrap();
    let mut sheet = "participant,arm,claim,phase,rating,endorses,prediction\n".to_owned();
    for (at, (endorses, percent, information, prediction)) in example.into_iter().enumerate() {
        assert_near(crowd.score(responses[at]).information, information);
        assert_near(crowd.score(responses[at]).prediction, prediction);
        sheet += &format!("p{at},serum,warming,post,4,{endorses},{:.0}\n", percent * 100.0);
    }
    let found = results(&Study::parse(RIVALS).unwrap(), &sheet, "")["truth_serum"].take();
    let scores: Vec<_> = found["mean_scores"].as_object().unwrap().values().flat_map(Value::as_f64).collect();
    assert_near(scores[3], -0.9222);
    // With α = 1 the game is zero-sum, which the example's figures were not needed to know.
    assert_near(scores.iter().sum::<f64>(), 0.0);
    assert_eq!(found["claims"][0]["surprisingly_common"], true);

    let certain =
        [Response { endorses: true, prediction: 0.0 }, Response { endorses: true, prediction: 1.0 }];
    let score = Crowd::of(&certain).unwrap().score(certain[0]);
    assert!(
        score.information.is_finite() && score.prediction.is_finite() && Crowd::of(&certain[..1]).is_none()
    );
}

#[test]
fn simulated_participants_go_through_the_rival_arms_and_the_second_task() {
    let study = Study::parse(RIVALS).unwrap();
    let people: Vec<_> = simulate::participants(&study, 150, 0.3, 1).collect();
    let sheet = |file: DataFile| {
        people
            .iter()
            .fold(file.opening(&study, &[]), |all, one| all + &file.rows(&study, one, study.closes()))
    };
    let found = results(&study, &sheet(DataFile::Ratings), &sheet(DataFile::Events));
    let gain = &found["perceived_consensus"]["contrasts"][0];
    assert!(gain["arm"] == "consensus" && gain["interval"][0].as_f64() > Some(0.0), "{gain}");
    let recall = found["second_task"]["arms"]["control"]["estimate"].as_f64().unwrap();
    assert!((recall - 0.7).abs() < 0.15, "{recall}");
    let in_arm = people.iter().filter(|person| person.arm == "serum").count();
    assert_eq!(found["truth_serum"]["claims"][0]["n"], in_arm);
}

#[test]
fn an_assemblys_figures_match_a_worked_example() {
    let study = Study::parse(&starters::assembly(jiff::civil::date(2030, 1, 1), "0123456789abcdef")).unwrap();
    let mut sheet =
        "participant,arm,camp,claim,phase,rating\nleft_early,members,Left,solar,pre,1\n".to_owned();
    for (at, (camp, before, after)) in
        [("Left", 7, 7), ("Left", 7, 7), ("Right", 1, 7), ("Right", 1, 4)].iter().enumerate()
    {
        sheet +=
            &format!("p{at},members,{camp},solar,pre,{before}\np{at},members,{camp},solar,post,{after}\n");
    }
    let found = results(&study, &sheet, "")["assembly"].take();
    assert_eq!(found["members"], 4);
    for (measure, before, after) in
        [("consensus", 0.5, 0.75), ("camp_gap", 1.0, 0.25), ("spread", 0.5, 0.216_51)]
    {
        for (time, wanted) in [("before", before), ("after", after), ("change", after - before)] {
            assert_near(found[measure][time]["estimate"].as_f64().unwrap(), wanted);
        }
    }
}
