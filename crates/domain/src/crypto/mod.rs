//! Keys, secrets and signatures, all on AWS-LC.

pub mod jose;
pub mod keyring;
pub mod secret;
pub mod token;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::digest;

pub type Digest = [u8; 32];

pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    rand::fill(&mut bytes);
    bytes
}

pub fn sha256(bytes: &[u8]) -> Digest {
    leading(digest::digest(&digest::SHA256, bytes).as_ref())
}

/// Compares without revealing, by its timing, where the two differ.
pub fn same(left: &[u8], right: &[u8]) -> bool {
    verify_slices_are_equal(left, right).is_ok()
}

/// The first `N` bytes of a digest or tag that has at least as many.
pub fn leading<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|index| bytes[index])
}
