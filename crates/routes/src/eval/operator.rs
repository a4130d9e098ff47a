//! Operators, choices between two values, and format strings.

use pawl_syntax::Flags;

use super::{Call, Evaluator, Site, Value, Work};
use crate::path::UNRESOLVED;

impl<'a> Evaluator<'a> {
    /// Applies an operator now, or later if an operand is put off. A unary one ignores `right`.
    pub(super) fn binary(
        &mut self,
        operator: &'a str,
        left: Value<'a>,
        right: Value<'a>,
    ) -> Value<'a> {
        if left.is_later() || right.is_later() {
            return self.later(Work::Binary(operator, left, right));
        }
        self.operate(operator, left, right)
    }

    /// Like [`binary`](Self::binary), but a logical operator gives one of its operands.
    pub(super) fn either(
        &mut self,
        operator: &'a str,
        left: Value<'a>,
        right: Value<'a>,
    ) -> Value<'a> {
        match operator {
            "||" => self.choose(left, left, right),
            "&&" => self.choose(left, right, left),
            "??" => {
                let is_set = self.binary("!=", left, Value::Null);
                self.choose(is_set, left, right)
            }
            _ => self.binary(operator, left, right),
        }
    }

    /// The new value for `old operator= value`. A list grows in place.
    pub(super) fn combine(
        &mut self,
        operator: &'a str,
        old: Value<'a>,
        value: Value<'a>,
    ) -> Value<'a> {
        match old {
            Value::List(list) if operator == "+" && !self.context.is_idle => {
                let items = self.items(value);
                self.extend(list, items);
                old
            }
            _ => self.either(operator, old, value),
        }
    }

    pub(super) fn operate(
        &mut self,
        operator: &'a str,
        left: Value<'a>,
        right: Value<'a>,
    ) -> Value<'a> {
        let known = |truth: Option<bool>| truth.map_or(Value::Unknown, Value::Bool);
        match (operator, left, right) {
            ("!", ..) => known(left.truth().map(|it| !it)),
            ("typeof", ..) => type_name(left),
            ("==" | "===" | "is", ..) => known(left.equals(right)),
            ("!=" | "!==" | "is not", ..) => known(left.equals(right).map(|it| !it)),
            ("in", ..) => known(self.contains(right, left)),
            ("not in", ..) => known(self.contains(right, left).map(|it| !it)),
            ("&&" | "||", ..) => match (left.truth(), right.truth(), Some(operator == "||")) {
                (a, b, decisive) if a == decisive || b == decisive => known(decisive),
                (a, b, _) => known(a.and(b)),
            },
            (_, Value::Int(a), Value::Int(b)) => {
                arithmetic(operator, a, b).unwrap_or(Value::Unknown)
            }
            ("+", Value::List(_), _) | ("+", _, Value::List(_))
                if !matches!(left, Value::Str(_)) =>
            {
                let items = [self.items(left), self.items(right)].concat();
                self.list(items)
            }
            ("+", Value::Str(_), _) | ("+", _, Value::Str(_)) => {
                let text = [self.text(left), self.text(right)].concat();
                self.string(&text.replace("{?}{?}", UNRESOLVED))
            }
            ("%", Value::Str(template), _) => {
                let positional =
                    if let Value::List(_) = right { self.items(right) } else { vec![right] };
                self.format_percents(template, &positional, right)
            }
            // Python's `Path`.
            ("/", Value::Str(a), Value::Str(b)) => self.string(&format!("{a}/{b}")),
            ("|", Value::Object(_), _) => {
                let object = self.object();
                [left, right].into_iter().for_each(|source| self.copy_fields(object, source));
                Value::Object(object)
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn contains(&mut self, collection: Value<'a>, item: Value<'a>) -> Option<bool> {
        if let (Value::Str(whole), Value::Str(part)) = (collection, item) {
            return (!whole.contains(UNRESOLVED) && !part.contains(UNRESOLVED))
                .then(|| whole.contains(part));
        }
        let mut is_sure =
            !matches!(collection, Value::Object(it) if !it.fallbacks.borrow().is_empty());
        for other in self.items(collection) {
            match other.equals(item) {
                Some(true) => return Some(true),
                is_equal => is_sure &= is_equal.is_some(),
            }
        }
        is_sure.then_some(false)
    }

    /// `then` if `condition` holds, and else `otherwise`. Routers and lists cannot wait for that to
    /// be known, since code goes on to add to them.
    pub(super) fn choose(
        &mut self,
        condition: Value<'a>,
        then: Value<'a>,
        otherwise: Value<'a>,
    ) -> Value<'a> {
        match (condition.truth(), then, otherwise) {
            (Some(holds), ..) => {
                if holds {
                    then
                } else {
                    otherwise
                }
            }
            _ if then.equals(otherwise) == Some(true) => then,
            (_, Value::Unknown, Value::Unknown) => Value::Unknown,
            (_, Value::List(a), Value::List(b))
                if then.held_router(2).or(otherwise.held_router(2)).is_some() =>
            {
                let (a, b) = (a.borrow().clone(), b.borrow().clone());
                self.merge_lists(condition, a, b)
            }
            _ if otherwise.held_router(1).is_some() => {
                // The one that is not followed may be the one that is mounted.
                self.escape(&[then], false);
                otherwise
            }
            _ if then.held_router(1).is_some() => then,
            _ => self.later(Work::Choice(condition, then, otherwise)),
        }
    }

    /// Lists of one length are taken for tuples; of others, each item may be there.
    fn merge_lists(
        &mut self,
        condition: Value<'a>,
        mut a: Vec<Value<'a>>,
        b: Vec<Value<'a>>,
    ) -> Value<'a> {
        let is_all_routers = a.iter().chain(&b).all(|it| it.router().is_some());
        self.steps += a.len() * b.len() / 64;
        if a.len() == b.len() && !is_all_routers {
            let pairs = a.into_iter().zip(b);
            let items =
                pairs.filter_map(|(a, b)| self.step(|this| this.choose(condition, a, b))).collect();
            return self.list(items);
        }
        let new: Vec<_> =
            b.into_iter().filter(|&it| a.iter().all(|old| old.equals(it) != Some(true))).collect();
        a.extend(new);
        self.list(a)
    }

    /// Makes a choice that was put off. If the condition stays unknown, a known value wins over an
    /// unknown one, which is how a setting comes to have its default.
    pub(super) fn decide(
        &mut self,
        condition: Value<'a>,
        then: Value<'a>,
        otherwise: Value<'a>,
    ) -> Value<'a> {
        if let Some(holds) = self.force(condition).truth() {
            return if holds { then } else { otherwise };
        }
        match (self.force(then), self.force(otherwise)) {
            (a, b) if a.equals(b) == Some(true) => a,
            (Value::Bool(_), _) | (_, Value::Bool(_)) | (Value::Int(_), Value::Int(_)) => {
                Value::Unknown
            }
            (Value::List(a), Value::List(b)) => {
                let (a, b) = (a.borrow().clone(), b.borrow().clone());
                self.merge_lists(Value::Unknown, a, b)
            }
            (Value::Str(a), Value::Str(b)) => {
                match (a.contains(UNRESOLVED), b.contains(UNRESOLVED)) {
                    (true, false) => Value::Str(b),
                    (false, true) => Value::Str(a),
                    _ => Value::Unknown,
                }
            }
            (value, Value::Null) | (Value::Null, value) => value,
            (value, Value::Unknown) => value,
            (a, b) if b.is_opaque() && !a.is_opaque() => a,
            (_, b) => b,
        }
    }

    /// Python's `%` and Go's `Sprintf`.
    pub(super) fn format_percents(
        &mut self,
        template: &str,
        positional: &[Value<'a>],
        named: Value<'a>,
    ) -> Value<'a> {
        let (mut filled, mut rest, mut positional) = (String::new(), template, positional.iter());
        while let Some((before, gap)) = rest.split_once('%') {
            filled.push_str(before);
            let name = gap.strip_prefix('(').and_then(|it| it.split_once(')'));
            let format = name.map_or(gap, |it| it.1);
            rest =
                format.split_once(|it: char| it.is_alphabetic() || it == '%').map_or("", |it| it.1);
            let value = match name {
                Some((name, _)) => self.get(named, self.keep(name)),
                None if gap.starts_with('%') => Value::Str("%"),
                None => positional.next().copied().unwrap_or(Value::Unknown),
            };
            filled.push_str(self.text(value));
        }
        self.string(&(filled + rest))
    }

    /// Python's `str.format` and Rust's `format!`.
    pub(super) fn format_braces(
        &mut self,
        template: &str,
        positional: &[Value<'a>],
        call: &Call<'a>,
    ) -> Value<'a> {
        let (mut filled, mut rest, mut next) = (String::new(), template, positional.iter());
        while let Some(at) = rest.find(['{', '}']) {
            filled.push_str(&rest[..at]);
            let (brace, gap) = rest[at..].split_at(1);
            if let Some(after) = gap.strip_prefix(brace) {
                filled.push_str(brace);
                rest = after;
                continue;
            }
            let Some((name, after)) = gap.split_once('}') else { return Value::Unknown };
            let value = match name.split([':', '!']).next().unwrap_or_default() {
                "" => next.next().copied(),
                name if let Ok(position) = name.parse::<usize>() => {
                    positional.get(position).copied()
                }
                name => self.named_gap(name, call.keyword(name), call.site),
            };
            filled.push_str(self.text(value.unwrap_or(Value::Unknown)));
            rest = after;
        }
        self.string(&(filled + rest))
    }

    fn named_gap(&mut self, name: &str, keyword: Value<'a>, site: Site<'a>) -> Option<Value<'a>> {
        match keyword {
            Value::Null => {
                site.node.has(Flags::MACRO).then(|| self.look_up(site.scope, self.keep(name)))
            }
            value => Some(value),
        }
    }
}

fn arithmetic<'a>(operator: &str, a: i64, b: i64) -> Option<Value<'a>> {
    Some(match operator {
        "+" => Value::Int(a.checked_add(b)?),
        "-" => Value::Int(a.checked_sub(b)?),
        "*" => Value::Int(a.checked_mul(b)?),
        "<" => Value::Bool(a < b),
        "<=" => Value::Bool(a <= b),
        ">" => Value::Bool(a > b),
        ">=" => Value::Bool(a >= b),
        _ => return None,
    })
}

/// JavaScript's `typeof`.
fn type_name(value: Value<'_>) -> Value<'_> {
    Value::Str(match value {
        Value::Str(_) => "string",
        Value::Int(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "undefined",
        Value::Function(_) | Value::Class(_) => "function",
        _ if value.is_opaque() || value.router().is_some() => return Value::Unknown,
        _ => "object",
    })
}
