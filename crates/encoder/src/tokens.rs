//! Text to token ids, laid out as the tokenizer's file says.

use tokenizers::{Encoding, Token, Tokenizer};

use crate::{Error, MAX_TOKENS, error};

/// Far more than [`MAX_TOKENS`] can hold, and little enough to tokenize at once.
const MAX_CHARS: usize = 8_000;

#[derive(Default)]
pub struct Text {
    pub ids: Vec<u32>,
    /// Which side of a pair each token is on, where the model tells them apart.
    pub types: Vec<u32>,
}

pub struct Tokens {
    tokenizer: Tokenizer,
    /// The tokens that go around a text, and those that go around and between a pair.
    around_one: Vec<u32>,
    around_two: Vec<u32>,
}

impl Tokens {
    pub fn new(json: &[u8]) -> Result<Self, Error> {
        let mut tokenizer = Tokenizer::from_bytes(json).map_err(error)?;
        // The library's truncation also builds every combination of the parts that it cuts off.
        tokenizer.with_padding(None).with_truncation(None).map_err(error)?;
        tokenizer.set_encode_special_tokens(true);
        let mut tokens = Self { tokenizer, around_one: Vec::new(), around_two: Vec::new() };
        tokens.around_one = tokens.lay_out(&[], None)?.ids;
        tokens.around_two = tokens.lay_out(&[], Some(&[]))?.ids;
        Ok(tokens)
    }

    fn ids(&self, text: &str, most: usize) -> Result<Vec<u32>, Error> {
        let spaced = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
        let text: String = spaced.skip(1).take(MAX_CHARS).collect();
        let encoding = self.tokenizer.encode_fast(text, false).map_err(error)?;
        // A post that spells out a separator must not be able to end its own side of a pair.
        Ok(encoding.get_ids().iter().copied().filter(|id| !self.around_two.contains(id)).take(most).collect())
    }

    fn lay_out(&self, first: &[u32], second: Option<&[u32]>) -> Result<Text, Error> {
        let side = |ids: &[u32], kind| {
            Encoding::from_tokens(ids.iter().map(|id| Token::new(*id, String::new(), (0, 0))).collect(), kind)
        };
        let whole = self.tokenizer.post_process(side(first, 0), second.map(|ids| side(ids, 1)), true);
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
