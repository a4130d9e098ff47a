//! The fields of schemas that are built by calls or literals: zod, TypeBox and JSON Schema.

use pawl_syntax::{Kind, Role};

use super::{Details, mentions, name_of};
use crate::eval::{Call, Evaluator, Site, Value};
use crate::frameworks::split;
use crate::signs::Family;
use crate::table::Field;

const MAX_DEPTH: usize = 2;

pub(crate) fn fields<'a>(this: &mut Evaluator<'a>, schema: Value<'a>) -> Option<Vec<Field>> {
    fields_at(this, schema, 0)
}

fn fields_at<'a>(this: &mut Evaluator<'a>, schema: Value<'a>, depth: usize) -> Option<Vec<Field>> {
    this.step(|this| match this.force(schema) {
        _ if depth > MAX_DEPTH => None,
        Value::Call(call) => built(this, call, depth),
        schema @ Value::Object(_) => {
            let [properties, required] =
                ["properties", "required"].map(|key| this.get(schema, key));
            let required = this.texts(required);
            shape(this, properties, depth, |_, name, _| required.contains(&name))
        }
        _ => None,
    })?
}

fn shape<'a>(
    this: &mut Evaluator<'a>,
    shape: Value<'a>,
    depth: usize,
    is_required: impl Fn(&mut Evaluator<'a>, &str, Value<'a>) -> bool,
) -> Option<Vec<Field>> {
    let Value::Object(shape) = this.force(shape) else { return None };
    let fields = shape.entries().into_iter().flat_map(|(name, it)| {
        Field::new(name, is_required(this, name, it)).with(fields_at(this, it, depth + 1))
    });
    Some(fields.collect()).filter(|_| shape.fallbacks.borrow().is_empty())
}

fn built<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>, depth: usize) -> Option<Vec<Field>> {
    let (receiver, name) = match call.callee {
        Value::Method(&(receiver, name)) => (receiver, name),
        Value::External(name) => {
            return match split(name).1 {
                "object" | "strictObject" | "looseObject" | "Object" => {
                    shape(this, call.at(0), depth, |this, _, it| is_required(this, it))
                }
                "array" | "Array" | "Optional" | "optional" => fields_at(this, call.at(0), depth),
                _ => None,
            };
        }
        _ => return None,
    };
    let mut fields = fields_at(this, receiver, depth)?;
    let top = |field: &Field| field.name.split('.').next().unwrap_or_default().to_owned();
    match name {
        "partial" if call.arguments.is_empty() => {
            fields
                .iter_mut()
                .filter(|it| !it.name.contains('.'))
                .for_each(|it| it.required = false);
        }
        "pick" | "omit" => {
            let keys: Vec<_> = this.items(call.at(0)).into_iter().map(|it| this.text(it)).collect();
            fields.retain(|it| keys.contains(&&*top(it)) == (name == "pick"));
        }
        "extend" | "merge" => {
            let more = if name == "merge" {
                fields_at(this, call.at(0), depth)
            } else {
                shape(this, call.at(0), depth, |this, _, it| is_required(this, it))
            }?;
            fields.retain(|old| more.iter().all(|new| top(new) != top(old)));
            fields.extend(more);
        }
        "strict" | "passthrough" | "refine" | "superRefine" | "describe" | "openapi"
        | "optional" | "nullable" | "array" | "transform" => {}
        _ => return None,
    }
    Some(fields)
}

/// Whether a chain of calls is known to leave a field required.
fn is_required<'a>(this: &mut Evaluator<'a>, schema: Value<'a>) -> bool {
    let mut link = this.force(schema);
    while let Value::Call(call) = link {
        if matches!(
            name_of(link),
            "optional" | "Optional" | "nullish" | "default" | "catch" | "any" | "unknown"
        ) {
            return false;
        }
        match call.callee {
            Value::Method(&(receiver, _)) => link = receiver,
            // Joi and Yup leave a field optional unless it is marked.
            callee => {
                return matches!(callee, Value::External(name) if mentions(split(name).0, "zod typebox valibot"));
            }
        }
    }
    false
}

/// Takes the schema from middleware such as `validate(schema)` or `zValidator("json", schema)`.
pub(super) fn read_validator<'a>(
    this: &mut Evaluator<'a>,
    layer: Value<'a>,
    details: &mut Details<'a>,
) {
    let Some(call) = layer
        .origin()
        .filter(|it| it.site.family() == Family::Script && mentions(name_of(layer), "valid"))
    else {
        return;
    };
    let part = call
        .arguments
        .iter()
        .find_map(|it| if let Value::Str(part) = it { Some(*part) } else { None });
    let found = call.arguments.iter().find_map(|&it| fields(this, it));
    match part {
        Some("query") => details.query = found,
        None if mentions(name_of(layer), "query") => details.query = found,
        None if mentions(name_of(layer), "param header") => {}
        None | Some("json" | "form" | "body") => details.request = found.or(details.request.take()),
        _ => {}
    }
}

/// The fields of a schema that a handler parses its request's body with.
pub(super) fn parsed_body<'a>(this: &mut Evaluator<'a>, handler: Site<'a>) -> Option<Vec<Field>> {
    let mut calls = handler
        .node
        .find(Kind::Call)
        .filter(|it| matches!(it.last_name(), "parse" | "safeParse" | "parseAsync"));
    let call =
        calls.find(|it| it.arguments().any(|it| matches!(it.last_name(), "body" | "json")))?;
    let schema = this.evaluate(handler.at(call.child(Role::Callee)?.value()?));
    fields(this, schema)
}
