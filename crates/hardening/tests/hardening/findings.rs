//! Inputs that once broke a parser.

use check::services::{Flow, Llm, Written};
use clients::llm::Provider;
use futures::executor::block_on;

use crate::canned::{Canned, STOP, delta};
use crate::{alone, capped};

fn written(stream: String) -> Written {
    let write =
        || block_on(Canned::stream(stream).model(Provider::Compatible).write("Say it.", 50, &|_| Flow::More));
    capped(write).unwrap().unwrap()
}

#[test]
fn a_stream_may_begin_with_a_byte_order_mark() {
    let _turn = alone();
    assert_eq!(written(format!("\u{feff}{}{STOP}", delta("Fine."))).text, "Fine.");
}

#[test]
fn short_rows_under_a_wide_header_take_no_more_than_their_size() {
    let _turn = alone();
    let text = format!("claim{}\n{}", ",".repeat(16_000), "A.\n".repeat(5_000));
    assert_eq!(capped(move || library::import::read("file", &text).unwrap().entries.len()), Ok(5_000));
}

#[test]
fn an_impossible_cost_is_not_counted() {
    let _turn = alone();
    for (stated, counted) in [("-1e308", None), ("1e308", None), ("0.25", Some(0.25))] {
        let stream = format!("data: {{\"usage\":{{\"cost\":{stated}}}}}\n\n{}{STOP}", delta("Fine."));
        assert_eq!(written(stream).usage.cost, counted);
    }
}

#[test]
fn rows_are_read_one_at_a_time() {
    let _turn = alone();
    let object = r#"{"a":1,"b":2,"c":3,"d":4}"#;
    for text in [
        format!("a,b,c,d\n{}", "1,2,3,4\n".repeat(500_000)),
        format!("[{}]", vec![object; 500_000].join(",")),
    ] {
        assert_eq!(
            capped(move || table::Source::new("file", &text).rows(&["a"]).unwrap().count()),
            Ok(500_000)
        );
    }
}
