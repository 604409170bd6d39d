//! Messages as bytes, for what a generated type would refuse or drop: a field that nests too deep,
//! is malformed, or is newer than these bindings.

use prost::bytes::Bytes;
// prost keeps this module out of its documented API, so no other file uses it.
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost::{DecodeError, Message};

/// One occurrence of a field in an encoded message.
#[derive(Clone, PartialEq, Eq)]
pub struct Field {
    /// The field's number.
    pub number: u32,
    /// Its whole encoding. Joining these gives a message again.
    pub encoded: Bytes,
    /// Its value, without the key or the length before it.
    pub content: Bytes,
}

/// The fields of `message`, in order and without a copy.
pub fn fields(mut message: Bytes) -> Result<Vec<Field>, DecodeError> {
    let mut fields = Vec::new();
    while !message.is_empty() {
        let mut rest = &*message;
        let (number, wire_type) = decode_key(&mut rest)?;
        let mut content = rest;
        if wire_type == WireType::LengthDelimited {
            decode_varint(&mut content)?;
        }
        skip_field(wire_type, number, &mut rest, DecodeContext::default())?;
        let (start, end) = (message.len() - content.len(), message.len() - rest.len());
        let encoded = message.split_to(end);
        let content = encoded.slice(start..);
        fields.push(Field {
            number,
            encoded,
            content,
        });
    }
    Ok(fields)
}

/// Decodes `message` without the fields of these `numbers`, and returns the content of those apart.
pub fn decode_except<M: Message + Default, const N: usize>(
    message: Bytes,
    numbers: [u32; N],
) -> Result<(M, [Option<Bytes>; N]), DecodeError> {
    let (mut decoded, mut apart) = (M::default(), [const { None }; N]);
    for field in fields(message)? {
        match numbers.iter().position(|number| *number == field.number) {
            Some(slot) => apart[slot] = Some(field.content),
            None => decoded.merge(field.encoded)?,
        }
    }
    Ok((decoded, apart))
}

/// The gRPC codec that leaves messages as bytes.
#[cfg(feature = "grpc")]
#[derive(Clone, Copy, Debug)]
pub struct Codec;

#[cfg(feature = "grpc")]
mod codec {
    use prost::bytes::{Buf, BufMut, Bytes};
    use tonic::Status;
    use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

    impl Codec for super::Codec {
        type Encode = Vec<u8>;
        type Decode = Bytes;
        type Encoder = Self;
        type Decoder = Self;

        fn encoder(&mut self) -> Self {
            Self
        }

        fn decoder(&mut self) -> Self {
            Self
        }
    }

    impl Encoder for super::Codec {
        type Item = Vec<u8>;
        type Error = Status;

        fn encode(&mut self, message: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
            buffer.put_slice(&message);
            Ok(())
        }
    }

    impl Decoder for super::Codec {
        type Item = Bytes;
        type Error = Status;

        fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
            Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wire_type_is_split_off_whole_and_a_cut_message_is_an_error() {
        let message = Bytes::from_static(b"\x08\x96\x01\x12\x02hi\x1d1234\x2112345678");
        let split = fields(message.clone()).unwrap();
        let contents = Vec::from_iter(split.iter().map(|it| (it.number, &*it.content)));
        assert_eq!(
            contents,
            [
                (1, &b"\x96\x01"[..]),
                (2, b"hi"),
                (3, b"1234"),
                (4, b"12345678")
            ]
        );
        assert_eq!(
            Vec::from_iter(split.into_iter().flat_map(|it| it.encoded)),
            message
        );
        assert!(fields(message.slice(..6)).is_err());
    }
}
