//! Gate `privacy`: credentials and personal data stay out of logs.

mod names;

use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_syntax::{Flags, Kind, Language, Node, Role};

use self::names::Data;
use crate::candidate::Candidate;
use crate::code::{self, receiver};
use crate::suite::is_rust_test_code;
use crate::table::{Check, Run};

pub(crate) static CHECK: Check =
    Check { rules: &[&CREDENTIAL_LOGGED, &PERSONAL_DATA_LOGGED], run: Run::File(scan) };

static CREDENTIAL_LOGGED: Rule = Rule {
    gate: Gate::Privacy,
    name: "credential-logged",
    severity: Severity::Review,
    summary: "A password, token or key is newly written to a log.",
    explanation: "\
Logs are kept longer and read more widely than the data that they describe. A request's headers or \
cookies and the whole environment count too.

The rule goes by the name of the value, never by the words of the message. A value that is masked, \
hashed, cut short or only tested passes, and so do tests.",
    example: "\
--- login.py
 def login(username, password):
+    logger.info(f\"login by {username} with {password}\")
     return accounts.verify(username, password)",
    help: "log an id, or whether the value is set",
};

static PERSONAL_DATA_LOGGED: Rule = Rule {
    gate: Gate::Privacy,
    name: "personal-data-logged",
    severity: Severity::Review,
    summary: "An e-mail address, phone number, card number or the like is newly written to a log.",
    explanation: "\
Personal data in logs escapes the access rules and the deletion that apply to it elsewhere.

A masked or hashed value passes. Contact details that a program prints for its user are a warning, \
and so is a request's whole body.",
    example: "\
--- signup.ts
-console.info(`new customer ${user.id}`);
+console.info(`new customer ${user.email}`);",
    help: "log an id, or a masked form",
};

fn scan(file: &File<'_>) -> Vec<Candidate> {
    let Some(root) = file.code().filter(|_| !paths::is_test(file.path())) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (call, channel) in root.find(Kind::Call).filter_map(|call| Some((call, channel(call)?))) {
        let mut values = Vec::new();
        // Structured loggers take their fields in earlier links of the chain.
        let links = std::iter::successors(Some(call), |&link| {
            receiver(link).filter(|it| it.is(Kind::Call))
        });
        links
            .flat_map(|link| link.all(Role::Argument))
            .for_each(|argument| exposed(argument, call.has(Flags::MACRO), &mut values));
        let sensitive = values
            .into_iter()
            .filter_map(|(node, name)| Some((node, name, names::classify(name, node)?)));
        for (node, name, data) in sensitive.filter(|_| !call.ancestors().any(is_rust_test_code)) {
            let (rule, severity) = match (data, channel) {
                (Data::Credential, _) => (&CREDENTIAL_LOGGED, Severity::Review),
                (Data::Identity, _) | (Data::Contact, Channel::Log) => {
                    (&PERSONAL_DATA_LOGGED, Severity::Review)
                }
                (Data::Contact | Data::Unknown, _) => (&PERSONAL_DATA_LOGGED, Severity::Warning),
            };
            let message = format!(
                "`{name}` is {}",
                if channel == Channel::Log { "written to the log" } else { "printed" }
            );
            found.push(
                Candidate::new(rule, file, node.span(), message)
                    .key(code::words(name).concat())
                    .movable()
                    .at_most(severity),
            );
        }
    }
    found
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Channel {
    Log,
    /// Standard output, which may be a log or a user's screen.
    Print,
}

/// Whether `call` only logs or prints.
pub(crate) fn is_output(call: Node<'_>) -> bool {
    call.is(Kind::Call) && channel(call).is_some()
}

fn channel(call: Node<'_>) -> Option<Channel> {
    const LEVELS: &[&str] = &[
        "log",
        "debug",
        "info",
        "warn",
        "error",
        "exception",
        "critical",
        "fatal",
        "panic",
        "trace",
        "print",
        "verbose",
        "success",
        "msg",
        "dir",
        "table",
    ];
    let name = call.last_name();
    let is_level = || {
        LEVELS.iter().any(|level| {
            name.get(..level.len()).is_some_and(|start| start.eq_ignore_ascii_case(level))
        })
    };
    let is_logger = |owner: &&str| {
        code::words(owner).iter().any(|word| {
            matches!(
                &**word,
                "log"
                    | "logger"
                    | "logging"
                    | "console"
                    | "slog"
                    | "logrus"
                    | "zap"
                    | "klog"
                    | "glog"
                    | "winston"
                    | "pino"
                    | "sugar"
            )
        })
    };
    match (call.language(), name) {
        (Language::Rust, _) if !call.has(Flags::MACRO) => None,
        (Language::Rust, "println" | "print") | (Language::Python, "print" | "pprint") => {
            Some(Channel::Print)
        }
        (Language::Rust, _) => matches!(
            name,
            "eprintln" | "dbg" | "log" | "trace" | "debug" | "info" | "warn" | "error" | "event"
        )
        .then_some(Channel::Log),
        (Language::Go, "Print" | "Printf" | "Println") if call.chain()[0] == "fmt" => {
            Some(Channel::Print)
        }
        _ => {
            (is_level() && call.chain().iter().rev().skip(1).any(is_logger)).then_some(Channel::Log)
        }
    }
}

/// Collects the named values whose content reaches the output when `node` does.
fn exposed<'t>(node: Node<'t>, is_format: bool, values: &mut Vec<(Node<'t>, &'t str)>) {
    const KEEPS_CONTENT: &[&str] = &[
        "str",
        "repr",
        "dict",
        "format",
        "dumps",
        "pformat",
        "stringify",
        "inspect",
        "String",
        "string",
        "Any",
        "Sprintf",
        "Sprint",
        "toString",
        "to_string",
        "clone",
        "as_str",
        "unwrap",
        "strip",
        "trim",
        "lower",
        "toLowerCase",
        "decode",
        "join",
        "items",
        "get_secret_value",
        "expose_secret",
    ];
    let mut descend = |parts: &mut dyn Iterator<Item = Node<'t>>| {
        parts.for_each(|part| exposed(part, is_format, values));
    };
    match node.kind() {
        Kind::Template | Kind::List | Kind::Map => descend(&mut node.items()),
        Kind::Binary if matches!(node.label(), "+" | "%" | "||" | "??") => {
            descend(&mut node.items());
        }
        Kind::Pair | Kind::Spread | Kind::Cast => descend(&mut node.value().into_iter()),
        Kind::If => descend(&mut node.children().filter(|it| it.role() != Role::Condition)),
        Kind::Call if KEEPS_CONTENT.contains(&node.last_name()) => {
            descend(&mut node.all(Role::Argument).chain(receiver(node)));
        }
        Kind::Name | Kind::Member => values.push((node, node.label())),
        Kind::Index => {
            values.extend(node.arguments().next().and_then(Node::as_str).map(|key| (node, key)));
        }
        Kind::Call => {
            let is_lookup = matches!(
                &*node.last_name().to_lowercase(),
                "get" | "getenv" | "header" | "getheader" | "formvalue" | "postform" | "cookie"
            );
            let key = node.arguments().next().and_then(Node::as_str).filter(|_| is_lookup);
            values.extend(
                key.or_else(|| node.all(Role::Argument).next().is_none().then(|| node.last_name()))
                    .map(|name| (node, name)),
            );
        }
        // Rust's format strings name variables themselves.
        Kind::String if is_format => {
            let names =
                node.label().split('{').skip(1).filter_map(|rest| rest.split(['}', ':']).next());
            values.extend(
                names
                    .filter(|name| {
                        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
                    })
                    .map(|name| (node, name)),
            );
        }
        _ => {}
    }
}
