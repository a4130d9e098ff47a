//! The status with which a handler answers a request that succeeds.

use pawl_syntax::{Kind, Node, Role};

use crate::eval::{Definition, Evaluator};
use crate::frameworks::is_one_of;
use crate::signs::Family;

/// The status that a constant such as `HTTP_201_CREATED`, `StatusCreated` or `NO_CONTENT` names.
pub(crate) fn named(name: &str) -> Option<u16> {
    if let Some(rest) = name.strip_prefix("HTTP_") {
        return rest.get(..3)?.parse().ok();
    }
    Some(match name {
        "OK" | "StatusOK" => 200,
        "CREATED" | "StatusCreated" => 201,
        "ACCEPTED" | "StatusAccepted" => 202,
        "NO_CONTENT" | "StatusNoContent" => 204,
        "PARTIAL_CONTENT" | "StatusPartialContent" => 206,
        "MOVED_PERMANENTLY" | "StatusMovedPermanently" => 301,
        "FOUND" | "StatusFound" => 302,
        "SEE_OTHER" | "StatusSeeOther" => 303,
        "TEMPORARY_REDIRECT" | "StatusTemporaryRedirect" => 307,
        "UNAUTHORIZED" | "StatusUnauthorized" => 401,
        "FORBIDDEN" | "StatusForbidden" => 403,
        _ => return None,
    })
}

/// The one status of success that a handler's body gives. With none, 200 if it plainly answers.
pub(crate) fn of_handler<'a>(this: &mut Evaluator<'a>, handler: &'a Definition<'a>) -> Option<u16> {
    this.read(handler.site);
    let body = handler.site.node.child(Role::Body)?;
    let mut statuses: Vec<_> =
        body.walk().filter_map(stated).filter(|it| (200..300).contains(it)).collect();
    if body.walk().any(|it| answers_plainly(it, handler.site.node, handler.site.family())) {
        statuses.push(200);
    }
    statuses.dedup();
    if let [only] = statuses[..] { Some(only) } else { None }
}

/// The status that `node` is, where a response takes one.
fn stated(node: Node<'_>) -> Option<u16> {
    let status = match node.kind() {
        Kind::Number => node.label().parse().ok()?,
        Kind::Name | Kind::Member => named(node.label())?,
        _ => return None,
    };
    let parent = node.parent()?;
    let is_status = match parent.kind() {
        Kind::Binary | Kind::Case => false,
        _ if !node.is(Kind::Number) => true,
        Kind::Call => is_one_of(
            "status sendStatus code json text body html writeHead Status WriteHeader JSON String Data HTML make_response",
            parent.last_name(),
        ),
        Kind::Pair => matches!(parent.label(), "status" | "status_code"),
        Kind::Assign => parent
            .child(Role::Target)
            .is_some_and(|it| matches!(it.label(), "statusCode" | "status_code")),
        Kind::List => parent.parent().is_some_and(|it| it.is(Kind::Return)),
        _ => false,
    };
    is_status.then_some(status)
}

/// Whether `handler` itself returns `node`.
fn is_handlers_own(node: Node<'_>, handler: Node<'_>) -> bool {
    node.parent().is_some_and(|it| it.is(Kind::Return))
        && node.ancestors().find(|it| it.is(Kind::Function)) == Some(handler)
}

/// Whether `node` sends a response and leaves its status as it is.
fn answers_plainly(node: Node<'_>, handler: Node<'_>, family: Family) -> bool {
    let sets_status_apart = || {
        let mut earlier = node
            .ancestors()
            .filter(|it| it.is(Kind::Block))
            .take(2)
            .flat_map(Node::items)
            .filter(|it| it.span().end <= node.span().start);
        earlier.any(|it| {
            !it.is(Kind::If)
                && it
                    .walk()
                    .any(|it| is_one_of("status code statusCode status_code writeHead", it.label()))
        })
    };
    match (node.kind(), family) {
        (Kind::Call, Family::Script) => {
            let is_response = matches!(
                node.chain()[..],
                [
                    "res" | "response" | "reply" | "c" | "Response" | "NextResponse",
                    "json" | "send" | "text" | "render"
                ]
            );
            is_response && node.arguments().count() == 1 && !sets_status_apart()
        }
        (Kind::Call, Family::Python) => {
            let is_returned = node.parent().is_some_and(|it| it.is(Kind::Return));
            let is_response = is_one_of(
                "jsonify render_template render JsonResponse JSONResponse Response",
                node.last_name(),
            );
            let has_status = node.entries().any(|it| it.0.starts_with("status"))
                || node.last_name().ends_with("Response") && node.arguments().count() > 1;
            is_returned && is_response && !has_status
        }
        (Kind::Call, Family::Rust) => {
            node.last_name() == "Json" && node.parent().is_some_and(|it| !it.is(Kind::List))
        }
        (Kind::Map, Family::Python | Family::Script) if is_handlers_own(node, handler) => {
            !sets_status_apart()
        }

        _ => false,
    }
}
