//! Authorization codes, refresh tokens and session cookies: a row's id and a serial number under a
//! MAC. None is stored, the same one can be issued again, and an old one is still recognised.

use data_encoding::BASE32_DNSSEC;

use super::keyring::Keyring;
use super::{leading, same};
use crate::id::{self, EnvironmentId, Id};

const TAG_LENGTH: usize = 21;
const TOKEN_LENGTH: usize = 16 + 8 + TAG_LENGTH;

#[derive(Debug, Clone, Copy)]
pub enum TokenKind {
    AuthorizationCode,
    Refresh,
    Session,
}

impl TokenKind {
    fn prefix(self) -> &'static str {
        match self {
            Self::AuthorizationCode => "aac_",
            Self::Refresh => "art_",
            Self::Session => "ase_",
        }
    }
}

impl Keyring {
    pub fn issue_token(&self, kind: TokenKind, environment: EnvironmentId, id: impl Id, serial: i64) -> String {
        let mut bytes = [id.as_bytes().as_slice(), &serial.to_be_bytes()].concat();
        let tag = self.mac(kind.prefix(), &[environment.as_bytes(), &bytes]);
        bytes.extend(&tag[..TAG_LENGTH]);
        let mut token = kind.prefix().to_owned();
        BASE32_DNSSEC.encode_append(&bytes, &mut token);
        token
    }

    /// The id and serial number, if this Environment issued the token.
    pub fn read_token<I: Id>(&self, kind: TokenKind, environment: EnvironmentId, token: &str) -> Option<(I, i64)> {
        let bytes: [u8; TOKEN_LENGTH] = id::decode(token.strip_prefix(kind.prefix())?)?;
        let (body, tag) = bytes.split_at(TOKEN_LENGTH - TAG_LENGTH);
        same(&self.mac(kind.prefix(), &[environment.as_bytes(), body])[..TAG_LENGTH], tag)
            .then(|| (I::from_bytes(leading(body)), i64::from_be_bytes(leading(&body[16..]))))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::crypto::keyring::DataKeys;
    use crate::id::GrantId;

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn a_token_reads_back_only_unchanged_and_where_it_was_issued(
            id in any::<[u8; 16]>(), serial in any::<i64>(), position in 0..76usize, replacement in "[0-9a-zA-Z]"
        ) {
            let keyring = Keyring::new(&DataKeys::generate());
            let (home, foreign) = (EnvironmentId::from_bytes([1; 16]), EnvironmentId::from_bytes([2; 16]));
            let read = |kind, environment, token: &str| keyring.read_token::<GrantId>(kind, environment, token);
            let token = keyring.issue_token(TokenKind::Refresh, home, GrantId::from_bytes(id), serial);

            prop_assert_eq!(read(TokenKind::Refresh, home, &token), Some((GrantId::from_bytes(id), serial)));
            prop_assert_eq!(read(TokenKind::Refresh, foreign, &token), None);
            prop_assert_eq!(read(TokenKind::AuthorizationCode, home, &token.replace("art_", "aac_")), None);
            let mut changed = token.clone();
            changed.replace_range(position..=position, &replacement);
            prop_assert_eq!(read(TokenKind::Refresh, home, &changed).is_some(), changed == token);
        }
    }
}
