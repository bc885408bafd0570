//! What to search for. Encyclopedias want every term of a query, so each query is short.

use crate::evidence;
use crate::services::Query;
use crate::text::words;

const NAMES_SEARCHED: usize = 2;
const MAX_TERMS: usize = 12;
const MAX_TERM_CHARS: usize = 30;

fn bare(token: &str) -> &str {
    token.trim_matches(|c: char| !c.is_alphanumeric()).trim_end_matches("'s").trim_end_matches("’s")
}

fn is_common(token: &str) -> bool {
    words::words(token).iter().all(|word| words::is_common(word))
}

/// Runs of capitalised words, the surest names first. A sentence's first word is the least sure.
pub fn names(text: &str) -> Vec<String> {
    let mut runs = vec![(0, Vec::new())];
    for (at, token) in text.split_whitespace().enumerate() {
        let word = bare(token);
        let is_name = word.starts_with(char::is_uppercase) && !is_common(word);
        let links = matches!(word, "of" | "the" | "de");
        if let Some((_, run)) = runs.last_mut().filter(|_| is_name) {
            run.push(word);
        }
        if !(is_name || links) || (word.len() > 2 && !token.ends_with(word)) {
            runs.push((at + 1, Vec::new()));
        }
    }
    runs.retain(|(_, run)| (1..=MAX_TERMS).contains(&run.len()));
    runs.sort_by_key(|(start, run)| (run.len() < 2, *start == 0 && run.len() < 2));
    runs.into_iter().map(|(_, run)| run.join(" ")).collect()
}

fn query(terms: &str, language: &str) -> Query {
    let terms: Vec<String> =
        terms.split_whitespace().map(|term| term.chars().take(MAX_TERM_CHARS).collect()).collect();
    Query { terms: terms.join(" "), language: language.into(), against: false }
}

/// The key terms, each name by itself, and the denial. A claim with few names is searched by any of its terms.
pub fn for_claim(claim: &str, language: &str) -> Vec<Query> {
    let claim = &words::spaced(&words::normal(claim));
    let (mut queries, denial): (Vec<_>, Vec<_>) =
        evidence::queries(claim, language).into_iter().partition(|query| !query.against);
    let names = names(claim);
    queries.extend(names.iter().take(NAMES_SEARCHED).map(|name| query(name, language)));
    let terms: Vec<_> =
        claim.split_whitespace().map(bare).filter(|term| !is_common(term) && !term.contains('/')).collect();
    let has_few_names = names.len() < NAMES_SEARCHED || names.iter().all(|name| !name.contains(' '));
    if has_few_names && terms.len() > 2 {
        queries.push(query(&terms[..terms.len().min(MAX_TERMS)].join(" OR "), language));
    }
    let mut seen = std::collections::HashSet::new();
    queries.into_iter().chain(denial).filter(|query| seen.insert(query.terms.to_lowercase())).collect()
}

/// Where a claim joins two things and the `best` sentence is about only one, the name that may link them.
pub fn hop(claim: &str, best: &str, language: &str) -> Option<Query> {
    let (named, is_in) = (names(claim), |name: &str, text: &str| words::overlap(name, text) > 0.0);
    let missing = named.iter().find(|name| !is_in(name, best))?;
    named.iter().find(|name| is_in(name, best))?;
    let link = names(best).into_iter().find(|name| !is_in(name, claim))?;
    Some(query(&format!("{link} {missing}"), language))
}

/// What the cruxes say would settle the claim, if they name anything that the claim does not.
pub fn for_crux(claim: &str, cruxes: &str, language: &str) -> Option<Query> {
    const DEBATE_WORDS: &str = "claim source sources evidence whether point disputed case turns crux advocate \
        destructor true false misleading settle record fact";
    let mut new = words::keywords(cruxes);
    new.retain(|word| {
        word.chars().count() > 3 && words::overlap(word, &format!("{claim} {DEBATE_WORDS}")) == 0.0
    });
    new.truncate(3);
    let subject = names(claim).into_iter().next().or_else(|| words::keywords(claim).into_iter().next())?;
    (!new.is_empty()).then(|| query(&format!("{subject} {}", new.join(" ")), language))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(claim: &str) -> Vec<String> {
        for_claim(claim, "en").into_iter().map(|query| query.terms).collect()
    }

    #[test]
    fn each_name_is_searched_by_itself() {
        assert_eq!(
            terms("Filming in India was stopped by the Bank of England's governor.")[1..3],
            ["Bank England", "India"]
        );
        assert!(terms("sea ice is growing").contains(&"sea OR ice OR growing".to_owned()));
        assert!(terms("It is so.").is_empty());
        assert_eq!(terms("北京是中国的首都。")[0], "北京 中国 首都");
    }

    #[test]
    fn a_hop_follows_the_name_between_two_things() {
        let claim = "The author of Dracula was born in Dublin.";
        let next = hop(claim, "Dracula is a novel by Bram Stoker.", "en");
        assert_eq!(next.unwrap().terms, "Bram Stoker Dublin");
        assert_eq!(hop(claim, "Dracula is by Bram Stoker of Dublin.", "en"), None);
    }

    #[test]
    fn a_crux_is_searched_only_for_what_it_adds() {
        let search = |crux| for_crux("Ohio banned hats.", crux, "en").map(|query| query.terms);
        assert_eq!(search("Whether the governor signed it.").as_deref(), Some("Ohio governor signed"));
        assert_eq!(search("Whether Ohio banned hats is the disputed point."), None);
    }
}
