//! The OpenPGP signature over a release's list of checksums.

use pgp::composed::{Deserializable, DetachedSignature, SignedPublicKey, SignedPublicSubKey};
use pgp::errors::Error;
use pgp::packet::{Signature, SignatureType};
use pgp::types::{ExpirationDuration, KeyDetails, Tag, Timestamp};

/// What a signature is worth, from least to most.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Unreadable,
    /// No listed key that may sign made it over this text.
    Invalid,
    /// No key that could be read made it, but another could not be read.
    UnreadableKey,
    /// The key that it names uses something that we lack, such as a curve.
    Unsupported(String),
    Revoked,
    /// Sound, but it or its key is past its date.
    Expired,
    Valid,
}

/// The best verdict on a binary, detached `signature` under any of the armoured `keys`.
pub(crate) fn verify<'a>(
    text: &[u8],
    signature: &[u8],
    keys: impl IntoIterator<Item = &'a str>,
) -> Verdict {
    let signatures: Vec<_> = DetachedSignature::from_bytes_many(signature)
        .into_iter()
        .flat_map(|signatures| signatures.map_while(Result::ok))
        .collect();
    if signatures.is_empty() {
        return Verdict::Unreadable;
    }
    let mut best = Verdict::Invalid;
    for armour in keys {
        let keys = read_keys(armour);
        if keys.is_empty() {
            best = best.max(Verdict::UnreadableKey);
        }
        for key in &keys {
            for detached in &signatures {
                best = best.max(verify_with(text, &detached.signature, key));
            }
        }
    }
    best
}

/// Keys are pasted into forms and YAML files, which leave spaces around their lines.
fn read_keys(armour: &str) -> Vec<SignedPublicKey> {
    let armour: String = armour
        .trim()
        .lines()
        .flat_map(|line| [line.trim(), "\n"])
        .collect();
    let keys = SignedPublicKey::from_string_many(&armour).into_iter();
    keys.flat_map(|(keys, _headers)| keys.map_while(Result::ok))
        .collect()
}

/// What a failed check says of a signature.
fn refusal(error: Error) -> Verdict {
    match error {
        Error::Unsupported { message, .. } | Error::Unimplemented { message, .. } => {
            Verdict::Unsupported(message)
        }
        _ => Verdict::Invalid,
    }
}

fn verify_with(text: &[u8], signature: &Signature, key: &SignedPublicKey) -> Verdict {
    let primary = &key.primary_key;
    let certification = newest_self_signature(key);
    // Old keys declare no uses at all, and may sign.
    let flags = certification.map(Signature::key_flags);
    let by_primary = match signature.verify(primary, text) {
        Ok(()) if flags.is_some_and(|flags| flags.certify() && !flags.sign()) => Verdict::Invalid,
        Ok(()) => Verdict::Valid,
        Err(error) => refusal(error),
    };
    let by_subkeys = key.public_subkeys.iter().map(|sub| {
        let checked = signature.verify(&sub.key, text);
        checked.map_or_else(refusal, |()| subkey_standing(sub, key))
    });
    let signer = by_subkeys.fold(by_primary, Verdict::max);

    let revoked = key
        .details
        .revocation_signatures
        .iter()
        .any(|r| r.verify_key(primary).is_ok());
    let lifetime = signature.signature_expiration_time();
    let expired = certification.is_some_and(|c| key_has_expired(primary, c))
        || signature
            .created()
            .is_some_and(|created| has_passed(created, lifetime));
    signer.min(standing(revoked, expired))
}

fn subkey_standing(subkey: &SignedPublicSubKey, key: &SignedPublicKey) -> Verdict {
    let of_type = |wanted| {
        subkey
            .signatures
            .iter()
            .filter(move |s| s.typ() == Some(wanted))
    };
    match newest(of_type(SignatureType::SubkeyBinding)) {
        Some(binding) if binding.key_flags().sign() => {
            let revoked = of_type(SignatureType::SubkeyRevocation).next().is_some();
            let bound = subkey.verify_bindings(&key.primary_key);
            bound.map_or_else(refusal, |()| {
                standing(revoked, key_has_expired(&subkey.key, binding))
            })
        }
        _ => Verdict::Invalid,
    }
}

/// The signature in which a key last stated its own uses and lifetime.
fn newest_self_signature(key: &SignedPublicKey) -> Option<&Signature> {
    let primary = &key.primary_key;
    let on_users = key.details.users.iter().flat_map(|user| {
        user.signatures.iter().filter(|signature| {
            signature.typ() != Some(SignatureType::CertRevocation)
                && signature
                    .verify_certification(primary, Tag::UserId, &user.id)
                    .is_ok()
        })
    });
    let direct = key
        .details
        .direct_signatures
        .iter()
        .filter(|s| s.verify_key(primary).is_ok());
    newest(on_users).or_else(|| newest(direct))
}

fn newest<'a>(signatures: impl Iterator<Item = &'a Signature>) -> Option<&'a Signature> {
    signatures.max_by_key(|signature| signature.created().map(Timestamp::as_secs))
}

fn key_has_expired(key: &impl KeyDetails, statement: &Signature) -> bool {
    has_passed(key.created_at(), statement.key_expiration_time())
}

fn has_passed(start: Timestamp, lifetime: Option<ExpirationDuration>) -> bool {
    let seconds = lifetime.and_then(ExpirationDuration::as_secs);
    seconds
        .is_some_and(|seconds| start.as_secs().saturating_add(seconds) < Timestamp::now().as_secs())
}

fn standing(revoked: bool, expired: bool) -> Verdict {
    match (revoked, expired) {
        (true, _) => Verdict::Revoked,
        (false, true) => Verdict::Expired,
        (false, false) => Verdict::Valid,
    }
}
