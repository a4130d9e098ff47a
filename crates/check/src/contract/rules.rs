//! The rules of the gate `contract`.

use pawl_core::{Gate, Rule, Severity};

pub(super) static PROMISE_BROKEN: Rule = Rule {
    gate: Gate::Contract,
    name: "promise-broken",
    severity: Severity::Error,
    summary: "The code does not keep a promise of an active spec.",
    explanation: "\
A route is not served, or has another method, status, guard or rate limit, or lacks a field; or a \
file or symbol is not as promised. A promise that the change adds binds at once. One that the base \
already broke is debt, unless `--spec` names its spec.

A draft only warns, unless `--spec` names it. A promise that the change makes impossible to tell \
leaves the verdict `unverified`.",
    example: "\
--- .pawl/specs/menu.spec.yaml
 task_id: menu
 status: active
 endpoints:
   - GET /menu
--- app.py
 from fastapi import FastAPI
 app = FastAPI()
-@app.get(\"/menu\")
+@app.get(\"/menus\")
 def menu():
     return []",
    help: "make the code keep it; only a person can change the promise, with `pawl spec approve`",
};

pub(super) static SPEC_WEAKENED: Rule = Rule {
    gate: Gate::Contract,
    name: "spec-weakened",
    severity: Severity::Error,
    summary: "The change takes back a promise of an active spec.",
    explanation:
        "\
A promise is removed or changed, or its spec is deleted, retired or made a draft again. It is an \
error if the code no longer keeps the promise either, and otherwise needs review.

Rewording, reordering, tightening, and moving a promise to another active spec all pass. \
`pawl spec approve` and `pawl spec retire` write the allowance with which a person lets it through.",
    example: "\
--- .pawl/specs/docs.spec.yaml
 task_id: docs
-status: active
+status: draft
 local_goals:
   - verification: {type: file, path: GUIDE.md}
--- GUIDE.md
-# Guide",
    help: "restore the spec; if this is meant, a person runs `pawl spec approve` or `pawl spec retire`",
};

pub(super) static SPEC_UNAPPROVED: Rule = Rule {
    gate: Gate::Contract,
    name: "spec-unapproved",
    severity: Severity::Review,
    summary: "An active spec promises something other than what was approved.",
    explanation: "\
An approval records a hash of the promises, and this spec's no longer matches it. If the base shows \
that the change only added promises, this is a warning.",
    example: "\
--- .pawl/specs/docs.spec.yaml
+task_id: docs
+status: active
+local_goals:
+  - verification: {type: file, path: LICENSE}
+approval: {approved_by: Dev, hash: \"sha256:0\"}",
    help: "have a person run `pawl spec approve`",
};

pub(super) static SPEC_UNREADABLE: Rule = Rule {
    gate: Gate::Contract,
    name: "spec-unreadable",
    severity: Severity::Error,
    summary: "A spec cannot be read.",
    explanation: "\
Its YAML is malformed, or a key, status, method or type of verification is mistyped. Nobody can say \
what it promises, so this is never debt.

A new key that is like none of Pawl's may be another tool's, and is a warning.",
    example: "\
--- .pawl/specs/menu.spec.yaml
+task_id: menu
+status: active
+endpoints:
+  - {path: /menu, require_auth: true}",
    help: "mend the spec",
};

pub(super) static ROUTE_UNCOVERED: Rule = Rule {
    gate: Gate::Contract,
    name: "route-uncovered",
    severity: Severity::Warning,
    summary: "No spec covers a new route.",
    explanation: "\
It is reported only under `--strict`, where it fails, and only in a repository that has a spec. A \
draft covers a route too.",
    example: "",
    help: "remove the route, or draft a spec for it with `pawl spec from-code`",
};
