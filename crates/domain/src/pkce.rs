//! PKCE (RFC 7636), S256 only.

use data_encoding::BASE64URL_NOPAD;

use crate::crypto::{same, sha256};

pub fn challenge_for(verifier: &str) -> String {
    BASE64URL_NOPAD.encode(&sha256(verifier.as_bytes()))
}

pub fn is_challenge(text: &str) -> bool {
    text.len() == 43 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// A verifier outside section 4.1's length and alphabet proves nothing, whatever it hashes to.
pub fn verifies(verifier: &str, challenge: &str) -> bool {
    (43..=128).contains(&verifier.len())
        && verifier.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
        && same(challenge_for(verifier).as_bytes(), challenge.as_bytes())
}

crate::input_string!(CodeChallenge, max 43, example "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM", |text| {
    if is_challenge(text) { Ok(text.to_owned()) } else { Err("must be the 43 base64url characters of a SHA-256 hash") }
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_well_formed_verifier_with_the_right_hash_verifies() {
        let verifier = "v".repeat(43);
        assert!(verifies(&verifier, &challenge_for(&verifier)));
        assert!(!verifies(&"w".repeat(43), &challenge_for(&verifier)));
        assert!(!verifies("short", &challenge_for("short")));
    }
}
