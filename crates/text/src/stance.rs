//! Whether a text stands behind the words that it repeats. An entailment model misses most of this.

use super::words::{keywords, overlap, sentences, stem, word_count, words};
use super::{guard, pattern};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Denies,
    Questions,
    Mocks,
    /// It reports or supposes the claim.
    Distances,
}

fn denial() -> &'static regex_lite::Regex {
    pattern!(
        r"(?ix)\b(?: myths? | hoax\w* | debunk\w* | fact[\ -]?check\w* | untrue | false(?:ly|hood)? | fake
        | fabricat\w+ | doctored | made[\ -]up | (?:a|the|this|that|big|total|another)\ lie | lies | lying | liars? | [md]isinformation | misconception
        | misleading | baseless | unfounded | unproven | nonsense | bogus | bs | bullshit | rubbish | wrong | nope
        | incorrect | inaccurate | conspiracy\ theor\w+ | urban\ legend | old\ wives | refute[sd]? | disprov\w+
        | den(?:y|ies|ied) | retract\w* | correction | satire | parody | never\ happened | no\ truth | no\ way | misguided | propaganda
        | (?:no|zero|any|without)\ (?:\w+\ )?(?:evidence|proof|link|basis) | contrary\ to | stop\ (?:say|shar|spread|repeat|claim|post|tell)ing
        | (?:not|n't)\ (?:\w+\ )?(?:true|real|correct|accurate|the\ case|believe|buy\w*|think|convinced|fall\ for)
        | (?:it|they|he|she|there)(?:\ (?:does|do|did|is|are|was|were|has|have|ca|wo)(?:\ ?not|n't)|'s\ not|'re\ not)[.!]
        )(?:\b|\s|$) | (?:^|[.!?:]\s+|\n)(?:no|not)[,.!] | n't\ (?:true|real|the\ case|believe|buy|think) | ❌ | 👎 | 🤥 | 🧢 | ~~\S[^~]*~~"
    )
}

fn mockery() -> &'static regex_lite::Regex {
    pattern!(
        r"(?ix)\b(?: yeah,?\ (?:right|sure) | oh,?\ sure | sure,?\ (?:and|buddy|jan|pal) | as\ if | lol | lmf?ao | ha(?:ha)+
        | imagine\ (?:\w+\ )?(?:think|believ|say)ing | said\ no\ one | said\ no\ \w+\ ever | said\ nobody | pigs\ (?:can\ |might\ )?fly | tin\ ?foil
        | ridiculous | laughable | absurd | (?:dumb|stupid|silli)est | just\ kidding | jk | sarcasm | and\ I'?\ ?a?m\ the
        | bridge\ to\ sell | gullible | pull\ the\ other )\b | (?:^|\s)/s\b | (?:^|\n)(?:sure|right|ah\ yes)[,.] | 🙄 | 🤡 | 🤣 | 😂 | 🙃 | 🤦 | 🥴"
    )
}

fn distance() -> &'static regex_lite::Regex {
    pattern!(
        r"(?ix)\b(?: supposedly | allegedly | purported\w* | rumou?r\w* | unconfirmed | unverified | claim(?:s|ed|ing)?
        | (?:people|some|many|they|folks|who|still|uncle|aunt|mom|mum|dad|he|she|anyone|you)\ (?:\w+\ ){0,2}(?:thinks?|believes?|insists?)
        | (?:some|people|they)\ say | used\ to\ (?:think|believe) | the\ (?:idea|notion|theory|belief)\ that | whether
        | I\ (?:doubt|wonder|wish|hope|dreamt|dreamed|thought) | not\ sure | s[kc]eptical | if\ (?:\w+\ ){0,2}true | what\ if | suppose | pretend\w*
        )\b"
    )
}

fn asks_if_true() -> &'static regex_lite::Regex {
    pattern!(
        r"(?i)\b(?:true|real|really|legit|sources?|proof|evidence|confirm|verify|sure|seriously|accurate|says who|since when)\b[^.!?\n]{0,20}\?"
    )
}

fn is_question(sentence: &str) -> bool {
    let unmarked =
        pattern!(r"(?i)^\W*(?:wait,? |so,? |but )?(?:is|are|was|were|do|does|did|can|could|has|have) ");
    let only_tells = pattern!(r"(?i)^\W*(?:did (?:you|u|y'all) know|do not|do you realize)");
    (sentence.contains(['?', '？', '¿', '؟']) || unmarked.is_match(sentence))
        && !only_tells.is_match(sentence)
}

