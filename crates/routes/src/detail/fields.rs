//! The fields that a type declares: Pydantic models, TypeScript types, and Go and Rust structs.

use pawl_syntax::{Flags, Kind, Node, Role};

use super::Details;
use crate::eval::{Definition, Evaluator, Site, Value};
use crate::frameworks::split;
use crate::signs::Family;
use crate::table::Field;

/// How many levels of nested objects are listed.
const MAX_DEPTH: usize = 2;

/// Types that hold, or stand for, the one that they are given.
const WRAPPERS: &[&str] = &[
    "Optional",
    "Annotated",
    "list",
    "List",
    "Sequence",
    "Iterable",
    "Required",
    "NotRequired",
    "Array",
    "Promise",
    "Readonly",
    "Option",
    "Vec",
    "Box",
];

impl Field {
    pub(crate) fn new(name: &str, required: bool) -> Self {
        Self { name: crate::path::without_secret(name).into_owned(), required, is_expanded: false }
    }

    /// This field, and then those of the object that it holds.
    pub(crate) fn with(self, inner: Option<Vec<Self>>) -> Vec<Self> {
        let nested = inner
            .iter()
            .flatten()
            .map(|it| Self { name: format!("{}.{}", self.name, it.name), ..*it });
        [Self { is_expanded: inner.is_some(), ..self.clone() }].into_iter().chain(nested).collect()
    }
}

/// The type inside any list, option or pointer.
fn plain(mut ty: Node<'_>) -> Node<'_> {
    loop {
        let mut parts = ty.items().filter(|it| !it.is(Kind::Null));
        let inner = match ty.kind() {
            Kind::Index if ty.value().is_some_and(|it| WRAPPERS.contains(&it.label())) => {
                ty.child(Role::Argument)
            }
            Kind::Other if ty.label() == "slice" => ty.items().last(),
            Kind::Binary if ty.label() == "|" => parts.next().filter(|_| parts.next().is_none()),
            _ => None,
        };
        let Some(inner) = inner else { return ty };
        ty = inner;
    }
}

pub(crate) fn plain_name(ty: Node<'_>) -> &str {
    let ty = plain(ty);
    if ty.is(Kind::Index) { ty.value().map_or("", Node::label) } else { ty.label() }
}

pub(crate) fn of_type<'a>(this: &mut Evaluator<'a>, ty: Site<'a>) -> Option<Vec<Field>> {
    of_type_at(this, ty, 0)
}

fn of_type_at<'a>(this: &mut Evaluator<'a>, ty: Site<'a>, depth: usize) -> Option<Vec<Field>> {
    let node = plain(ty.node);
    let node = if node.is(Kind::Index) { node.value()? } else { node };
    let value = matches!(node.kind(), Kind::Name | Kind::Member | Kind::Class)
        .then(|| this.evaluate(ty.at(node)))?;
    of_value_at(this, value, depth)
}

pub(crate) fn of_value<'a>(this: &mut Evaluator<'a>, model: Value<'a>) -> Option<Vec<Field>> {
    of_value_at(this, model, 0)
}

fn of_value_at<'a>(this: &mut Evaluator<'a>, model: Value<'a>, depth: usize) -> Option<Vec<Field>> {
    let Value::Class(class) = this.force(model) else { return None };
    let key = (class.site.key(), depth);
    if let Some(known) = this.memos.fields.get(&key) {
        return known.clone();
    }
    let fields = of_class(this, class, depth);
    this.memos.fields.insert(key, fields.clone());
    fields
}

