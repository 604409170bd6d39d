//! Decoding a reply whose diagnostics may be faulty.
//!
//! Protobuf refuses a whole message for one string that is not UTF-8. A diagnostic that quotes such
//! bytes would then cost the object that came with it.

use ferrospan_proto::{raw, tfplugin6 as wire};
use prost::bytes::Bytes;
use prost::{DecodeError, Message};

use crate::value::bytes::to_text;

/// Decodes a reply that has its diagnostics in the field of this number.
pub(crate) fn decode<R: Message + Default>(
    reply: Bytes,
    diagnostics: Option<u32>,
) -> Result<R, DecodeError> {
    R::decode(reply.clone()).or_else(|_| {
        let mut decoded = R::default();
        for field in raw::fields(reply)? {
            if Some(field.number) == diagnostics {
                // The key of a field with so low a number is one byte.
                let mended = mend(&field.content).encode_length_delimited_to_vec();
                decoded.merge(&*[&field.encoded[..1], &mended].concat())?;
            } else {
                decoded.merge(field.encoded)?;
            }
        }
        Ok(decoded)
    })
}

/// A diagnostic with all that can be malformed left as bytes.
#[derive(Message)]
struct RawDiagnostic {
    #[prost(int32, tag = "1")]
    severity: i32,
    #[prost(bytes = "vec", tag = "2")]
    summary: Vec<u8>,
    #[prost(bytes = "vec", tag = "3")]
    detail: Vec<u8>,
    #[prost(bytes = "vec", tag = "4")]
    attribute: Vec<u8>,
}

fn mend(diagnostic: &[u8]) -> wire::Diagnostic {
    // With no severity it counts as an error, which it may have been.
    let raw = RawDiagnostic::decode(diagnostic).unwrap_or_else(|_| RawDiagnostic {
        summary: "The provider sent a diagnostic that cannot be read".into(),
        ..RawDiagnostic::default()
    });
    wire::Diagnostic {
        severity: raw.severity,
        summary: to_text(&raw.summary).into(),
        detail: to_text(&raw.detail).into(),
        attribute: wire::AttributePath::decode(&*raw.attribute).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rpc::Call;

    #[test]
    fn a_faulty_diagnostic_does_not_cost_the_rest_of_the_reply() {
        use wire::apply_resource_change::{Request, Response};

        let reply = Response {
            private: b"kept".to_vec(),
            ..Response::default()
        };
        let binary = RawDiagnostic {
            severity: wire::diagnostic::Severity::Warning.into(),
            summary: b"bad \xff".to_vec(),
            attribute: vec![0xff],
            ..RawDiagnostic::default()
        };
        let mut bytes = reply.encode_to_vec();
        for diagnostic in [binary.encode_to_vec(), vec![0xff]] {
            bytes.extend([3 << 3 | 2, diagnostic.len() as u8]);
            bytes.extend(diagnostic);
        }
        assert!(Response::decode(&*bytes).is_err());

        let reply = decode::<Response>(bytes.into(), Request::DIAGNOSTICS).unwrap();
        assert_eq!(reply.private, b"kept");
        let mut warnings = Vec::new();
        let error = crate::diagnostic::triage(reply.diagnostics, &mut warnings).unwrap_err();
        assert_eq!(warnings[0].summary, to_text(b"bad \xff"));
        assert!(error.to_string().contains("cannot be read"), "{error}");
    }
}
