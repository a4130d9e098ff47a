//! FastAPI's dependencies.

use pawl_syntax::{Kind, Role};

use crate::eval::{Call, Definition, Evaluator, Site, Value};
use crate::frameworks::{external_call, split};

/// How deep dependencies of dependencies are followed.
const MAX_DEPTH: usize = 8;

/// The `Depends(…)`, `Query(…)` or the like that a parameter has as its default or in its type.
pub(crate) fn marker<'a>(this: &mut Evaluator<'a>, parameter: Site<'a>) -> Option<Value<'a>> {
    let default = parameter
        .node
        .value()
        .filter(|it| matches!(it.kind(), Kind::Call | Kind::Name | Kind::Member));
    let parts = default.into_iter().chain(parameter.node.child(Role::Type));
    parts.into_iter().find_map(|node| {
        let value = this.evaluate(parameter.at(node));
        marker_in(this, value, 0)
    })
}

fn marker_in<'a>(this: &mut Evaluator<'a>, value: Value<'a>, depth: usize) -> Option<Value<'a>> {
    let (name, call) = external_call(this, value).filter(|_| depth < MAX_DEPTH)?;
    if name == "Annotated" {
        return call.arguments.iter().rev().find_map(|&part| marker_in(this, part, depth + 1));
    }
    matches!(call.callee, Value::External(name) if split(name).0 == "fastapi")
        .then_some(Value::Call(call))
}

/// `marker`, with the parameter's type as its dependency if it names none.
pub(crate) fn completed<'a>(
    this: &mut Evaluator<'a>,
    marker: Value<'a>,
    ty: Option<Site<'a>>,
) -> Value<'a> {
    let (Value::Call(call), Some(ty)) = (marker, ty) else { return marker };
    if !call.argument(0, "dependency").is_null() {
        return marker;
    }
    let ty = this.resolve(ty);
    let class = ty.origin().map_or(ty, |annotated| annotated.at(0));
    Value::Call(this.keep_call(Call { arguments: vec![class], ..call.clone() }))
}

/// What `layer` depends on, if it is a `Depends` or a `Security`.
pub(crate) fn target<'a>(layer: Value<'a>) -> Option<Value<'a>> {
    let call = layer.peek().origin()?;
    let is_dependency = matches!(call.callee, Value::External(name) if matches!(split(name).1, "Depends" | "Security"));
    is_dependency.then(|| call.argument(0, "dependency"))
}

/// `dependency`, or what the app overrides it with.
pub(crate) fn in_effect<'a>(this: &mut Evaluator<'a>, dependency: Value<'a>) -> Value<'a> {
    let mut overrides = this.memos.overrides.clone().into_iter();
    let found = overrides.rfind(|it| this.force(it.0).equals(this.force(dependency)) == Some(true));
    found.map_or(dependency, |it| it.1)
}

/// Notes `app.dependency_overrides[…] = value`, if it surely holds for as long as the app does.
pub(crate) fn note_override<'a>(
    this: &mut Evaluator<'a>,
    target: Site<'a>,
    value: Value<'a>,
) -> Option<()> {
    const NAME: &str = "dependency_overrides";
    let app = target.node.value().filter(|it| it.label() == NAME)?.value()?;
    let id = this.evaluate(target.at(app)).peek().router()?;
    let (made, block) = (this.routers[id].site, target.node.parent()?.parent()?);
    let is_beside_app = made.path() == target.path() && made.node.parent()?.parent()? == block;
    let is_undone = block
        .find(Kind::Member)
        .any(|it| it.label() == NAME && it.parent().is_none_or(|it| it.role() != Role::Target));
    let may_be_skipped = block
        .walk_until(|it| it.is(Kind::Function))
        .take_while(|&it| it != target.node)
        .any(|it| it.is(Kind::Return));
    if is_beside_app && !is_undone && !may_be_skipped {
        let key = this.evaluate(target.at(target.node.child(Role::Argument)?));
        this.routers[id].overrides.push((key, value));
    }
    Some(())
}

/// The function that runs when `value` is a dependency.
pub(crate) fn function<'a>(
    this: &mut Evaluator<'a>,
    value: Value<'a>,
) -> Option<&'a Definition<'a>> {
    let function = match this.force(value) {
        class @ Value::Class(_) => this.get(class, "__init__"),
        object @ Value::Object(_) => this.get(object, "__call__"),
        other => other,
    };
    if let Value::Function(function) = function { Some(function) } else { None }
}

/// The dependencies among a function's parameters.
pub(crate) fn of_parameters<'a>(
    this: &mut Evaluator<'a>,
    function: &'a Definition<'a>,
) -> Vec<Value<'a>> {
    let parameters = function.site.node.all(Role::Parameter).map(|it| function.site.at(it));
    let markers = parameters.filter_map(|parameter| {
        let marker = marker(this, parameter).filter(|&it| target(it).is_some())?;
        Some(completed(this, marker, parameter.node.child(Role::Type).map(|it| parameter.at(it))))
    });
    markers.collect()
}

/// Adds the parameters of a dependency and of its own. `None` if it may read any of the path's.
pub(crate) fn add_parameter_names<'a>(
    this: &mut Evaluator<'a>,
    layer: Value<'a>,
    names: &mut Vec<&'a str>,
) -> Option<()> {
    let mut waiting = vec![layer];
    for _ in 0..MAX_DEPTH * MAX_DEPTH {
        let Some(layer) = waiting.pop() else { return Some(()) };
        let Some(target) =
            target(layer).map(|it| this.force(it)).filter(|it| !matches!(it, Value::Call(_)))
        else {
            continue;
        };
        let function = function(this, target)?;
        for parameter in function.site.node.all(Role::Parameter) {
            if parameter.child(Role::Type).is_some_and(|it| it.label() == "Request") {
                return None;
            }
            names.push(parameter.label());
        }
        waiting.extend(of_parameters(this, function));
    }
    None
}