fn of_class<'a>(
    this: &mut Evaluator<'a>,
    class: &'a Definition<'a>,
    depth: usize,
) -> Option<Vec<Field>> {
    let (family, ancestry) = (class.site.family(), this.ancestry(class));
    let mut is_model = family != Family::Python
        || class.site.node.all(Role::Decorator).any(|it| it.last_name() == "dataclass");
    let mut members: Vec<(&str, Vec<Field>)> = Vec::new();
    for ancestor in ancestry.into_iter().rev() {
        match ancestor {
            Value::Class(ancestor) => {
                for node in ancestor.site.node.items() {
                    let Some((name, field, ty)) = declared(node, family) else { continue };
                    let inner = ty
                        .filter(|_| depth < MAX_DEPTH)
                        .and_then(|ty| of_type_at(this, ancestor.site.at(ty), depth + 1));
                    members.retain(|it| it.0 != name);
                    let is_flat = family == Family::Rust && has_attribute(node, "flatten");
                    members.push((name, if is_flat { inner? } else { field.with(inner) }));
                }
            }
            Value::External(name)
                if matches!(split(name).1, "BaseModel" | "SQLModel" | "TypedDict") =>
            {
                is_model = true;
            }
            Value::External(name) if matches!(split(name).1, "Generic" | "ABC") => {}
            // A base that cannot be read may have any fields.
            _ => return None,
        }
    }
    // A Rust enum, or a struct with no names, has no fields of a kind that is listed.
    let is_record = |it: Node<'_>| {
        it.is(Kind::Assign) && it.child(Role::Type).is_some_and(|ty| !ty.is(Kind::Class))
    };
    let is_listed = family != Family::Rust || class.site.node.items().all(is_record);
    (is_model && is_listed).then(|| members.into_iter().flat_map(|it| it.1).collect())
}

/// A member's name in code, its field, and its type; `None` if it is not sent.
fn declared(member: Node<'_>, family: Family) -> Option<(&str, Field, Option<Node<'_>>)> {
    if member.is(Kind::Function) {
        let is_computed = member.all(Role::Decorator).any(|it| it.last_name() == "computed_field");
        return is_computed.then(|| (member.label(), Field::new(member.label(), false), None));
    }
    let (name, ty) = (member.child(Role::Target)?.label(), member.child(Role::Type)?);
    let outer = ty.value().map_or("", Node::label);
    let field = match family {
        Family::Python
            if name.starts_with('_') || name == "model_config" || outer == "ClassVar" =>
        {
            return None;
        }
        Family::Python => python_field(member, name, ty)?,
        Family::Script if member.has(Flags::STATIC) => return None,
        Family::Script => {
            let is_optional = member.has(Flags::OPTIONAL)
                || member.all(Role::Decorator).any(|it| it.last_name() == "IsOptional");
            Field::new(name, !is_optional && member.value().is_none())
        }
        Family::Go => go_field(member, name)?,
        Family::Rust if has_attribute(member, "skip") => return None,
        Family::Rust => {
            let has_default = has_attribute(member, "default")
                || member.parent().is_some_and(|it| has_attribute(it, "default"));
            Field::new(&rust_name(member, name), outer != "Option" && !has_default)
        }
    };
    Some((name, field, Some(ty)))
}

fn python_field(member: Node<'_>, name: &str, ty: Node<'_>) -> Option<Field> {
    let is_options =
        |it: &Node<'_>| it.is(Kind::Call) && matches!(it.last_name(), "Field" | "field");
    let options = member.value().into_iter().chain(ty.all(Role::Argument)).find(is_options);
    let is_excluded =
        options.and_then(|it| it.get("exclude")).is_some_and(|it| it.label() == "true");
    if is_excluded || member.value().is_some_and(|it| it.last_name() == "Relationship") {
        return None;
    }
    let is_partial = member.parent()?.get("total").is_some()
        || ty.value().is_some_and(|it| it.label() == "NotRequired");
    let required = !is_partial
        && member.value().is_none_or(|it| is_options(&it))
        && options.is_none_or(has_no_default);
    let alias = options.and_then(|it| it.get("alias").or(it.get("serialization_alias"))?.as_str());
    Some(Field::new(alias.unwrap_or(name), required))
}

