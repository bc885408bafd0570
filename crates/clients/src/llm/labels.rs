//! Reads probabilities for a question's labels: from a token's rivals, or from stated JSON.

use serde_json::{Map, Value, json};

use super::chat::Token;

/// With less probability than this on the labels, the model was about to say something else.
const MIN_MASS: f64 = 0.02;
/// With less than this, it answered half-heartedly, and what it kept back counts as "cannot tell".
const FULL_ANSWER: f64 = 0.35;

fn normalise(weights: Vec<f64>, floor: f64) -> Vec<f64> {
    let total: f64 = weights.iter().map(|weight| weight.max(floor)).sum();
    weights.into_iter().map(|weight| weight.max(floor) / total).collect()
}

/// Only the first word counts: "Not true" must never be read from its second.
pub fn from_tokens(tokens: &[Token], labels: &[&str]) -> Option<Vec<f64>> {
    let first = tokens.iter().find(|token| token.text.chars().any(char::is_alphanumeric))?;
    let rivals = || first.rivals.iter().map(|(text, logprob)| (text, logprob.min(0.0).exp()));
    let mass = |label: &&str| {
        let begins_label = |text: &String| {
            let word = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
            word.len() >= 2 && (label.starts_with(&word) || word.strip_suffix('s') == Some(label))
        };
        rivals().filter(|(text, _)| begins_label(text)).map(|(_, p)| p).sum::<f64>()
    };
    let masses: Vec<f64> = labels.iter().map(mass).collect();
    // A label that is not listed can be no likelier than the last that is, nor than all that is left.
    let unlisted =
        rivals().map(|(_, p)| p).fold(1.0 - rivals().map(|(_, p)| p).sum::<f64>(), f64::min).max(1e-9);
    let total: f64 = masses.iter().sum();
    let kept_back = if total < FULL_ANSWER { (1.0 - total) / labels.len() as f64 } else { 0.0 };
    let weight = |mass: &f64| kept_back + if *mass > 0.0 { *mass } else { unlisted };
    (total >= MIN_MASS).then(|| normalise(masses.iter().map(weight).collect(), 1e-9))
}

pub fn stating_prompt(prompt: &str, labels: &[&str]) -> String {
    format!(
        "{prompt}\n\nReply with this JSON alone: {{\"answer\": \"{}\", \"percent_sure\": a number from 50 to 99}}",
        labels.join("\" or \"")
    )
}

/// Both fields are closed lists, so a server that enforces the schema cannot give junk.
pub fn schema(labels: &[&str]) -> Value {
    let properties = json!({
        "answer": { "type": "string", "enum": labels },
        "percent_sure": { "type": "integer", "enum": [50, 60, 70, 80, 90, 95, 99] },
    });
    json!({ "type": "object", "properties": properties, "required": ["answer", "percent_sure"], "additionalProperties": false })
}

fn key(at: usize) -> String {
    format!("q{}", at + 1)
}

/// One prompt for many questions, with the lines that they all begin with said once.
pub fn stating_all(questions: &[(String, &[&str])]) -> (String, Value) {
    let first = questions.first().map_or("", |(prompt, _)| prompt);
    let ends = first.match_indices('\n').map(|(at, _)| at + 1);
    let is_shared = |end: &usize| questions.iter().all(|(prompt, _)| prompt.starts_with(&first[..*end]));
    let shared = ends.take_while(is_shared).last().unwrap_or(0);
    let mut prompt = format!(
        "{}\nAnswer each of these {} questions as if it were the only one: nothing in one applies to another.\n",
        &first[..shared],
        questions.len()
    );
    let mut properties = Map::new();
    for (at, (question, labels)) in questions.iter().enumerate() {
        prompt += &format!("\n{} (\"{}\"):\n{}\n", key(at), labels.join("\" or \""), &question[shared..]);
        properties.insert(key(at), schema(labels));
    }
    prompt += "\nReply with this JSON alone: {\"q1\": {\"answer\": its answer, \"percent_sure\": a number from 50 to 99}, \"q2\": …}";
    let required: Vec<_> = properties.keys().cloned().collect();
    (
        prompt,
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false }),
    )
}

fn object(text: &str) -> Option<Value> {
    serde_json::from_str(&text.get(text.find('{')?..=text.rfind('}')?)?.to_lowercase()).ok()
}

pub fn from_json(text: &str, labels: &[&str]) -> Option<Vec<f64>> {
    from_object(&object(text)?, labels)
}

pub fn all_from_json(text: &str, questions: &[(String, &[&str])]) -> Vec<Option<Vec<f64>>> {
    let all = object(text).unwrap_or_default();
    questions.iter().enumerate().map(|(at, (_, labels))| from_object(&all[key(at)], labels)).collect()
}

fn from_object(object: &Value, labels: &[&str]) -> Option<Vec<f64>> {
    let answer = object["answer"].to_string();
    let chosen = labels.iter().position(|label| answer.trim_matches('"') == *label)?;
    let stated = object["percent_sure"].as_f64()?;
    let sure = Some(if stated < 1.0 { stated } else { stated / 100.0 })
        .filter(|sure| (0.5..=1.0).contains(sure))?
        .min(0.99);
    let rest = (1.0 - sure) / (labels.len().max(2) - 1) as f64;
    Some((0..labels.len()).map(|at| if at == chosen { sure } else { rest }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(rivals: &[(&str, f64)]) -> Token {
        Token {
            text: rivals[0].0.into(),
            rivals: rivals.iter().map(|(text, p)| (text.to_string(), p.ln())).collect(),
        }
    }

    #[test]
    fn spellings_of_a_label_add_up() {
        let tokens =
            [token(&[("**", 1.0)]), token(&[("True", 0.5), (" true", 0.1), ("Fal", 0.2), ("T", 0.1)])];
        assert!((from_tokens(&tokens, &["true", "false"]).unwrap()[0] - 0.75).abs() < 1e-9);
    }

    #[test]
    fn another_first_word_is_no_answer() {
        let tokens = [token(&[("Not", 0.95), ("True", 0.01)]), token(&[(" true", 1.0)])];
        assert_eq!(from_tokens(&tokens, &["true", "false"]), None);
    }

    #[test]
    fn a_half_hearted_answer_is_not_a_sure_one() {
        let odds =
            from_tokens(&[token(&[("Sorry", 0.7), ("Yes", 0.299), ("No", 0.001)])], &["yes", "no"]).unwrap();
        assert!((odds[0] - 0.649).abs() < 1e-6);
    }

    #[test]
    fn a_lone_rival_is_not_a_coin_toss() {
        let odds = from_tokens(&[token(&[("No", 0.99)])], &["yes", "no"]).unwrap();
        assert!((odds[1] - 0.99).abs() < 1e-9);
    }

    #[test]
    fn stated_probabilities_must_be_whole_and_sane() {
        let read = |text: &str| from_json(text, &["true", "false"]);
        assert_eq!(
            read("```json\n{\"Answer\": \"False\", \"percent_sure\": 75}\n```"),
            Some(vec![0.25, 0.75])
        );
        assert_eq!(read(r#"{"answer": true, "percent_sure": 0.75}"#), Some(vec![0.75, 0.25]));
        for (answer, sure) in
            [("maybe", "90"), ("true", "1"), ("true", "900"), ("true", "null"), ("true", "9.")]
        {
            assert_eq!(
                read(&format!(r#"{{"answer": "{answer}", "percent_sure": {sure}}}"#)),
                None,
                "{answer} {sure}"
            );
        }
        assert_eq!((read("true"), read("} {")), (None, None));
    }
}
