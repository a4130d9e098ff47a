//! The fields of the Django REST framework's serializers.

use pawl_syntax::{Kind, Node, Role};

use crate::eval::{Evaluator, Value};
use crate::frameworks::split;
use crate::path::UNRESOLVED;
use crate::table::Field;

/// The fields that a serializer takes in a request, or else those that it gives in a response.
pub(crate) fn fields<'a>(
    this: &mut Evaluator<'a>,
    serializer: Value<'a>,
    is_request: bool,
) -> Option<Vec<Field>> {
    let Value::Class(class) = serializer else { return None };
    let (mut declared, mut is_model) = (Vec::new(), false);
    for ancestor in this.ancestry(class) {
        match ancestor {
            Value::Class(it) => declared.extend(declarations(it.site.node)),
            Value::External(name) if split(name).0 == "rest_framework" => {
                is_model |= name.ends_with("ModelSerializer");
            }
            _ => return None,
        }
    }
    let meta = this.get(serializer, "Meta");
    let [listed, read_only, model] =
        ["fields", "read_only_fields", "model"].map(|key| this.get(meta, key));
    let names =
        if is_model { this.texts(listed) } else { declared.iter().map(|it| it.0).collect() };
    if is_model && (names.is_empty() || names.contains(&"__all__") || names.contains(&UNRESOLVED)) {
        return None;
    }
    let read_only = this.texts(read_only);
    // Options that are given apart may make any field optional.
    let has_options = !this.get(meta, "extra_kwargs").is_null();
    let columns: Vec<_> = if let Value::Class(it) = model {
        declarations(it.site.node).collect()
    } else {
        Vec::new()
    };
    let fields = names.into_iter().filter_map(|name| {
        let own = declared.iter().find(|it| it.0 == name).map(|it| it.1);
        let is_set = |key| own.and_then(|it| it.get(key)).is_some_and(|it| it.label() == "true");
        let is_computed = own
            .is_some_and(|it| matches!(it.last_name(), "SerializerMethodField" | "ReadOnlyField"));
        let is_hidden = if is_request {
            is_set("read_only") || is_computed || read_only.contains(&name)
        } else {
            is_set("write_only")
        };
        let column = columns.iter().find(|it| it.0 == name && !has_options).map(|it| it.1);
        (!is_hidden)
            .then(|| Field::new(name, !is_request || own.or(column).is_some_and(is_required)))
    });
    Some(fields.collect())
}

/// Each field that a class assigns, with the call that makes it.
fn declarations(class: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    class.items().filter_map(|it| {
        Some((it.child(Role::Target)?.label(), it.value().filter(|it| it.is(Kind::Call))?))
    })
}

fn is_required(field: Node<'_>) -> bool {
    let makes_optional = |(key, value): (&str, Node<'_>)| match key {
        "default" => true,
        "required" | "editable" => value.label() != "true",
        "blank" | "null" | "auto_now" | "auto_now_add" => value.label() != "false",
        _ => false,
    };
    !field.entries().any(makes_optional)
        && !field.last_name().contains("Auto")
        && field.last_name() != "BooleanField"
}
