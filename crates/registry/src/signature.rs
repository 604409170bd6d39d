//! The OpenPGP signature over a release's list of checksums.

use pgp::composed::{Deserializable, DetachedSignature, SignedPublicKey, SignedPublicSubKey};
use pgp::packet::{Signature, SignatureType};
use pgp::types::{ExpirationDuration, KeyDetails, Tag, Timestamp};

/// What a signature is worth, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Unreadable,
    /// No listed key that may sign made it over this text.
    Invalid,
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
    let keys = keys
        .into_iter()
        .filter_map(|armour| SignedPublicKey::from_string_many(armour).ok())
        .flat_map(|(keys, _headers)| keys.map_while(Result::ok));

    let mut best = if signatures.is_empty() {
        Verdict::Unreadable
    } else {
        Verdict::Invalid
    };
    for key in keys {
        for detached in &signatures {
            best = best.max(verify_with(text, &detached.signature, &key));
        }
    }
    best
}

fn verify_with(text: &[u8], signature: &Signature, key: &SignedPublicKey) -> Verdict {
    let primary = &key.primary_key;
    let certification = newest_self_signature(key);
    let signer = if signature.verify(primary, text).is_ok() {
        // Old keys declare no uses at all, and may sign.
        let flags = certification.map(Signature::key_flags);
        if flags.is_some_and(|flags| flags.certify() && !flags.sign()) {
            Verdict::Invalid
        } else {
            Verdict::Valid
        }
    } else {
        let signers = key
            .public_subkeys
            .iter()
            .filter(|sub| signature.verify(&sub.key, text).is_ok());
        signers
            .map(|sub| subkey_standing(sub, key))
            .max()
            .unwrap_or(Verdict::Invalid)
    };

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
        Some(binding)
            if binding.key_flags().sign() && subkey.verify_bindings(&key.primary_key).is_ok() =>
        {
            let revoked = of_type(SignatureType::SubkeyRevocation).next().is_some();
            standing(revoked, key_has_expired(&subkey.key, binding))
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
