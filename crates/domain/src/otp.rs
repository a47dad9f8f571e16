//! Email codes: their digits, how a typed one is read, and when they grow longer.

use std::time::Duration;

use crate::crypto::keyring::Keyring;
use crate::crypto::{leading, same};
use crate::id::{ChallengeId, Id};
use crate::time::{Timestamp, days};

pub const DEFAULT_LENGTH: u32 = 8;
pub const EXTRA_DIGITS: u32 = 4;
pub const GUESS_MEMORY: Duration = days(30);
const GUESSES_BEFORE_LONGER_CODES: usize = 10;

/// The code is derived from the challenge's id, so a resend repeats it and no row holds it.
pub fn code(keyring: &Keyring, challenge: ChallengeId, length: u32) -> String {
    let number = u128::from_be_bytes(leading(&keyring.mac("email code", &[challenge.as_bytes()])));
    format!("{:0width$}", number % 10_u128.pow(length), width = length as usize)
}

/// Drops spaces and hyphens (an IME types several kinds of each) and reads full-width digits.
pub fn normalize(typed: &str) -> String {
    typed
        .chars()
        .filter(|&c| {
            !c.is_whitespace() && !matches!(c, '-' | '\u{2010}'..='\u{2015}' | '−' | 'ー' | '－' | 'ｰ' | '\u{200B}')
        })
        .map(|c| match c {
            '０'..='９' => char::from(b'0' + (u32::from(c) - u32::from('０')) as u8),
            other => other,
        })
        .collect()
}

pub fn matches(typed: &str, code: &str) -> bool {
    same(normalize(typed).as_bytes(), code.as_bytes())
}

/// The times of an address's latest wrong guesses, oldest first.
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct WrongGuesses(Vec<i64>);

impl WrongGuesses {
    pub fn record(&mut self, now: Timestamp) {
        self.0.push(now.0);
        let surplus = self.0.len().saturating_sub(GUESSES_BEFORE_LONGER_CODES);
        self.0.drain(..surplus);
    }

    pub fn code_length(&self, usual: u32, now: Timestamp) -> u32 {
        let recent = self.0.iter().filter(|&&time| Timestamp(time) + GUESS_MEMORY > now).count();
        if recent >= GUESSES_BEFORE_LONGER_CODES { usual + EXTRA_DIGITS } else { usual }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crypto::keyring::DataKeys;
    use crate::time::Clock;

    #[test]
    fn typed_codes_are_read_as_people_paste_them() {
        for typed in [" 4829 1307\r\n", "4829-1307", "４８２９ー１３０７", "4829\u{3000}1307"] {
            assert!(matches(typed, "48291307"), "{typed:?}");
        }
        assert!(!matches("421795", "00421795"));
    }

    #[test]
    fn codes_keep_their_leading_zeros() {
        let (keyring, clock) = (Keyring::new(&DataKeys::generate()), Clock::default());
        let codes: Vec<String> = (0..500).map(|_| code(&keyring, clock.new_id(), 8)).collect();
        assert!(codes.iter().all(|code| code.len() == 8));
        assert!(codes.iter().any(|code| code.starts_with('0')));
    }

    #[test]
    fn ten_guesses_within_thirty_days_lengthen_the_code() {
        let start = Timestamp(0);
        let mut guesses = WrongGuesses::default();
        (0..9).for_each(|day| guesses.record(start + days(day)));
        assert_eq!(guesses.code_length(8, start + days(9)), 8);
        guesses.record(start + days(29));
        assert_eq!(guesses.code_length(8, start + days(29)), 12);
        assert_eq!(guesses.code_length(8, start + days(30)), 8);
        guesses.record(start + days(30));
        assert_eq!(guesses.code_length(8, start + days(30)), 12);
    }
}