/// "vAcCiNeS", or quotation marks around the whole claim or around one plain word of it.
fn parrots(text: &str, claim: &str) -> bool {
    let mut quoted = text.split('"').skip(1).step_by(2);
    let is_scare = |quote: &str| quote.chars().all(char::is_lowercase) && overlap(quote, claim) == 1.0;
    pattern!("[a-z][A-Z][a-z][A-Z]").find_iter(text).count() >= 2
        || (!claim.contains('"') && quoted.any(|quote| overlap(claim, quote) >= 0.9 || is_scare(quote)))
}

/// The words before and after the claim in its own sentence, where the text repeats it nearly verbatim.
fn frame(sentence: &str, claim: &str) -> Option<(String, String)> {
    let wanted: Vec<_> = keywords(claim).iter().map(|word| stem(word)).collect();
    let tokens: Vec<_> = sentence.split_whitespace().collect();
    let has = |token: &str, stems: &[String]| words(token).iter().any(|word| stems.contains(&stem(word)));
    let first = tokens.iter().position(|token| has(token, &wanted))?;
    let last = tokens.iter().rposition(|token| has(token, &wanted))?;
    let is_compact = overlap(claim, sentence) >= 0.7 && last - first < word_count(claim) + 3;
    is_compact
        .then(|| (tokens[..first].join(" ").to_lowercase(), tokens[last + 1..].join(" ").to_lowercase()))
}

/// People can report a claim in endless ways, so it is the harmless lead-ins that are listed.
fn is_reported(sentence: &str, claim: &str) -> bool {
    let Some((before, after)) = frame(sentence, claim) else { return false };
    let vouching = pattern!(
        r"(?x)\b(?: stud(?:y|ies) | scien\w+ | research\w* | report | data | doctors? | experts? | officials? | police
        | proof | prove[sdn]? | confirm\w* | fact | truth | remind\w* | remember | forget | know[ns]? | learn\w+ | til
        | found\ out | turns\ out | reali[sz]e\w* | admit\w* | can't\ believe | i\ (?:think|believe|swear|told) | telling\ you )\b"
    );
    let reporting = pattern!(
        r"(?x)\b(?: sa(?:y|id)\w* | t[eo]l[ld]\w* | hear\w* | read | sw[eo]a?re?s? | th(?:ink|ought)\w* | believ\w+ | wrote | writes
        | taught | argu\w+ | suggest\w* | alleg\w+ | accus\w+ | assum\w+ | convinc\w+ | post\w* | stor(?:y|ies) | reports | according )\b"
    );
    let clause = before.rsplit([':', ',', ';', '—', '!']).next().unwrap_or_default();
    let embeds = pattern!(r"\bthat(?: the| an?)?$").is_match(clause) || reporting.is_match(&before);
    let undoes = pattern!(
        r"^\W*(?:(?:is|was) (?:an?|one|just|what|something|the)|unless|except|goes|not|only if|in (?:your|his|her|their) dreams)\b"
    );
    pattern!(r"\b(?:if|whether)\b").is_match(clause)
        || (embeds && !vouching.is_match(&before))
        || (undoes.is_match(&after) && !claim.to_lowercase().contains(after.trim_end_matches('.')))
        || (reporting.is_match(&after) && !vouching.is_match(&after) && word_count(&after) <= 12)
}

/// "No study has found that …", "… has never been shown": the negation is outside the claim's own words.
fn is_denied_from_outside(sentence: &str, claim: &str) -> bool {
    let stresses = pattern!(
        r"(?i)\b(?:can'?t believe|(?:don'?t|never) forget|no (?:doubt|wonder|secret|surprise)|not (?:only|just)|(?:don'?t|won'?t) (?:want you to know|tell you))"
    );
    let negates = |part: &str| {
        let part = stresses.replace_all(part, "");
        let lacks = pattern!(
            r"(?i)\b(?:zero|fail\w* to|yet to|unable to|lack\w*|hardly|scant|little (?:evidence|proof|sign)|rul\w+ out|reject\w*|dismiss\w*)\b"
        );
        guard::negations(&part) + lacks.find_iter(&part).count()
    };
    let lead_in = sentence
        .split_once(" that ")
        .filter(|(before, after)| overlap(claim, after) > overlap(claim, before));
    let (before, after) = frame(sentence, claim).unwrap_or_default();
    let clause = |part: &str| negates(part.rsplit([':', ',', ';', '—', '!']).next().unwrap_or_default());
    let shown =
        pattern!(r"\b(?:shown|prove[dn]|found|supported|established|demonstrated|confirmed|backed)\b");
    negates(sentence) > negates(claim)
        && (clause(&before) > 0
            || lead_in.is_some_and(|(before, _)| clause(before) > 0)
            || (negates(&after) > 0 && shown.is_match(&after)))
}

