//! Gate `secrets`: no credential enters the repository, in any commit of the change.

use pawl_core::{Gate, Rule, Severity};
use pawl_index::{File, paths};
use pawl_secrets::{Kind, Secret};
use rustc_hash::FxHashSet;

use crate::candidate::Candidate;
use crate::change::Change;
use crate::table::{Check, Report, Run};

const RULES: &[&Rule] = &[&PROVIDER_TOKEN, &PRIVATE_KEY, &URL_PASSWORD, &NAMED_SECRET];

pub(crate) static CHECK: Check = Check { rules: RULES, run: Run::AnyFile(in_file) };
pub(crate) static HISTORY: Check = Check { rules: RULES, run: Run::Change(in_history) };

const HELP: &str =
    "read it from the environment or a secret store; if it was ever pushed, revoke it";

static PROVIDER_TOKEN: Rule = Rule {
    gate: Gate::Secrets,
    name: "provider-token",
    severity: Severity::Error,
    summary: "A token in the format of a known provider is written into a file.",
    explanation: "\
Whoever can read the repository, or any copy of it, can use the token. Every commit of the change is \
read, since a later commit that deletes a token leaves it in the history. Tests, docs and generated \
files are read like any other.

Placeholders, keys from providers' documentation and publishable keys pass. A token that only moves \
is debt. No provider is asked whether a token works.",
    example: "\
--- release.py
-TOKEN = os.environ[\"GITHUB_TOKEN\"]
+TOKEN = \"ghp_{{alnum 36}}\"",
    help: HELP,
};

static PRIVATE_KEY: Rule = Rule {
    gate: Gate::Secrets,
    name: "private-key",
    severity: Severity::Error,
    summary: "A private key is written into a file.",
    explanation: "\
PEM, OpenSSH and PGP keys are found as files, inside strings, escaped in JSON and encoded in base64.

Certificates, public keys and a header with no body pass. A test can make its key when it runs.",
    example: "\
--- deploy/signing.pem
+-----BEGIN PRIVATE KEY-----
+{{base64 64}}
+-----END PRIVATE KEY-----",
    help: "keep the key outside the repository; if it was ever pushed, replace it",
};

static URL_PASSWORD: Rule = Rule {
    gate: Gate::Secrets,
    name: "url-password",
    severity: Severity::Error,
    summary: "A URL or a connection string holds a password.",
    explanation: "\
A random password counts on any host. One that a person chose counts on a remote host.

Variables, placeholders and the usual defaults of a local service pass.",
    example: "\
--- settings.py
+DATABASE_URL = \"postgres://orders:{{alnum 22}}@db.shop.internal/orders\"",
    help: HELP,
};

static NAMED_SECRET: Rule = Rule {
    gate: Gate::Secrets,
    name: "named-secret",
    severity: Severity::Error,
    summary: "A random value stands under a name such as `password` or `api_key`.",
    explanation: "\
The name may be a variable, a key, a header, a flag or an environment look-up with a default. In a \
`.env` file or an agent's MCP configuration, a password need not be random, and in `.env` a long random value counts under any name. In tests, where such \
values are often made up, the finding is for review.

Words, placeholders, digests, references, public keys and lock files pass.",
    example: "\
--- .env
+SESSION_SECRET={{alnum 44}}",
    help: HELP,
};

/// One candidate for each value, since a second copy in a file gives nothing more away.
fn in_file(file: &File<'_>) -> Vec<Candidate> {
    let mut seen = FxHashSet::default();
    let secrets = pawl_secrets::scan(file.path(), file.text());
    let distinct = secrets.iter().filter(|secret| seen.insert(secret.value(file.text())));
    distinct.map(|secret| candidate(file, secret)).collect()
}

fn candidate(file: &File<'_>, secret: &Secret) -> Candidate {
    let (rule, message) = match &secret.kind {
        Kind::Token(name) => (&PROVIDER_TOKEN, format!("this {name} is written in the clear")),
        Kind::PrivateKey => (&PRIVATE_KEY, "this private key is written in the clear".to_owned()),
        Kind::UrlPassword => (&URL_PASSWORD, "this address holds a password".to_owned()),
        Kind::Named(name) => {
            (&NAMED_SECRET, format!("`{}` is given a secret", &file.text()[name.clone()]))
        }
    };
    let may_be_made_up = matches!(secret.kind, Kind::Named(_) | Kind::Token("JSON Web Token"))
        && paths::is_test(file.path());
    Candidate::new(rule, file, secret.span.clone().into(), message)
        .key(secret.value(file.text()))
        .movable()
        .at_most(if may_be_made_up { Severity::Review } else { Severity::Error })
}

/// The secrets that a commit of the change wrote, and that neither the base nor the head has.
fn in_history(change: &Change<'_>) -> Report {
    let values = |file: &File<'_>| in_file(file).into_iter().map(|candidate| candidate.key);
    let mut written = Vec::new();
    for (commit, edit) in change.history() {
        let mut found = edit.head.as_ref().map(in_file).unwrap_or_default();
        if let Some(before) = edit.base.as_ref().filter(|_| !found.is_empty()) {
            let old: FxHashSet<_> = values(before).collect();
            found.retain(|candidate| !old.contains(&candidate.key));
        }
        let earlier = edit.base.map(|file| file.entry().clone());
        written.push((commit, earlier, found));
    }
    if written.iter().all(|(.., found)| found.is_empty()) {
        return Report::default();
    }

    let mut known = FxHashSet::default();
    for edit in change.all_edits().filter_map(|edit| change.unignored(&edit)) {
        known.extend(edit.sides().flat_map(values));
    }
    // A file that the change edited and then put back is in no edit, but its secrets are old.
    let earlier =
        written.iter().filter_map(|(_, earlier, _)| change.base.file(earlier.as_ref()?.path()));
    known.extend(earlier.flat_map(|file| values(&file)));

    let mut buried = Vec::new();
    for (commit, _, found) in written {
        let commit = format!("{:.10}", commit.to_string());
        for mut candidate in found.into_iter().filter(|it| known.insert(it.key.clone())) {
            candidate.message += &format!(" in commit {commit}");
            buried.push(candidate.help(format!(
                "deleting it later leaves it in the history: rewrite {commit}, or revoke the secret"
            )));
        }
    }
    buried.into()
}