/// Whether a call such as `Field(…)` or `Query(…)` leaves its field without a default.
pub(crate) fn has_no_default(call: Node<'_>) -> bool {
    call.get("default_factory").is_none()
        && call.arguments().next().or(call.get("default")).is_none_or(|it| it.is(Kind::Jump))
}

fn go_field(member: Node<'_>, name: &str) -> Option<Field> {
    let tags = member.child(Role::Decorator).map_or("", Node::label);
    let tag = |key: &str| {
        tags.split_once(&format!("{key}:\""))
            .and_then(|it| it.1.split('"').next())
            .unwrap_or_default()
    };
    let sent = tag("json").split(',').next().filter(|it| !it.is_empty()).unwrap_or(name);
    let required =
        ["binding", "validate"].iter().any(|key| tag(key).split(',').any(|it| it == "required"));
    (member.has(Flags::EXPORTED) && sent != "-").then(|| Field::new(sent, required))
}

fn serde_attributes(item: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    item.all(Role::Decorator).filter(|it| it.last_name() == "serde")
}

fn has_attribute(item: Node<'_>, name: &str) -> bool {
    serde_attributes(item).flat_map(|it| it.all(Role::Argument)).any(|it| it.label() == name)
}

fn rust_name(member: Node<'_>, name: &str) -> String {
    let option = |item, key| serde_attributes(item).find_map(|it| it.get(key)?.as_str());
    match (option(member, "rename"), member.parent().and_then(|it| option(it, "rename_all"))) {
        (Some(renamed), _) => renamed.to_owned(),
        (_, Some("camelCase")) => {
            name.split('_').enumerate().fold(String::new(), |all, (position, word)| {
                let (first, rest) =
                    word.split_at_checked(usize::from(position > 0)).unwrap_or(("", word));
                all + &first.to_uppercase() + rest
            })
        }
        (_, Some("kebab-case")) => name.replace('_', "-"),
        _ => name.to_owned(),
    }
}

/// Finds the structs that a Go handler decodes its request into and encodes its answer from.
pub(super) fn read_go_handler<'a>(
    this: &mut Evaluator<'a>,
    handler: Site<'a>,
    details: &mut Details<'a>,
) {
    let mut responses = Vec::new();
    for call in handler.node.find(Kind::Call) {
        let Some(argument) = call.arguments().last() else { continue };
        let mut fields =
            || go_type(handler.node, argument).and_then(|ty| of_type(this, handler.at(ty)));
        let is_failure = || {
            call.arguments().next().is_some_and(|it| {
                it != argument
                    && !it.label().starts_with('2')
                    && super::status::named(it.label()).is_none_or(|it| it >= 300)
            })
        };
        match call.last_name() {
            "Bind" | "BindJSON" | "ShouldBind" | "ShouldBindJSON" | "Decode" => {
                details.request = fields();
            }
            "BindQuery" | "ShouldBindQuery" => details.query = fields(),
            "JSON" | "IndentedJSON" | "Encode" if !is_failure() => responses.push(fields()),
            _ => {}
        }
    }
    responses.dedup();
    details.response = responses.pop().filter(|_| responses.is_empty()).flatten();
}

/// The type of a literal, or of the local variable that `value` names or points to.
fn go_type<'a>(function: Node<'a>, value: Node<'a>) -> Option<Node<'a>> {
    let pointee = |it: Node<'a>| if it.is(Kind::Unary) { it.value() } else { Some(it) };
    let value = pointee(value)?;
    value.child(Role::Type).or_else(|| {
        let is_declaration = |it: &Node<'_>| {
            value.is(Kind::Name)
                && it.child(Role::Target).is_some_and(|it| it.label() == value.label())
        };
        let declaration = function.find(Kind::Assign).find(is_declaration)?;
        declaration.child(Role::Type).or_else(|| pointee(declaration.value()?)?.child(Role::Type))
    })
}
