//! How requests come to the routers that nothing was seen to mount.
//!
//! To call a router unmounted is an accusation, so any doubt about what was not followed makes its
//! place unknown instead.

use pawl_syntax::{Kind, Node, Role};
use rustc_hash::FxHashSet;

use crate::eval::Evaluator;
use crate::graph::{Item, Nature, Router, RouterId};
use crate::signs::Family;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// It is an entry point.
    Root,
    Unknown,
    Unserved,
}

/// The routers at which a walk starts, entry points first.
pub(crate) fn starts(evaluator: &Evaluator<'_>) -> Vec<(RouterId, Reach)> {
    let all = &evaluator.routers;
    let routers = || all.iter().enumerate().filter(|(_, it)| evaluator.stands(it.run));
    let entries = || {
        let entries = routers().flat_map(|(_, it)| it.entries.iter().map(move |entry| (it, entry)));
        entries.filter(|it| evaluator.stands(it.1.run))
    };
    // An app that can be mounted on one that somebody else might pass is still an app.
    let mounts = entries().filter_map(|(parent, entry)| match entry.item {
        Item::Mount(id, _) if !(parent.is_assumed && all[id].nature == Nature::App) => Some(id),
        _ => None,
    });
    let mounted: FxHashSet<_> = mounts.collect();
    let unresolved = entries().filter(|it| matches!(it.1.item, Item::Unresolved));
    let open: FxHashSet<Family> = unresolved.map(|it| it.0.framework.family).collect();
    let apps = || routers().filter(|(id, it)| is_app(it) && !mounted.contains(id));
    let with_app: FxHashSet<_> = apps().map(|it| it.1.framework.name).collect();
    let largest = apps().max_by_key(|it| size(all, it.0)).map(|it| it.0);

    let starts = routers().filter(|(id, _)| !mounted.contains(id)).map(|(id, router)| {
        let family = router.framework.family;
        let is_doubtful = open.contains(&family) || evaluator.doubts.contains(&family);
        // A small app from a factory with no caller is likely what an unresolved mount mounts.
        let may_be_inner = router.run != 0
            && open.contains(&family)
            && !has_unresolved_mount(router)
            && largest != Some(id);
        let reach = match router.nature {
            _ if is_app(router) && is_replaced(router) => Reach::Unserved,
            _ if is_app(router) && may_be_inner => Reach::Unknown,
            _ if is_app(router) => Reach::Root,
            Nature::Part if router.framework.name == "django" && !is_doubtful => Reach::Unserved,
            Nature::Part => Reach::Unknown,
            // With no app in sight this is a library, whose routers are its entry points.
            _ if !with_app.contains(router.framework.name) => Reach::Root,
            Nature::App if is_doubtful => Reach::Root,
            _ if is_doubtful || router.has_escaped => Reach::Unknown,
            _ => Reach::Unserved,
        };
        (id, reach)
    });
    let mut starts: Vec<_> = starts.collect();
    starts.sort_by_key(|it| it.1);
    starts
}

fn is_app(router: &Router<'_>) -> bool {
    !router.is_assumed
        && (router.nature == Nature::App || router.nature == Nature::Either && router.has_escaped)
}

/// Whether a Python module gives the app's variable to a new app, having kept the old one nowhere.
fn is_replaced(app: &Router<'_>) -> bool {
    let Some(made) = app.site.node.parent().filter(|it| it.is(Kind::Assign)) else { return false };
    let module = made.parent().filter(|it| it.is(Kind::Module));
    let (Some(module), Some(variable)) = (module, app.variable) else { return false };
    if app.has_escaped
        || app.framework.family != Family::Python
        || made.all(Role::Target).count() > 1
    {
        return false;
    }
    let mut uses = module
        .items()
        .skip_while(|&it| it != made)
        .skip(1)
        .flat_map(|statement| statement.find(Kind::Name).filter(|it| it.label() == variable));
    let is_set_up = |name: &Node<'_>| {
        name.parent().is_some_and(|it| {
            it.is(Kind::Member) && it.role() == Role::Callee && it.label() != "run"
        })
    };
    let next = uses.find(|it| !is_set_up(it)).filter(|it| it.role() == Role::Target);
    next.and_then(Node::parent)
        .filter(|it| it.parent() == Some(module))
        .and_then(Node::value)
        .is_some_and(|new| {
            new.last_name() == app.site.node.last_name()
                && new.walk().all(|it| it.label() != variable)
        })
}

fn has_unresolved_mount(router: &Router<'_>) -> bool {
    router.entries.iter().any(|it| matches!(it.item, Item::Unresolved))
}

/// How many entries a router has, with those of all that it mounts.
fn size(routers: &[Router<'_>], id: RouterId) -> usize {
    crate::graph::reachable(routers, vec![id]).iter().map(|&it| routers[it].entries.len()).sum()
}
