//! The numbers and dates in a text, however they are written.

use super::words::normal;
use super::{listed, pattern};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Amount,
    Percent,
    Year,
    Month,
    Day,
    Weekday,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Figure {
    pub kind: Kind,
    pub value: f64,
}

/// A set of units: one bit for each row of [`UNITS`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Unit(u128);

impl Unit {
    /// "Degrees" fits "degrees Celsius", and no unit fits any.
    pub fn fits(self, other: Self) -> bool {
        [self.0, other.0].contains(&(self.0 & other.0))
    }

    fn named(word: &str) -> Self {
        let singular = word.strip_suffix('s').filter(|rest| rest.len() > 1).unwrap_or(word);
        let rows =
            UNITS.split(", ").enumerate().filter(|(_, row)| listed(row, word) || listed(row, singular));
        Self(rows.map(|(bit, _)| 1 << bit).sum())
    }
}

/// The spellings of each currency, measure and period.
const UNITS: &str = "$ dollar usd buck, £ pound gbp lb, € euro eur, ¥ yen jpy, yuan renminbi rmb cny, ₹ rupee inr, \
    ₽ rouble ruble, ₩ won, ₦ naira, peso, franc, rand, lira, krona krone kronor kroner, dinar, dirham, riyal, \
    shekel, baht, reais, zloty, ₿ bitcoin btc, cent, pence penny, canadian cad, australian aud, \
    km kilometre kilometer kph, mile mi mph, m metre meter, cm centimetre centimeter, mm millimetre millimeter, \
    ft foot feet, inch inches, yard, acre, hectare, square sq, cubic, knot, kg kilo kilogram, g gram, \
    mg milligram, mcg microgram, ton tonne, oz ounce, l litre liter, ml millilitre milliliter, gallon, pint, \
    barrel, ° degree, c celsius centigrade, f fahrenheit, kelvin, watt, kw kilowatt kwh, mw megawatt mwh, \
    gw gigawatt gwh, volt, kb kilobyte, mb megabyte, gb gigabyte, tb terabyte, ppm, ppb, point, calorie, \
    second sec, minute min, hour hr hourly mph kph kwh mwh gwh, day daily, week weekly, month monthly, \
    year yr yearly annually annum, decade, century centuries";

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "second third fourth fifth sixth seventh eighth ninth tenth";
const MONTHS: &str = "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

fn place(list: &str, word: &str) -> Option<f64> {
    list.split(' ').position(|name| name == word).map(|at| at as f64)
}

fn spelled(word: &str) -> Option<f64> {
    match word {
        "twice" | "double" | "doubled" | "doubles" => Some(2.0),
        "triple" | "tripled" | "triples" => Some(3.0),
        "quadrupled" => Some(4.0),
        "dozen" => Some(12.0),
        _ => place(SMALL, word)
            .or_else(|| place(TENS, word).map(|at| 20.0 + 10.0 * at))
            .or_else(|| place(ORDINALS, word).map(|at| at + 2.0)),
    }
}

fn magnitude(word: &str) -> Option<f64> {
    Some(match word {
        "hundred" => 1e2,
        "thousand" | "k" => 1e3,
        "lakh" | "lakhs" => 1e5,
        "crore" | "crores" => 1e7,
        "million" | "m" | "mn" | "mil" => 1e6,
        "billion" | "b" | "bn" => 1e9,
        "trillion" | "tn" => 1e12,
        _ => return None,
    })
}

/// The number that `words` start with, and how many words it takes.
fn number(words: &[String]) -> Option<(f64, usize)> {
    let first = words.first()?;
    let (base, power) = first.split_once('^').unwrap_or((first, "1"));
    let digits = first
        .starts_with(|c: char| c.is_ascii_digit())
        .then(|| Some(base.replace(',', "").parse::<f64>().ok()?.powi(power.parse().ok()?)));
    let bare_magnitude = || magnitude(first).filter(|_| first.len() > 3);
    let mut value: f64 = digits.flatten().or_else(|| spelled(first)).or_else(bare_magnitude)?;
    let mut used = 1;
    if place(TENS, first).is_some()
        && let Some(units) = words.get(1).and_then(|word| place(SMALL, word)).filter(|units| *units < 10.0)
    {
        (value, used) = (value + units, 2);
    }
    while let Some(factor) = words.get(used).and_then(|word| magnitude(word)) {
        (value, used) = ((value * factor).round(), used + 1);
    }
    Some((value, used))
}

fn date(word: &str, written: &str) -> Option<Figure> {
    // "May" and "March" are verbs too.
    let is_verb = matches!(written, "may" | "march");
    let short = |name: &str| word.len() >= 3 && word.len() <= 4 && name.starts_with(word) && written != word;
    let month = MONTHS.split(' ').position(|name| name == word || short(name)).filter(|_| !is_verb);
    let month = month.map(|at| Figure { kind: Kind::Month, value: at as f64 });
    month.or_else(|| place(WEEKDAYS, word).map(|value| Figure { kind: Kind::Weekday, value }))
}

pub fn read(text: &str) -> Vec<Figure> {
    measured(text).into_iter().map(|(figure, _)| figure).collect()
}

/// The symbol before a number, and the units in `after` it.
fn unit(before: &str, after: &[String]) -> Unit {
    let is_link = |word: &&String| listed("per a an each every us metric", word);
    let named = after.iter().take(5).filter(|word| !is_link(word)).map(|word| Unit::named(word));
    let symbol = if before.starts_with(char::is_alphanumeric) { Unit(0) } else { Unit::named(before) };
    Unit(named.take_while(|unit| unit.0 != 0).fold(symbol.0, |all, unit| all | unit.0))
}

