//! The master key wraps the data keys, and the data keys protect everything else. Rotating the
//! master key therefore rewrites one row.

use aws_lc_rs::aead::{AES_256_GCM_SIV, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::hmac;
use data_encoding::BASE64;

use super::{Digest, leading, random_bytes};
use crate::{Error, Result};

const WRAPPING_CONTEXT: &[u8] = b"data keys";

/// GCM-SIV, because strangers decide how many values are sealed under random nonces.
struct Cipher(LessSafeKey);

impl Cipher {
    fn new(key: &[u8; 32]) -> Self {
        Self(LessSafeKey::new(UnboundKey::new(&AES_256_GCM_SIV, key).expect("the key has 32 bytes")))
    }

    fn seal(&self, context: &[u8], mut plain: Vec<u8>) -> Result<Vec<u8>> {
        let nonce: [u8; NONCE_LEN] = random_bytes();
        self.0
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(context), &mut plain)
            .map_err(|_| Error::internal("encryption failed"))?;
        plain.extend(nonce);
        Ok(plain)
    }

    fn open(&self, context: &[u8], mut sealed: Vec<u8>) -> Option<Vec<u8>> {
        let (body, nonce) = sealed.split_last_chunk_mut::<NONCE_LEN>()?;
        let length = self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(context), body).ok()?.len();
        sealed.truncate(length);
        Some(sealed)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct MasterKey([u8; 32]);

impl MasterKey {
    pub fn generate() -> Self {
        Self(random_bytes())
    }

    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let bytes = BASE64.decode(text.trim().as_bytes()).ok().and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or("must be 32 bytes in base64, as `openssl rand -base64 32` prints")
    }

    pub fn to_base64(&self) -> String {
        BASE64.encode(&self.0)
    }

    pub fn wrap(&self, keys: &DataKeys) -> Result<Vec<u8>> {
        Cipher::new(&self.0).seal(WRAPPING_CONTEXT, keys.0.to_vec())
    }

    /// `None` when another master key wrapped them.
    pub fn unwrap(&self, wrapped: Vec<u8>) -> Option<DataKeys> {
        Cipher::new(&self.0).open(WRAPPING_CONTEXT, wrapped)?.try_into().ok().map(DataKeys)
    }
}

/// An encryption key followed by a MAC key.
pub struct DataKeys([u8; 64]);

impl DataKeys {
    pub fn generate() -> Self {
        Self(random_bytes())
    }
}

pub struct Keyring {
    cipher: Cipher,
    mac_key: hmac::Key,
}

impl Keyring {
    pub fn new(keys: &DataKeys) -> Self {
        Self { cipher: Cipher::new(&leading(&keys.0)), mac_key: hmac::Key::new(hmac::HMAC_SHA256, &keys.0[32..]) }
    }

    /// Encrypts `plain` so that it opens only for the same `purpose` and `owner`.
    pub fn seal(&self, purpose: &str, owner: &[u8], plain: Vec<u8>) -> Result<Vec<u8>> {
        self.cipher.seal(&framed(purpose, &[owner]), plain)
    }

    pub fn open(&self, purpose: &str, owner: &[u8], sealed: Vec<u8>) -> Result<Vec<u8>> {
        self.cipher
            .open(&framed(purpose, &[owner]), sealed)
            .ok_or_else(|| Error::internal(format!("a sealed {purpose} does not open")))
    }

    pub fn mac(&self, purpose: &str, parts: &[&[u8]]) -> Digest {
        leading(hmac::sign(&self.mac_key, &framed(purpose, parts)).as_ref())
    }

    /// A short keyed hash, to find a row by something that must not be stored.
    pub fn tag(&self, purpose: &str, parts: &[&[u8]]) -> [u8; 16] {
        leading(&self.mac(purpose, parts))
    }
}

/// Length prefixes keep ("ab", "c") apart from ("a", "bc").
fn framed(purpose: &str, parts: &[&[u8]]) -> Vec<u8> {
    let mut message = Vec::with_capacity(128);
    for part in [purpose.as_bytes()].iter().chain(parts) {
        message.extend((part.len() as u32).to_be_bytes());
        message.extend(*part);
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_keys_survive_a_new_master_key_and_refuse_a_wrong_one() {
        let (old, new) = (MasterKey::generate(), MasterKey::generate());
        let keys = DataKeys::generate();
        let sealed = Keyring::new(&keys).seal("note", b"me", b"hello".to_vec()).unwrap();

        let rewrapped = new.wrap(&old.unwrap(old.wrap(&keys).unwrap()).unwrap()).unwrap();
        assert!(old.unwrap(rewrapped.clone()).is_none());
        let keyring = Keyring::new(&new.unwrap(rewrapped).unwrap());
        assert_eq!(keyring.open("note", b"me", sealed.clone()).unwrap(), b"hello");
        assert!(keyring.open("note", b"you", sealed.clone()).is_err());
        assert!(keyring.open("other", b"me", sealed).is_err());
    }
}
