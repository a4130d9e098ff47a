//! Passwords beside a user's name: in URLs, in Go's MySQL addresses and after `curl -u`.

use std::ops::Range;

use pawl_core::words::{contains_any, listed};

use crate::text::{around, is_quote, leading, trailing};
use crate::{Kind, Secret, value};

pub(crate) const MARKS: &[&str] = &["://", "@tcp(", "-u ", "--user "];

/// The password that the mark at `at` belongs to.
pub(crate) fn find(text: &str, at: usize) -> Option<Secret> {
    let mark = *MARKS.iter().find(|mark| text[at..].starts_with(**mark))?;
    let after = at + mark.len();
    let (login, host) = match mark {
        "://" => {
            let authority = leading(&text[after..], |b| is_unbroken(b) && !b"/,".contains(&b));
            let (login, host) = authority.rsplit_once('@')?;
            (after..after + login.len(), host)
        }
        "@tcp(" => (at - trailing(&text[..at], is_unbroken).len()..at, &text[after..]),
        _ if around(text, at, 200).contains("curl ") => {
            let start = after + leading(&text[after..], is_quote).len();
            (start..start + leading(&text[start..], is_unbroken).len(), "")
        }
        _ => return None,
    };
    let span: Range<usize> = login.start + text[login.clone()].find(':')? + 1..login.end;
    let password = &text[span.clone()];
    let is_secret = password.len() >= 8 && !contains_any(password, "{ < %s") && {
        let plain = unescaped(password);
        value::is_credential(&plain) || is_remote(host) && value::is_chosen_password(&plain)
    };
    is_secret.then_some(Secret { span, kind: Kind::UrlPassword })
}

fn is_unbroken(byte: u8) -> bool {
    byte.is_ascii_graphic() && !is_quote(byte)
}

/// `password` with each percent escape as one sign, since an escape's digits look random.
fn unescaped(password: &str) -> String {
    let mut parts = password.split('%');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |all, part| all + "%" + part.get(2..).unwrap_or(part))
}

/// Whether `host` is neither this machine, a container beside it, nor reserved for examples.
fn is_remote(host: &str) -> bool {
    const RESERVED: &str = "example localhost local test invalid docker host hostname domain 127";
    let name = leading(host, |byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    let mut labels = name.split('.');
    name.contains('.') && !labels.any(|label| listed(RESERVED, label)) && name != "0.0.0.0"
}
