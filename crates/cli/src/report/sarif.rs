//! SARIF 2.1.0.

use pawl_core::{Finding, Severity, Verdict};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

pub(super) fn log(verdict: &Verdict) -> Value {
    let mut ids: Vec<_> = verdict.findings.iter().map(rule_id).collect();
    ids.sort();
    ids.dedup();
    let gaps = verdict.unverified.iter().map(|gap| json!({ "level": "error", "message": { "text": format!("{}; {}", gap.message, gap.help) } }));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Pawl",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": ids.iter().map(|id| descriptor(id)).collect::<Vec<_>>(),
            } },
            "invocations": [{
                "executionSuccessful": verdict.unverified.is_empty(),
                "toolExecutionNotifications": gaps.collect::<Vec<_>>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": verdict.findings.iter().map(result).collect::<Vec<_>>(),
            "properties": { "verdict": verdict.verdict, "allowed": verdict.allowed },
        }],
    })
}

fn descriptor(id: &str) -> Value {
    let Ok(&[rule]) = pawl_ops::explain::run(Some(id)).as_deref() else {
        return json!({ "id": id });
    };
    json!({
        "id": id,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": rule.explanation },
        "help": { "text": rule.help },
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}

fn result(finding: &Finding) -> Value {
    const IN_PATH: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    json!({
        "ruleId": rule_id(finding),
        "level": level(finding.severity),
        "message": { "text": format!("{}; {}", finding.message, finding.help) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": utf8_percent_encode(&finding.path, IN_PATH).to_string(), "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": finding.line, "startColumn": finding.column },
        } }],
        // This is the only fingerprint that GitHub reads.
        "partialFingerprints": { "primaryLocationLineHash": finding.id },
        "properties": { "severity": finding.severity },
    })
}

fn rule_id(finding: &Finding) -> String {
    format!("{}/{}", finding.gate, finding.rule)
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Warning { "warning" } else { "error" }
}
