//! Turning a file's bytes into UTF-8, strictly.

use std::io::{self, BufRead, Read};

use encoding_rs::{Decoder, DecoderResult};

#[derive(Debug, Clone, Copy)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub fn parse(label: &str) -> Result<Self, &'static str> {
        // The Encoding Standard's Shift_JIS is Windows' code page 932, but it lacks that name for it.
        let label = if label.eq_ignore_ascii_case("cp932") { "shift_jis" } else { label };
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .map(Self)
            .ok_or("is not an encoding's name, such as utf-8, shift_jis or windows-1252")
    }
}

pub struct Decoded<R> {
    source: R,
    decoder: Decoder,
    text: String,
    handed_out: usize,
    line: usize,
    ended: bool,
}

impl<R: BufRead> Decoded<R> {
    /// A byte order mark overrides the encoding, and is dropped.
    pub fn new(source: R, encoding: Encoding) -> Self {
        Self {
            source,
            decoder: encoding.0.new_decoder(),
            text: String::with_capacity(64 * 1024),
            handed_out: 0,
            line: 1,
            ended: false,
        }
    }

    fn refill(&mut self) -> io::Result<()> {
        self.text.clear();
        self.handed_out = 0;
        let bytes = self.source.fill_buf()?;
        self.ended = bytes.is_empty();
        let (result, read) = self.decoder.decode_to_string_without_replacement(bytes, &mut self.text, self.ended);
        self.source.consume(read);
        // NUL is what UTF-16 without its mark, or a workbook, looks like.
        let nul = self.text.find('\0');
        self.line += self.text[..nul.unwrap_or(self.text.len())].matches('\n').count();
        if nul.is_some() || matches!(result, DecoderResult::Malformed(..)) {
            let (line, name) = (self.line, self.decoder.encoding().name());
            let advice = "Name the file's encoding with --encoding, such as --encoding shift_jis; unpack an archive, and save a workbook as CSV, first";
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                format!("line {line} is not {name} text. {advice}"),
            ));
        }
        Ok(())
    }
}

impl<R: BufRead> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.handed_out == self.text.len() && !self.ended {
            self.refill()?;
        }
        let count = (&self.text.as_bytes()[self.handed_out..]).read(buffer)?;
        self.handed_out += count;
        Ok(count)
    }
}
