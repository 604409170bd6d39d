//! A response's body: decompressed, and held to a size.

use std::io::{self, ErrorKind, Write};

use flate2::write::MultiGzDecoder;
use reqwest::Response;
use reqwest::header::CONTENT_ENCODING;

use super::failure::{Failure, bad_reply};

/// Writes the body to `to`. `on_chunk` is told how many bytes have arrived.
pub(super) async fn copy(
    mut response: Response,
    to: impl Write,
    limit_mib: u64,
    mut on_chunk: impl FnMut(u64),
) -> Result<(), Failure> {
    let (url, limit) = (response.url().clone(), limit_mib << 20);
    let too_large = || {
        Failure::from(bad_reply(
            &url,
            format!("is larger than the limit of {limit_mib} MiB"),
        ))
    };
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::FileTooLarge if error.raw_os_error().is_none() => too_large(),
        ErrorKind::InvalidInput | ErrorKind::UnexpectedEof => bad_reply(
            &url,
            format!("is not the gzip that it claims to be: {error}"),
        )
        .into(),
        _ => error.into(),
    };
    // Object stores send a file with the encoding that it was stored with, asked for or not.
    let encoding = response.headers().get(CONTENT_ENCODING);
    let mut sink = match encoding.is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"gzip"))
    {
        true => Sink::Gzip(Box::new(MultiGzDecoder::new(Limited { to, room: limit }))),
        false => Sink::Plain(to),
    };
    let mut received = 0;
    loop {
        if received.max(response.content_length().unwrap_or(0)) > limit {
            return Err(too_large());
        }
        on_chunk(received);
        let chunk = response.chunk().await;
        let chunk = chunk.map_err(|error| Failure::of_body(&url, received, error))?;
        match (&mut sink, &chunk) {
            (Sink::Plain(to), Some(chunk)) => to.write_all(chunk)?,
            (Sink::Gzip(to), Some(chunk)) => to.write_all(chunk).map_err(failed)?,
            (Sink::Plain(_), None) => return Ok(()),
            (Sink::Gzip(to), None) => return to.try_finish().map_err(failed),
        }
        received += chunk.map_or(0, |chunk| chunk.len() as u64);
    }
}

enum Sink<W: Write> {
    Plain(W),
    Gzip(Box<MultiGzDecoder<Limited<W>>>),
}

struct Limited<W> {
    to: W,
    room: u64,
}

impl<W: Write> Write for Limited<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.room.checked_sub(bytes.len() as u64);
        self.room = room.ok_or(ErrorKind::FileTooLarge)?;
        self.to.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}
