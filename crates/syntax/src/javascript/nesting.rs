//! Measures a script's nesting before it is parsed.
//!
//! Only a parser can tell a regular expression from a division, or JSX text from code, so this
//! scan guesses. A wrong guess costs the rest of a line, which the gauge's margin absorbs.

use crate::depth::Gauge;
use crate::{MAX_DEPTH, TooDeep};

/// A file shorter than this can neither fill the stack nor make the parser backtrack for long.
const HARMLESS_LENGTH: usize = 16_000;

pub(super) fn check(text: &str) -> Result<(), TooDeep> {
    if text.len() <= HARMLESS_LENGTH {
        return Ok(());
    }
    let mut scan = Scan { rest: text.as_bytes(), ..Scan::default() };
    while let Some((&byte, rest)) = scan.rest.split_first() {
        if byte <= b' ' {
            scan.rest = rest;
            continue;
        }
        scan.token(byte, rest);
        scan.gauge.check()?;
        if scan.angles > MAX_DEPTH {
            return Err(TooDeep);
        }
    }
    Ok(())
}

#[derive(Default)]
struct Scan<'a> {
    rest: &'a [u8],
    gauge: Gauge,
    /// For each open `${`, how many brackets were open outside it.
    substitutions: Vec<usize>,
    /// How many `<` may have opened type arguments. The parser tries each as such, and goes back.
    angles: usize,
    after_operand: bool,
}

impl<'a> Scan<'a> {
    fn token(&mut self, byte: u8, rest: &'a [u8]) {
        if is_word(byte) {
            return self.word();
        }
        self.rest = rest;
        match (byte, rest.first()) {
            (b'/', Some(b'/')) => return self.skip_past(b"\n"),
            (b'/', Some(b'*')) => {
                self.rest = &rest[1..];
                return self.skip_past(b"*/");
            }
            _ => {}
        }
        let after_operand =
            std::mem::replace(&mut self.after_operand, matches!(byte, b')' | b']' | b'}'));
        match (byte, rest.first()) {
            (b'/', _) if !after_operand => self.literal(byte),
            (b'"' | b'\'', _) => self.literal(byte),
            (b'`', _) => self.template(),
            (b'(' | b'[' | b'{', _) => self.gauge.open(),
            (b')' | b']' | b'}', _) => self.close(byte),
            (b',', _) => self.gauge.separator(),
            (b';', _) => {
                self.gauge.separator();
                self.angles = 0;
            }
            (b'<', Some(b'/')) => self.rest = &rest[1..],
            (b'<', _) => {
                self.gauge.clause();
                self.angles += 1;
            }
            (b'>', _) => {
                self.gauge.operator();
                self.angles = self.angles.saturating_sub(1);
            }
            _ => self.gauge.operator(),
        }
    }

    fn word(&mut self) {
        let length = self.rest.iter().position(|&byte| !is_word(byte)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.after_operand = false;
        match word {
            b"const" | b"let" | b"var" | b"export" | b"import" | b"return" | b"case" => {
                self.gauge.separator();
                self.angles = 0;
            }
            b"if" | b"for" | b"while" | b"do" | b"with" => self.gauge.clause(),
            b"new" | b"typeof" | b"void" | b"delete" | b"await" | b"yield" | b"in"
            | b"instanceof" | b"else" | b"as" | b"satisfies" | b"keyof" | b"readonly"
            | b"unique" | b"infer" | b"extends" | b"throw" => {
                self.gauge.operator();
            }
            _ => self.after_operand = true,
        }
    }

    fn close(&mut self, byte: u8) {
        self.gauge.close();
        if byte != b']' {
            self.angles = self.angles.saturating_sub(1);
        }
        if byte == b'}'
            && self.substitutions.pop_if(|outside| *outside >= self.gauge.brackets()).is_some()
        {
            self.template();
        }
    }

    fn skip_past(&mut self, end: &[u8]) {
        self.rest =
            memchr::memmem::find(self.rest, end).map_or(&[], |at| &self.rest[at + end.len()..]);
    }

    /// The next byte that no backslash escapes.
    fn next_unescaped(&mut self) -> Option<u8> {
        loop {
            match *self.rest.split_off_first()? {
                b'\\' => self.rest = self.rest.get(1..).unwrap_or_default(),
                byte => return Some(byte),
            }
        }
    }

    /// Skips a string or a regular expression, neither of which goes past its line.
    fn literal(&mut self, delimiter: u8) {
        self.after_operand = true;
        let mut in_class = false;
        while let Some(byte) = self.next_unescaped() {
            match byte {
                b'\n' => return,
                b'[' | b']' if delimiter == b'/' => in_class = byte == b'[',
                _ if byte == delimiter && !in_class => return,
                _ => {}
            }
        }
    }

    /// Skips to the end of a template, or into its next substitution.
    fn template(&mut self) {
        self.after_operand = true;
        while let Some(byte) = self.next_unescaped().filter(|&byte| byte != b'`') {
            if let (b'$', [b'{', rest @ ..]) = (byte, self.rest) {
                self.rest = rest;
                self.substitutions.push(self.gauge.brackets());
                self.gauge.open();
                self.after_operand = false;
                return;
            }
        }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}