/// Each figure, with its sign, and its unit.
pub fn measured(text: &str) -> Vec<(Figure, Unit)> {
    let text = normal(text);
    // The 19 of "COVID-19" is part of a name.
    let text = pattern!(r"(?i)\bcovid[ -]?19").replace_all(&text, "covid");
    // A dash is a sign where it touches a number and follows neither a word nor another number.
    let text = pattern!(r#"(^|[^\d\s%]\s+|[(\[:="$£€])[-–]([$£€]?\d)"#).replace_all(&text, "$1 minus $2");
    let text = pattern!(r"((?:^|[^$£€\d.,])\d[\d.,]*) m\b").replace_all(&text, "$1 metres");
    let text = pattern!(r"\b(?:CA?|(A)U?)\$").replace_all(&text, |found: &regex_lite::Captures<'_>| {
        if found.get(1).is_some() { "aud$" } else { "cad$" }
    });
    let tokens = pattern!(r"\d+(?:,\d{3})*(?:\.\d+)?(?:\^-?\d{1,2})?|[A-Za-z]+|[%$£€¥₹₽₩₦₿°]");
    let written: Vec<_> = tokens.find_iter(&text).map(|m| m.as_str()).collect();
    let words: Vec<_> = written.iter().map(|word| word.to_lowercase()).collect();
    let (mut figures, mut at) = (Vec::new(), 0);
    while let Some(word) = words.get(at) {
        let Some((value, used)) = number(&words[at..]) else {
            let half =
                matches!(&**word, "half" | "halved").then_some(Figure { kind: Kind::Percent, value: 50.0 });
            figures.extend(half.or_else(|| date(word, written[at])).map(|figure| (figure, Unit::default())));
            at += 1;
            continue;
        };
        let is_month = |at: usize| {
            words.get(at).and_then(|word| date(word, written[at])).is_some_and(|d| d.kind == Kind::Month)
        };
        let beside_a_month = is_month(at + 1) || at.checked_sub(1).is_some_and(is_month);
        let before = |back: usize| at.checked_sub(back).map_or("", |at| &*words[at]);
        let before = [before(1), before(2)];
        at += used;
        // "Three-second" has no ordinal.
        at += usize::from(words.get(at).is_some_and(|next| next == "second"));
        let next = |ahead: usize| words.get(at + ahead).map_or("", String::as_str);
        let kind = match (next(0), next(1)) {
            ("%" | "percent" | "pct", _) | ("per", "cent") => Kind::Percent,
            _ if used == 1 && word.len() == 4 && (1500.0..2100.0).contains(&value) => Kind::Year,
            _ if used == 1 && value <= 31.0 && beside_a_month => Kind::Day,
            _ => Kind::Amount,
        };
        let is_symbol = !before[0].starts_with(char::is_alphanumeric);
        let is_negative = listed("minus negative", before[usize::from(is_symbol)])
            || words[at..].windows(2).take(3).any(|pair| pair == ["below", "zero"]);
        let mut unit = if kind == Kind::Amount { unit(before[0], &words[at..]) } else { Unit::default() };
        if is_symbol && listed("aud cad", before[1]) {
            unit.0 |= Unit::named(before[1]).0;
        }
        figures.push((Figure { kind, value: if is_negative { -value } else { value } }, unit));
    }
    figures
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_figure_has_many_spellings() {
        for spellings in [
            ["4%", "four percent", "4.0 per cent"],
            ["1,500,000", "1.5 million", "$1.5m"],
            ["twenty-five", "25", "the 25th"],
            ["half", "50%", "fifty percent"],
            ["in September", "Sept.", "COVID-19 in Sep"],
        ] {
            assert_eq!(read(spellings[0]).len(), 1);
            assert!(spellings.iter().all(|text| read(text) == read(spellings[0])), "{spellings:?}");
        }
        assert_ne!(read("2 million"), read("2 billion"));
        assert_ne!(read("2,020"), read("2020"));
        assert_eq!(read("They may march."), []);
    }

    #[test]
    fn a_number_has_its_sign_and_its_power() {
        let values = |text| read(text).iter().map(|figure| figure.value).collect::<Vec<_>>();
        for text in ["-30", "by −30%", "(–30)", "at minus thirty", "lost -$30", "lost $-30"] {
            assert_eq!(values(text), [-30.0], "{text}");
        }
        assert_eq!(values("5-10, 7 -8, F-16, a list - 3, 10⁶"), [5.0, 10.0, 7.0, 8.0, 16.0, 3.0, 1e6]);
    }

    #[test]
    fn units_fit_only_their_own_spellings() {
        let fit = |[one, other]: [&str; 2]| measured(one)[0].1.fits(measured(other)[0].1);
        for same in [
            ["$4m", "4 million US dollars"],
            ["12 km", "12 kilometres"],
            ["60 mph", "60 miles an hour"],
            ["5 cows", "5 kg"],
        ] {
            assert!(fit(same), "{same:?}");
        }
        for other in [
            ["$40 million", "£40 million"],
            ["12 km", "12 miles"],
            ["12 m", "12 feet"],
            ["5 million yen", "5 million dollars"],
            ["30°C", "30 degrees Fahrenheit"],
            ["$5 a day", "$5 per year"],
            ["A$5", "C$5"],
        ] {
            assert!(!fit(other), "{other:?}");
        }
    }
}
