#![allow(clippy::unwrap_used)]

use acrd::{Form, Game, Judgments};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn unit() -> impl Strategy<Value = f64> {
    prop_oneof![1 => Just(0.0), 1 => Just(1.0), 10 => 0.0..=1.0]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn no_player_gains_by_leaving_the_equilibrium(
        a in unit(), b in 0.01..=1.0, ties in [0.01..=1.0, 0.01..=1.0], beliefs in [unit(), unit()], other in unit(),
    ) {
        let game = Game { a, b, ties };
        let settled = game.equilibrium(beliefs, Form::Derived).unwrap();
        for player in 0..2 {
            for deviation in [other, settled[player] + 1e-3, settled[player] - 1e-3] {
                let mut moved = settled;
                moved[player] = deviation;
                let payoff = |judgments| game.payoff(player, judgments, beliefs[player]);
                prop_assert!(payoff(moved) <= payoff(settled) + 1e-12);
            }
        }
    }

    #[test]
    fn the_index_stays_in_range(
        a in unit(), b in unit(), ties in [unit(), unit()], beliefs in [unit(), unit()],
        d in unit(), beta in unit(), stability in unit(),
    ) {
        let game = Game { a, b, ties };
        for form in [Form::Derived, Form::AsPrinted] {
            let after = game.equilibrium(beliefs, form).unwrap();
            let judgments = Judgments { before: game.priors(), after, d, beta, stability };
            let (printed, checked) = (judgments.index().unwrap().cri, judgments.index_given(beliefs).unwrap().cri);
            prop_assert!(0.0 <= checked && checked <= printed && printed <= 1.0);
        }
    }
}
