//! Signing and verifying our own JWTs (RFC 7515), with keys that are parsed once.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, KeyPair, ParsedPublicKey, RsaKeyPair};
use data_encoding::BASE64URL_NOPAD;
use serde::Serialize;
use serde_json::json;

use crate::id::SigningKeyId;
use crate::json::JsonObject;
use crate::{Error, Result};

crate::text_enum! {
    pub enum Algorithm {
        Rs256 = "RS256",
        Es256 = "ES256",
        EdDsa = "EdDSA",
    }
}

#[derive(Debug, Clone, Copy)]
pub enum JwtType {
    Access,
    Id,
}

/// The encoded header of every such JWT that the key signs. A JWT is matched to its key by these
/// bytes, so nothing in a header is ever parsed or obeyed.
pub fn encoded_header(id: SigningKeyId, algorithm: Algorithm, kind: JwtType) -> String {
    let typ = match kind {
        JwtType::Access => "at+jwt",
        JwtType::Id => "JWT",
    };
    BASE64URL_NOPAD.encode(format!(r#"{{"alg":"{algorithm}","kid":"{id}","typ":"{typ}"}}"#).as_bytes())
}

/// A new private key in PKCS #8. An RSA key takes tens of milliseconds.
pub fn generate_private_key(algorithm: Algorithm) -> Result<Vec<u8>> {
    let document = match algorithm {
        Algorithm::Rs256 => {
            RsaKeyPair::generate(KeySize::Rsa2048).and_then(|pair| Ok(pair.as_der()?.as_ref().to_vec()))
        }
        Algorithm::Es256 => EcdsaKeyPair::generate(&signature::ECDSA_P256_SHA256_FIXED_SIGNING)
            .and_then(|pair| Ok(pair.to_pkcs8v1()?.as_ref().to_vec())),
        Algorithm::EdDsa => Ed25519KeyPair::generate().and_then(|pair| Ok(pair.to_pkcs8v1()?.as_ref().to_vec())),
    };
    document.map_err(|_| Error::internal("generating a signing key failed"))
}

enum Pair {
    Rsa(RsaKeyPair),
    Ecdsa(EcdsaKeyPair),
    Ed25519(Ed25519KeyPair),
}

pub struct Signer {
    pair: Pair,
    public: ParsedPublicKey,
}

impl Signer {
    pub fn new(algorithm: Algorithm, pkcs8: &[u8]) -> Result<Self> {
        let parsed = match algorithm {
            Algorithm::Rs256 => RsaKeyPair::from_pkcs8(pkcs8).and_then(|pair| {
                Ok((ParsedPublicKey::new(&signature::RSA_PKCS1_2048_8192_SHA256, pair.public_key())?, Pair::Rsa(pair)))
            }),
            Algorithm::Es256 => {
                EcdsaKeyPair::from_pkcs8(&signature::ECDSA_P256_SHA256_FIXED_SIGNING, pkcs8).and_then(|pair| {
                    Ok((
                        ParsedPublicKey::new(&signature::ECDSA_P256_SHA256_FIXED, pair.public_key())?,
                        Pair::Ecdsa(pair),
                    ))
                })
            }
            Algorithm::EdDsa => Ed25519KeyPair::from_pkcs8(pkcs8).and_then(|pair| {
                Ok((ParsedPublicKey::new(&signature::ED25519, pair.public_key())?, Pair::Ed25519(pair)))
            }),
        };
        let (public, pair) = parsed.map_err(|error| Error::internal(format!("a signing key is unusable: {error}")))?;
        Ok(Self { pair, public })
    }

    pub fn public_jwk(&self, id: SigningKeyId) -> Result<JsonObject> {
        let encode = |bytes: &[u8]| BASE64URL_NOPAD.encode(bytes);
        let mut jwk = match &self.pair {
            Pair::Rsa(pair) => json!({
                "kty": "RSA",
                "alg": Algorithm::Rs256,
                "n": encode(pair.public_key().modulus().big_endian_without_leading_zero()),
                "e": encode(pair.public_key().exponent().big_endian_without_leading_zero()),
            }),
            Pair::Ecdsa(pair) => {
                // An uncompressed point: 0x04, then x, then y.
                let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
                json!({ "kty": "EC", "alg": Algorithm::Es256, "crv": "P-256", "x": encode(x), "y": encode(y) })
            }
            Pair::Ed25519(pair) => {
                json!({ "kty": "OKP", "alg": Algorithm::EdDsa, "crv": "Ed25519", "x": encode(pair.public_key().as_ref()) })
            }
        };
        jwk["kid"] = json!(id);
        jwk["use"] = json!("sig");
        JsonObject::of(&jwk)
    }

    pub fn sign(&self, encoded_header: &str, claims: &impl Serialize) -> Result<String> {
        let mut payload = Vec::with_capacity(512);
        serde_json::to_writer(&mut payload, claims)?;
        self.sign_payload(encoded_header, &payload)
    }

    fn sign_payload(&self, encoded_header: &str, payload: &[u8]) -> Result<String> {
        let mut jwt = String::with_capacity(encoded_header.len() + payload.len() * 4 / 3 + 350);
        jwt.push_str(encoded_header);
        jwt.push('.');
        BASE64URL_NOPAD.encode_append(payload, &mut jwt);
        let random = SystemRandom::new();
        let signature = match &self.pair {
            Pair::Rsa(pair) => {
                let mut signature = vec![0; pair.public_modulus_len()];
                pair.sign(&signature::RSA_PKCS1_SHA256, &random, jwt.as_bytes(), &mut signature).map(|()| signature)
            }
            Pair::Ecdsa(pair) => pair.sign(&random, jwt.as_bytes()).map(|signature| signature.as_ref().to_vec()),
            Pair::Ed25519(pair) => pair.try_sign(jwt.as_bytes()).map(|signature| signature.as_ref().to_vec()),
        };
        jwt.push('.');
        BASE64URL_NOPAD.encode_append(&signature.map_err(|_| Error::internal("signing failed"))?, &mut jwt);
        Ok(jwt)
    }

    pub fn signed(&self, jwt: &Jwt<'_>) -> bool {
        BASE64URL_NOPAD
            .decode(jwt.signature.as_bytes())
            .is_ok_and(|signature| self.public.verify_sig(jwt.signed_part.as_bytes(), &signature).is_ok())
    }
}

/// A JWT taken apart, not yet verified.
pub struct Jwt<'a> {
    pub header: &'a str,
    payload: &'a str,
    signed_part: &'a str,
    signature: &'a str,
}

impl<'a> Jwt<'a> {
    pub fn split(token: &'a str) -> Option<Self> {
        let (signed_part, signature) = token.rsplit_once('.')?;
        let (header, payload) = signed_part.split_once('.')?;
        Some(Self { header, payload, signed_part, signature })
    }

    pub fn claims<C: serde::de::DeserializeOwned>(&self) -> Option<C> {
        serde_json::from_slice(&BASE64URL_NOPAD.decode(self.payload.as_bytes()).ok()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TextEnum;

    #[test]
    fn each_algorithm_verifies_its_own_signature_and_no_other() {
        for &algorithm in Algorithm::ALL {
            let signer = || Signer::new(algorithm, &generate_private_key(algorithm).unwrap()).unwrap();
            let (ours, theirs) = (signer(), signer());
            let token = ours.sign("e30", &json!({ "sub": "a" })).unwrap();
            let jwt = Jwt::split(&token).unwrap();
            assert!(ours.signed(&jwt) && !theirs.signed(&jwt));
            assert_eq!(jwt.claims::<serde_json::Value>().unwrap()["sub"], "a");
            assert!(!ours.signed(&Jwt::split(&token.replacen("e30", "e31", 1)).unwrap()));
        }
    }
}
