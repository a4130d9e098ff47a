//! What a value's name says that it holds.

use pawl_syntax::{Kind, Node};

use crate::code::{enclosing_function, function_name, words};

#[derive(Clone, Copy)]
pub(super) enum Data {
    Credential,
    /// A number that identifies a person or moves their money.
    Identity,
    Contact,
    /// Whatever a client sent.
    Unknown,
}

/// A name is read from its end, since that says what the value is: `password_path` is a path.
pub(super) fn classify(name: &str, node: Node<'_>) -> Option<Data> {
    let words = words(name);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let is_harmless = |word: &&str| {
        matches!(
            *word,
            "is" | "has"
                | "use"
                | "uses"
                | "needs"
                | "require"
                | "requires"
                | "should"
                | "can"
                | "send"
                | "num"
                | "count"
                | "max"
                | "min"
        ) || matches!(
            *word,
            "masked"
                | "redacted"
                | "hashed"
                | "obfuscated"
                | "sanitized"
                | "safe"
                | "public"
                | "example"
                | "dummy"
                | "fake"
                | "support"
                | "from"
                | "sender"
        )
    };
    if words.iter().any(is_harmless) {
        return None;
    }
    let owner =
        node.chain().iter().rev().nth(1).map(|owner| owner.to_lowercase()).unwrap_or_default();
    let is_of_request = matches!(&*owner, "req" | "request" | "r" | "ctx" | "event");
    Some(match words[..] {
        [
            ..,
            "password" | "passwd" | "passphrase" | "secret" | "credentials" | "apikey" | "jwt"
            | "otp" | "authorization" | "bearer",
        ]
        | [
            ..,
            "api" | "secret" | "private" | "signing" | "encryption" | "master" | "access"
            | "stripe",
            "key",
        ]
        | [.., "auth" | "authorization", "header"]
        | [.., "db" | "user" | "admin" | "smtp", "pass" | "pwd"]
        | [.., "session" | "auth", "cookie"]
        | [
            ..,
            "access" | "auth" | "api" | "refresh" | "session" | "bearer" | "id" | "jwt" | "reset"
            | "oauth" | "github" | "slack" | "bot" | "user" | "verification",
            "token",
        ] => Data::Credential,
        ["token"] if is_about_access(node) => Data::Credential,
        ["headers" | "header" | "cookies"] if is_of_request => Data::Credential,
        ["cookie"]
            if matches!(&*owner, "headers" | "get" | "header")
                || node.is(Kind::Index)
                || node.is(Kind::Call) =>
        {
            Data::Credential
        }
        ["environ" | "env"]
            if matches!(&*owner, "os" | "process") && node.arguments().next().is_none() =>
        {
            Data::Credential
        }
        [.., "ssn" | "cvv" | "cvc" | "iban" | "dob" | "birthdate"]
        | [.., "card" | "security" | "passport" | "account", "number"]
        | [.., "credit", "card"]
        | [.., "of", "birth"] => Data::Identity,
        [.., "email" | "phone"]
        | [.., "email" | "home" | "street" | "billing" | "shipping", "address"]
        | [.., "phone" | "mobile", "number"] => Data::Contact,
        ["body" | "form" | "post" | "json"] if is_of_request => Data::Unknown,
        _ => return None,
    })
}

/// Whether a bare `token` is a credential here, and not a lexer's or a model's.
fn is_about_access(node: Node<'_>) -> bool {
    let function = enclosing_function(node);
    let names = function
        .into_iter()
        .flat_map(Node::walk)
        .map(Node::label)
        .chain(function.map(function_name));
    names.flat_map(words).any(|word| {
        word.starts_with("auth") && word != "author"
            || matches!(
                &*word,
                "login"
                    | "bearer"
                    | "jwt"
                    | "oauth"
                    | "session"
                    | "password"
                    | "reset"
                    | "headers"
                    | "user"
                    | "verify"
                    | "refresh"
                    | "issued"
            )
    })
}
