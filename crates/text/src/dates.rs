//! Dates as publishers and spreadsheets write them.

use jiff::civil::Date;

/// Reads the forms that cannot be mistaken. `03/04/2025` can, so it is not among them.
pub fn parse_date(text: &str) -> Option<Date> {
    let text = text.trim();
    let first_words = |count| text.split_whitespace().take(count).collect::<Vec<_>>().join(" ");
    let stamp = text.split(['T', ' ']).next().unwrap_or_default().to_owned();
    let [day_first, month_first] = ["%d/%m/%Y", "%m/%d/%Y"].map(|form| Date::strptime(form, &stamp).ok());
    let is_ambiguous = day_first.zip(month_first).is_some_and(|(one, other)| one != other);
    let slashed = day_first.or(month_first).filter(|_| !is_ambiguous);
    let forms = [
        ("%d-%b-%Y", stamp.clone()),
        ("%d-%b-%y", stamp.clone()),
        ("%Y-%m-%d", stamp.clone()),
        ("%Y/%m/%d", stamp.clone()),
        ("%d.%m.%Y", stamp.clone()),
        ("%Y%m%d", if stamp.len() == 8 { stamp } else { String::new() }),
        ("%B %d, %Y", first_words(3)),
        ("%b %d, %Y", first_words(3)),
        ("%d %B %Y", first_words(3)),
        ("%d %b %Y", first_words(3)),
        ("%a, %d %b %Y", first_words(4)),
    ];
    forms
        .iter()
        .filter_map(|(form, text)| Date::strptime(form, text).ok())
        .chain(slashed)
        .find(|date| date.year() >= 1000)
}

#[cfg(test)]
mod tests {
    use super::parse_date;

    #[test]
    fn slashes_are_read_only_where_one_order_fits() {
        let read = ["3/14/2020", "14/03/2020", "3/3/2020", "1/5/2020", "3/14/20"].map(parse_date);
        assert_eq!(read.map(|date| date.map(|date| date.day())), [Some(14), Some(14), Some(3), None, None]);
    }

    #[test]
    fn usual_forms_are_read() {
        for text in [
            "2020-11-09",
            "2020-11-09T18:42:22Z",
            "2020-11-09 00:00:00",
            "20201109T184200Z",
            "9.11.2020",
            "09-Nov-20",
            "November 9, 2020",
            "9 Nov 2020",
            "Mon, 09 Nov 2020 18:42:22 UTC +00:00",
        ] {
            assert_eq!(parse_date(text), Some(jiff::civil::date(2020, 11, 9)), "{text}");
        }
        for text in ["11/09/2020", "11/09/20", "2 days ago", ""] {
            assert_eq!(parse_date(text), None, "{text}");
        }
    }
}
