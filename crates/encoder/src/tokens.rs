//! Text to token ids, laid out as the tokenizer's file says.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokenizers::{
    DecoderWrapper, Encoding, Model, ModelWrapper, NormalizerWrapper, PostProcessorWrapper,
    PreTokenizerWrapper, Token, TokenizerImpl,
};

use crate::unigram::Unigram;
use crate::{Error, MAX_TOKENS, error};

/// Far more than [`MAX_TOKENS`] can hold, and little enough to tokenize at once.
const MAX_CHARS: usize = 8_000;

#[derive(Default)]
pub struct Text {
    pub ids: Vec<u32>,
    /// Which side of a pair each token is on, where the model tells them apart.
    pub types: Vec<u32>,
}

type With<M> = TokenizerImpl<M, NormalizerWrapper, PreTokenizerWrapper, PostProcessorWrapper, DecoderWrapper>;

enum Tokenizer {
    Unigram(Box<With<Unigram>>),
    Other(Box<With<ModelWrapper>>),
}

#[derive(Deserialize)]
struct Outline {
    model: ModelOutline,
}

#[derive(Deserialize)]
struct ModelOutline {
    /// Only a unigram model has one, and older files do not name their kind.
    unk_id: Option<u32>,
    byte_fallback: Option<bool>,
}

fn read<M: Model + DeserializeOwned>(json: &[u8]) -> tokenizers::Result<Box<With<M>>> {
    let mut tokenizer: With<M> = serde_json::from_slice(json)?;
    // The library's truncation also builds every combination of the parts that it cuts off.
    tokenizer.with_padding(None).with_truncation(None)?;
    tokenizer.set_encode_special_tokens(true);
    Ok(Box::new(tokenizer))
}

pub struct Tokens {
    tokenizer: Tokenizer,
    /// The tokens that go around a text, and those that go around and between a pair.
    around_one: Vec<u32>,
    around_two: Vec<u32>,
}

impl Tokens {
    pub fn new(json: &[u8]) -> Result<Self, Error> {
        let Outline { model } = serde_json::from_slice(json).map_err(error)?;
        let tokenizer = match model.unk_id.is_some() && model.byte_fallback != Some(true) {
            true => read(json).map(Tokenizer::Unigram),
            false => read(json).map(Tokenizer::Other),
        };
        let tokenizer = tokenizer.map_err(error)?;
        let mut tokens = Self { tokenizer, around_one: Vec::new(), around_two: Vec::new() };
        tokens.around_one = tokens.lay_out(&[], None)?.ids;
        tokens.around_two = tokens.lay_out(&[], Some(&[]))?.ids;
        Ok(tokens)
    }

    fn ids(&self, text: &str, most: usize) -> Result<Vec<u32>, Error> {
        let spaced = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
        let text: String = spaced.skip(1).take(MAX_CHARS).collect();
        let encoding = match &self.tokenizer {
            Tokenizer::Unigram(tokenizer) => tokenizer.encode_fast(text, false),
            Tokenizer::Other(tokenizer) => tokenizer.encode_fast(text, false),
        };
        let encoding = encoding.map_err(error)?;
        // A post that spells out a separator must not be able to end its own side of a pair.
        Ok(encoding.get_ids().iter().copied().filter(|id| !self.around_two.contains(id)).take(most).collect())
    }

    fn lay_out(&self, first: &[u32], second: Option<&[u32]>) -> Result<Text, Error> {
        let side = |ids: &[u32], kind| {
            Encoding::from_tokens(ids.iter().map(|id| Token::new(*id, String::new(), (0, 0))).collect(), kind)
        };
        let (first, second) = (side(first, 0), second.map(|ids| side(ids, 1)));
        let whole = match &self.tokenizer {
            Tokenizer::Unigram(tokenizer) => tokenizer.post_process(first, second, true),
            Tokenizer::Other(tokenizer) => tokenizer.post_process(first, second, true),
        };
        whole
            .map(|whole| Text { ids: whole.get_ids().into(), types: whole.get_type_ids().into() })
            .map_err(error)
    }

    pub fn single(&self, text: &str) -> Result<Text, Error> {
        self.lay_out(&self.ids(text, MAX_TOKENS.saturating_sub(self.around_one.len()))?, None)
    }

    pub fn pair(&self, first: &str, second: &str) -> Result<Text, Error> {
        let room = MAX_TOKENS.saturating_sub(self.around_two.len());
        let (mut first, mut second) = (self.ids(first, room)?, self.ids(second, room)?);
        first.truncate((room - second.len()).max(room / 2));
        second.truncate(room - first.len());
        self.lay_out(&first, Some(&second))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    use super::*;

    #[test]
    fn our_unigram_model_cuts_text_as_the_librarys_does() {
        for role in [models::Role::Verify, models::Role::MultiEmbed, models::Role::MultiVerify] {
            let model = models::Catalogue::built_in().with_role(role).unwrap();
            let json = std::fs::read(model.ready().unwrap().tokenizer).unwrap();
            let ours = Tokens::new(&json).unwrap();
            assert!(matches!(ours.tokenizer, Tokenizer::Unigram(_)), "{role:?}");
            let theirs =
                Tokens { tokenizer: Tokenizer::Other(read(&json).unwrap()), ..Tokens::new(&json).unwrap() };
            let texts = "(the |tion|ing |aaa|<unk>|\\[SEP\\]|<extra_id_0>|[ -~]|[a-zéñ]{3}|[ا-ي]|[क-ह]|[🦠-🦫]|\\PC){0,60}";
            let mut runner =
                TestRunner::new(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(500) });
            let compare = |text: String| {
                prop_assert_eq!(
                    ours.pair(&text, "A claim").unwrap().ids,
                    theirs.pair(&text, "A claim").unwrap().ids
                );
                Ok(())
            };
            runner.run(&texts, compare).unwrap();
        }
    }
}
