use schemars::JsonSchema;
use serde::Serialize;

use crate::id::{EnvironmentId, PasskeyId, UserId};
use crate::time::Timestamp;

pub const MAX_PER_USER: usize = 20;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Passkey {
    pub id: PasskeyId,
    #[serde(skip)]
    pub environment_id: EnvironmentId,
    pub user_id: UserId,
    pub name: String,
    /// The password manager or platform that holds it, by the authenticator's own unverified word.
    pub provider: Option<String>,
    pub backup_eligible: bool,
    pub backed_up: bool,
    pub created_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
    #[serde(skip)]
    pub credential_id: Vec<u8>,
    /// The WebAuthn library's record: public key, counter and flags.
    #[serde(skip)]
    pub credential: String,
}

/// The provider behind an authenticator's AAGUID, for the common ones.
pub fn provider_name(aaguid: [u8; 16]) -> Option<&'static str> {
    Some(match u128::from_be_bytes(aaguid) {
        0xea9b8d66_4d01_1d21_3ce4_b6b48cb575d4 => "Google Password Manager",
        0xadce0002_35bc_c60a_648b_0b25f1f05503 => "Chrome on Mac",
        0xfbfc3007_154e_4ecc_8c0b_6e020557d7bd | 0xdd4ec289_e01d_41c9_bb89_70fa845d4bf2 => "iCloud Keychain",
        0x08987058_cadc_4b81_b6e1_30de50dcbe96
        | 0x9ddd1817_af5a_4672_a2b9_3e3dd95000a9
        | 0x6028b017_b1d4_4c02_b4b3_afcdafc96bb2 => "Windows Hello",
        0x53414d53_554e_4700_0000_000000000000 => "Samsung Pass",
        0xbada5566_a7aa_401f_bd96_45619a55120d => "1Password",
        0xd548826e_79b4_db40_a3d8_11116f7e8349 => "Bitwarden",
        0x531126d6_e717_415c_9320_3d9aa6981239 => "Dashlane",
        0x0ea242b4_43c4_4a1b_8b17_dd6d0b6baec6 => "Keeper",
        0xb84e4048_15dc_4dd0_8640_f4f60813c8af => "NordPass",
        0x50726f74_6f6e_5061_7373_50726f746f6e => "Proton Pass",
        0xfdb141b2_5d84_443e_8a35_4698c205a502 => "KeePassXC",
        _ => return None,
    })
}
