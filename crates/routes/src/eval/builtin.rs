//! The methods that each language gives its strings, lists, dicts and functions.

use std::cell::RefCell;

use super::{Call, Evaluator, MAX_LENGTH, Object, Site, Value, Work};
use crate::path::UNRESOLVED;
use crate::signs::Family;

type List<'a> = &'a RefCell<Vec<Value<'a>>>;

impl<'a> Evaluator<'a> {
    /// `None` if the language has no such method, as far as set-up code goes.
    pub(super) fn builtin(
        &mut self,
        receiver: Value<'a>,
        name: &'a str,
        call: &'a Call<'a>,
    ) -> Option<Value<'a>> {
        const RUST_CONVERSIONS: &str = "clone into to_string to_owned as_str as_ref unwrap expect";
        match (receiver, name) {
            _ if call.site.family() == Family::Rust
                && RUST_CONVERSIONS.split(' ').any(|it| it == name) =>
            {
                Some(receiver)
            }
            (Value::List(parts), "super") => Some(self.call_super(parts, call)),
            (Value::Method(&(Value::List(parts), "super")), _) => {
                Some(self.call_inherited(parts, name, call))
            }
            (Value::Str(text), _) => self.string_method(text, name, call),
            (Value::List(list), _) => self.list_method(list, name, call),
            (Value::Function(function), "bind" | "call" | "apply") => {
                let bound = Value::Function(self.bind(function, call.at(0)));
                let arguments =
                    if name == "apply" { self.items(call.at(1)) } else { call.from(1).to_vec() };
                Some(if name == "bind" {
                    bound
                } else {
                    self.call_now(bound, arguments, call.site)
                })
            }
            // `router.get.apply(router, arguments)`.
            (Value::Method(&(owner, _)), "bind" | "call" | "apply") if owner.router().is_some() => {
                let arguments =
                    if name == "apply" { self.items(call.at(1)) } else { call.from(1).to_vec() };
                Some(if name == "bind" {
                    receiver
                } else {
                    self.call_now(receiver, arguments, call.site)
                })
            }
            // What is awaited stands for its promise.
            (Value::Object(_), "then") => {
                Some(self.call_now(call.at(0), vec![receiver], call.site))
            }
            (Value::Object(object), _) if object.is_plain() => self.dict_method(object, name, call),
            _ => None,
        }
    }

    /// Python's `super()`, or JavaScript's call of the base's constructor.
    fn call_super(&mut self, parts: List<'a>, call: &'a Call<'a>) -> Value<'a> {
        if call.site.family() == Family::Python {
            call.callee
        } else {
            self.call_inherited(parts, "constructor", call)
        }
    }

    /// Calls a method of a base. `parts` are the instance, and the class that the caller is in.
    fn call_inherited(&mut self, parts: List<'a>, name: &'a str, call: &'a Call<'a>) -> Value<'a> {
        let [this, Value::Class(owner)] = parts.borrow()[..] else { return Value::Unknown };
        let class = match this {
            Value::Object(object) => object.class.get().unwrap_or(owner),
            Value::Class(class) => class,
            _ => owner,
        };
        let callee = match self.inherited_member(class, owner, name) {
            Some(member) => self.as_seen_by(member, this, class),
            None => self.method(this, if name == "constructor" { "__init__" } else { name }),
        };
        self.run(self.keep_call(Call { callee, ..call.clone() }))
    }

    fn string_method(
        &mut self,
        text: &'a str,
        name: &str,
        call: &'a Call<'a>,
    ) -> Option<Value<'a>> {
        if name == "format" {
            return Some(self.format_braces(text, &call.arguments, call));
        } else if name == "join" {
            let parts = self.texts(call.at(0));
            return Some(self.string(&parts.join(text)));
        }
        let argument = self.text(call.at(0));
        let known = |truth| {
            if text.contains(UNRESOLVED) || argument.contains(UNRESOLVED) {
                Value::Unknown
            } else {
                Value::Bool(truth)
            }
        };
        let is_stripped =
            |it: char| if argument.is_empty() { it.is_whitespace() } else { argument.contains(it) };
        Some(match name {
            "lower" | "toLowerCase" | "to_lowercase" => self.string(&text.to_lowercase()),
            "upper" | "toUpperCase" | "to_uppercase" => self.string(&text.to_uppercase()),
            "strip" | "trim" => Value::Str(text.trim_matches(is_stripped)),
            "lstrip" | "trim_start_matches" => Value::Str(text.trim_start_matches(is_stripped)),
            "rstrip" | "trim_end_matches" => Value::Str(text.trim_end_matches(is_stripped)),
            "removeprefix" => Value::Str(text.strip_prefix(argument).unwrap_or(text)),
            "removesuffix" => Value::Str(text.strip_suffix(argument).unwrap_or(text)),
            "startswith" | "startsWith" => known(text.starts_with(argument)),
            "endswith" | "endsWith" => known(text.ends_with(argument)),
            "includes" => known(text.contains(argument)),
            "toString" => Value::Str(text),
            "concat" => {
                call.values().fold(Value::Str(text), |text, part| self.binary("+", text, part))
            }
            "replace" | "replaceAll" => self.replace(text, name, call)?,
            "split"
                if !argument.is_empty()
                    && !text.contains(UNRESOLVED)
                    && call.arguments.len() == 1 =>
            {
                self.list(text.split(argument).map(Value::Str).collect())
            }
            _ => return None,
        })
    }

    fn replace(&mut self, text: &'a str, name: &str, call: &'a Call<'a>) -> Option<Value<'a>> {
        let (old, new) = (self.force(call.at(0)), self.text(call.at(1)));
        Some(match old {
            Value::Str(old) if name == "replace" && call.site.family() == Family::Script => {
                self.string(&text.replacen(old, new, 1))
            }
            Value::Str(old) => self.string(&text.replace(old, new)),
            // The one common pattern takes slashes or an extension off the end.
            Value::Regex(r"\/$" | r"\/+$") if new.is_empty() => {
                Value::Str(text.trim_end_matches('/'))
            }
            Value::Regex(it) if it.starts_with(r"\.") && new.is_empty() => {
                Value::Str(text.rsplit_once('.')?.0)
            }
            _ => return None,
        })
    }

    pub(super) fn extend(&mut self, list: List<'a>, items: Vec<Value<'a>>) {
        let mut list = list.borrow_mut();
        let room = MAX_LENGTH.saturating_sub(list.len());
        list.extend(items.iter().take(room));
        if items.len() > room {
            list[MAX_LENGTH - 1] = Value::Unknown;
        }
    }

    fn list_method(&mut self, list: List<'a>, name: &str, call: &'a Call<'a>) -> Option<Value<'a>> {
        let items = || list.borrow().clone();
        match name {
            "append" | "push" | "add" => self.extend(list, call.arguments.clone()),
            "extend" | "update" => {
                let more = self.items(call.at(0));
                self.extend(list, more);
            }
            "insert" | "unshift" if list.borrow().len() < MAX_LENGTH => {
                let position =
                    if name == "insert" { self.number(call.at(0)).unwrap_or(0) } else { 0 };
                let position =
                    usize::try_from(position).unwrap_or(usize::MAX).min(list.borrow().len());
                list.borrow_mut().insert(position, *call.arguments.last()?);
            }
            "concat" => {
                let more = self.flatten(&call.arguments);
                return Some(self.list([items(), more].concat()));
            }
            "flat" => {
                let flat = self.flatten(&items());
                return Some(self.list(flat));
            }
            "copy" | "slice" | "sort" | "iter" | "into_iter" | "values" | "collect"
                if call.arguments.is_empty() =>
            {
                return Some(self.list(items()));
            }
            "includes" => {
                return Some(
                    self.contains(Value::List(list), call.at(0))
                        .map_or(Value::Unknown, Value::Bool),
                );
            }
            "join" => {
                let (parts, separator) = (self.texts(Value::List(list)), self.text(call.at(0)));
                return Some(self.string(&parts.join(separator)));
            }
            "forEach" | "map" | "flatMap" | "filter" => {
                return Some(self.each(items(), name, call.at(0), call.site));
            }
            _ => return None,
        }
        Some(Value::Null)
    }

    fn each(
        &mut self,
        items: Vec<Value<'a>>,
        name: &str,
        callback: Value<'a>,
        site: Site<'a>,
    ) -> Value<'a> {
        let mut results = Vec::new();
        for (position, item) in (0..).zip(items) {
            let result = self.call_now(callback, vec![item, Value::Int(position)], site);
            match name {
                "filter" if self.force(result).truth() == Some(false) => {}
                "filter" => results.push(item),
                "flatMap" => results.extend(self.flatten(&[result])),
                _ => results.push(result),
            }
        }
        self.list(results)
    }

    fn dict_method(
        &mut self,
        object: &'a Object<'a>,
        name: &str,
        call: &'a Call<'a>,
    ) -> Option<Value<'a>> {
        let dict = Value::Object(object);
        Some(match name {
            "items" | "entries" | "keys" | "values" => self.view(dict, name),
            "get" | "pop" | "setdefault" => {
                let key = self.text(call.at(0));
                match self.defined_member(dict, key) {
                    _ if key.contains(UNRESOLVED) => Value::Unknown,
                    Some(found) if name == "pop" => {
                        object.fields.borrow_mut().shift_remove(key).unwrap_or(found)
                    }
                    Some(Value::Unknown) => {
                        self.later(Work::Default(call.at(1).or(Value::Unknown)))
                    }
                    Some(found) => found,
                    None if name == "setdefault" => {
                        object.set(key, call.at(1)).unwrap_or(call.at(1))
                    }
                    None => call.at(1),
                }
            }
            "set" => {
                self.set_member(dict, call.at(0), call.at(1));
                dict
            }
            "update" | "copy" => {
                let target = if name == "copy" { self.dict(object.entries()) } else { object };
                self.copy_fields(target, call.at(0));
                target.fields.borrow_mut().extend(call.keywords.iter().copied());
                Value::Object(target)
            }
            _ => return None,
        })
    }

    /// The `keys`, the `values` or else the pairs of a collection.
    pub(super) fn view(&mut self, collection: Value<'a>, which: &str) -> Value<'a> {
        let items = self.pairs(collection).into_iter().map(|(key, value)| match which {
            "keys" => key,
            "values" => value,
            _ => self.list(vec![key, value]),
        });
        self.list(items.collect())
    }
}