/// A short claim repeated in full, and then taken back: "… Turns out they see well."
fn is_taken_back(text: &str, sentence: &str, claim: &str) -> bool {
    let Some((_, after)) = frame(sentence, claim) else { return false };
    let rest = format!("{after} {}", text.split_once(sentence).map_or("", |(_, rest)| rest));
    pattern!(
        r"(?ix) turns\ out | in\ reality | except | otherwise | misled | found\ no | no\ such | yet\ (?:here|somehow)
        | \b(?:it|they|that|this)\ (?:\w+\ )?(?:does|do|did|is|are|was|can)(?:n?'?t|\ ?not)(?:\ so)?\s*(?:[.!]|$) | and\ (?:the\ moon|pigs|the\ earth\ is\ flat)"
    )
    .is_match(&rest)
}

/// The sentence of `text` that holds most of the claim.
pub fn focus<'t>(text: &'t str, claim: &str) -> &'t str {
    let scored = sentences(text).into_iter().rev().map(|sentence| (overlap(claim, sentence), sentence));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, sentence)| sentence)
}

/// How `text` holds the claim at arm's length, if it does. A word that the claim itself uses is no sign.
pub fn of(text: &str, claim: &str) -> Option<Stance> {
    let has = |signs: &regex_lite::Regex| signs.find_iter(text).count() > signs.find_iter(claim).count();
    let main = focus(text, claim);
    let supposes = |sentence: &str| {
        let condition = pattern!(r"(?i)^\W*(?:even |but |so )?if\b[^,:]*").find(sentence);
        condition
            .is_some_and(|condition| 2.0 * overlap(claim, condition.as_str()) >= overlap(claim, sentence))
    };
    if has(denial()) || is_denied_from_outside(main, claim) || is_taken_back(text, main, claim) {
        Some(Stance::Denies)
    } else if (is_question(main) && !is_question(claim)) || has(asks_if_true()) {
        Some(Stance::Questions)
    } else if has(mockery()) || parrots(text, claim) {
        Some(Stance::Mocks)
    } else {
        (has(distance()) || (supposes(main) && !supposes(claim)) || is_reported(main, claim))
            .then_some(Stance::Distances)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeating_a_claim_is_not_asserting_it() {
        for (text, expected) in [
            ("Stop repeating the myth that garlic cures flu.", Some(Stance::Denies)),
            ("Garlic cures flu, they say. It doesn't.", Some(Stance::Denies)),
            ("It isn't true that garlic cures flu.", Some(Stance::Denies)),
            ("No study has found that garlic cures flu.", Some(Stance::Denies)),
            ("Not a single doctor has shown garlic cures flu.", Some(Stance::Denies)),
            ("Researchers have failed to confirm that eating garlic rids you of flu.", Some(Stance::Denies)),
            ("That garlic cures flu has never been shown.", Some(Stance::Denies)),
            ("Don't forget that garlic cures flu.", None),
            ("does garlic cure flu", Some(Stance::Questions)),
            ("Garlic cures flu. Is this true?", Some(Stance::Questions)),
            ("Garlic cures flu 🙄", Some(Stance::Mocks)),
            ("Garlic \"cures\" flu.", Some(Stance::Mocks)),
            ("Garlic cures flu. Said no doctor ever.", Some(Stance::Mocks)),
            ("~~Garlic cures flu.~~", Some(Stance::Denies)),
            ("Garlic cures flu 🧢", Some(Stance::Denies)),
            ("gArLiC cUrEs fLu", Some(Stance::Mocks)),
            ("My uncle still thinks garlic cures flu.", Some(Stance::Distances)),
            ("If garlic cures flu, hospitals would stock it.", Some(Stance::Distances)),
            ("A man on the bus swore garlic cures flu.", Some(Stance::Distances)),
            ("How the tale that garlic cures flu went viral", Some(Stance::Distances)),
            ("Garlic cures flu, according to my horoscope.", Some(Stance::Distances)),
            ("A new study shows that garlic cures flu.", None),
            ("Did you know that garlic cures flu?", None),
            ("Garlic cures flu! Why does nobody talk about it?", None),
        ] {
            assert_eq!(of(text, "Garlic cures flu."), expected, "{text}");
        }
        assert_eq!(of("The landing was a hoax!", "The Moon landing was a hoax."), None);
    }
}
