//! The functions of standard libraries and compilers that set-up code leans on.

use super::{Call, Evaluator, Value, Work};
use crate::path::UNRESOLVED;

type Function = for<'a> fn(&mut Evaluator<'a>, &'a Call<'a>) -> Value<'a>;

/// When a function runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    /// At once, since it has an effect or costs nothing.
    Now,
    /// Once its arguments are known.
    Pure,
    /// When it is needed, so that no condition rests on what is only a default.
    Setting,
}

impl<'a> Evaluator<'a> {
    pub(super) fn call_external(&mut self, name: &'a str, call: &'a Call<'a>) -> Value<'a> {
        match function(name) {
            Some((Timing::Setting, _)) => self.later(Work::Call(call)),
            Some((Timing::Pure, _)) if call.values().any(Value::is_later) => {
                self.later(Work::Call(call))
            }
            _ => self.run(call),
        }
    }

    pub(super) fn run_external(&mut self, name: &'a str, call: &'a Call<'a>) -> Value<'a> {
        if let Some((_, function)) = function(name) {
            return function(self, call);
        }
        if name.ends_with(".__init__") {
            self.initialize_external(
                call.at(0),
                &Call { arguments: call.from(1).to_vec(), ..call.clone() },
            );
            return Value::Null;
        }
        self.call_framework(name, call).unwrap_or_else(|| {
            self.escape(&call.values().collect::<Vec<_>>(), false);
            Value::Call(call)
        })
    }

    pub(super) fn call_framework(
        &mut self,
        name: &'a str,
        call: &'a Call<'a>,
    ) -> Option<Value<'a>> {
        call.site.family().frameworks().find_map(|framework| (framework.call)(self, name, call))
    }
}

fn function(name: &str) -> Option<(Timing, Function)> {
    use Timing::{Now, Pure, Setting};
    // Compilers put their helpers in each file, or take them from a package.
    Some(match name.trim_start_matches("tslib.").trim_start_matches("std.sync.") {
        "require" | "import" | "importlib.import_module" => (Now, |this, call| this.require(call)),
        "django.utils.module_loading.import_string" | "werkzeug.utils.import_string" => {
            (Now, import_string)
        }
        "__importDefault"
        | "__importStar"
        | "_interopRequireDefault"
        | "_interopRequireWildcard"
        | "__toESM"
        | "__toCommonJS"
        | "Object.freeze"
        | "Promise.resolve"
        | "Promise.all"
        | "types.MappingProxyType"
        | "Some"
        | "Ok"
        | "Arc.new"
        | "Box.new"
        | "String.from"
        | "string"
        | "pathlib.Path"
        | "path.normalize"
        | "os.path.abspath"
        | "os.path.realpath"
        | "url.fileURLToPath"
        | "django.utils.translation.gettext_lazy" => (Now, |_, call| call.at(0)),
        "typing.cast" => (Now, |_, call| call.at(1)),
        "Object.assign" | "__assign" | "_extends" => (Now, assign),
        "Object.defineProperty" => (Now, define_property),
        "__exportStar" => (Now, |_, call| {
            if let Value::Object(exports) = call.at(1) {
                exports.fallbacks.borrow_mut().push(call.at(0));
            }
            Value::Null
        }),
        "__export" => (Now, export_getters),
        "__decorate" => (Now, decorate),
        "__awaiter" => (Now, |this, call| match call.at(3) {
            Value::Function(body) => {
                this.call_now(Value::Function(this.bind(body, call.at(0))), Vec::new(), call.site)
            }
            _ => Value::Unknown,
        }),
        "setattr" => (Now, |this, call| {
            this.set_member(call.at(0), call.at(1), call.at(2));
            Value::Null
        }),
        "getattr" => (Pure, get_attribute),
        "hasattr" => (Pure, |this, call| {
            let (owner, name) = (this.force(call.at(0)), this.text(call.at(1)));
            let is_closed = matches!(owner, Value::Module(_)) && !name.contains(UNRESOLVED);
            this.defined_member(owner, name)
                .map_or(if is_closed { Value::Bool(false) } else { Value::Unknown }, |_| {
                    Value::Bool(true)
                })
        }),
        "isinstance" => (Pure, is_instance),
        "Array.isArray" => (Pure, |this, call| match this.force(call.at(0)) {
            value if value.is_opaque() => Value::Unknown,
            value => Value::Bool(matches!(value, Value::List(_))),
        }),
        "os.getenv" | "os.environ.get" | "os.environ.setdefault" => {
            (Setting, |_, call| call.argument(1, "default").or(Value::Unknown))
        }
        "pydantic.Field" | "dataclasses.field" => {
            (Setting, |this, call| match call.keyword("default_factory") {
                Value::Null => call.argument(0, "default"),
                factory => this.call_now(factory, Vec::new(), call.site),
            })
        }
        "str" | "String" => (Pure, |this, call| this.binary("+", Value::Str(""), call.at(0))),
        "list" | "tuple" | "set" | "frozenset" | "sorted" | "reversed" | "Array.from" | "Set"
        | "itertools.chain" => (Pure, |this, call| {
            let items = call.arguments.iter().flat_map(|&it| this.items(it)).collect();
            this.list(items)
        }),
        "dict" | "Map" | "collections.OrderedDict" => (Pure, |this, call| {
            let object = this.dict(call.keywords.iter().copied());
            this.copy_fields(object, call.at(0));
            Value::Object(object)
        }),
        "len" => (Pure, |this, call| match this.force(call.at(0)) {
            Value::List(items) => Value::Int(items.borrow().len() as i64),
            _ => Value::Unknown,
        }),
        "enumerate" | "Object.entries" => (Pure, |this, call| this.view(call.at(0), "pairs")),
        "lodash.each" | "lodash.forEach" | "lodash.forOwn" | "underscore.each" => {
            (Now, |this, call| {
                for (key, value) in this.pairs(call.at(0)) {
                    this.call_now(call.at(1), vec![value, key], call.site);
                }
                call.at(0)
            })
        }
        "Object.keys" => (Pure, |this, call| this.view(call.at(0), "keys")),
        "Object.values" => (Pure, |this, call| this.view(call.at(0), "values")),
        "vec" => (Now, |this, call| this.list(call.arguments.clone())),
        "append" => (Pure, |this, call| {
            let items = [this.items(call.at(0)), call.from(1).to_vec()].concat();
            this.list(items)
        }),
        "new" => (Now, |this, call| match call.site.node.arguments().next() {
            Some(ty) => this.zero(call.site.at(ty)),
            None => Value::Unknown,
        }),
        "fmt.Sprintf" => (Pure, |this, call| {
            let template = this.text(call.at(0));
            this.format_percents(template, call.from(1), Value::Unknown)
        }),
        "format" => (Pure, |this, call| {
            let template = this.text(call.at(0));
            this.format_braces(template, call.from(1), call)
        }),
        "strings.TrimSuffix" | "strings.TrimRight" => (Pure, |this, call| {
            Value::Str(this.text(call.at(0)).trim_end_matches(this.text(call.at(1))))
        }),
        "path.join" | "path.posix.join" | "path.resolve" | "path.Join" | "os.path.join"
        | "posixpath.join" => (Pure, join),
        "path.dirname" | "os.path.dirname" => {
            (Pure, |this, call| Value::Str(pawl_index::paths::folder(this.text(call.at(0)))))
        }
        "path.basename" => (Pure, |this, call| {
            Value::Str(
                pawl_index::paths::name(this.text(call.at(0)))
                    .trim_end_matches(this.text(call.at(1))),
            )
        }),
        "fs.readdirSync" | "fs/promises.readdir" | "fs.promises.readdir" | "os.listdir" => {
            (Setting, |this, call| {
                this.listing(call.at(0)).map_or(Value::Unknown, |names| {
                    this.list(names.into_iter().map(Value::Str).collect())
                })
            })
        }
        "pkgutil.iter_modules" => (Setting, modules),
        _ => return None,
    })
}

fn import_string<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>) -> Value<'a> {
    let Some((module, name)) = this.text(call.at(0)).rsplit_once(['.', ':']) else {
        return Value::Unknown;
    };
    let module = this.require(&Call::new(call.callee, vec![Value::Str(module)], call.site));
    this.member(module, name, call.site)
}

fn assign<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>) -> Value<'a> {
    if let Value::Object(target) = call.at(0) {
        call.from(1).iter().for_each(|&source| this.copy_fields(target, source));
    }
    call.at(0)
}

fn define_property<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>) -> Value<'a> {
    let value = match this.get(call.at(2), "get") {
        Value::Null => this.get(call.at(2), "value"),
        getter => call_later(this, getter, call),
    };
    this.set_member(call.at(0), call.at(1), value);
    call.at(0)
}

fn call_later<'a>(this: &Evaluator<'a>, getter: Value<'a>, call: &Call<'a>) -> Value<'a> {
    this.later(Work::Call(this.keep_call(Call::new(getter, Vec::new(), call.site))))
}

/// esbuild's `__export(exports, { name: () => value })`.
fn export_getters<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>) -> Value<'a> {
    for (name, getter) in this.pairs(call.at(1)) {
        this.set_member(call.at(0), name, call_later(this, getter, call));
    }
    Value::Null
}

/// TypeScript's `__decorate([…], Class)` and `__decorate([…], Class.prototype, "name")`.
fn decorate<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>) -> Value<'a> {
    let target = match (call.at(1), call.at(2)) {
        (Value::Method(&(Value::Class(it), "prototype")), Value::Str(name)) => {
            this.bases(it);
            it.fields.get(name).unwrap_or(Value::Unknown)
        }
        (class, _) => class,
    };
    if let Value::Class(definition) | Value::Function(definition) = target {
        let decorators = this.items(call.at(0));
        definition.decorators.borrow_mut().extend(decorators.into_iter().rev());
    }
    call.at(1)
}

fn get_attribute<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>) -> Value<'a> {
    let (owner, name) = (this.force(call.at(0)), this.text(call.at(1)));
    let found = this.member(owner, name, call.site);
    match found {
        _ if call.arguments.len() < 3 || owner.router().is_some() => found,
        Value::Unknown if matches!(owner, Value::Module(_)) && !name.contains(UNRESOLVED) => {
            call.at(2)
        }
        _ if found.is_opaque() => this.later(Work::Choice(Value::Unknown, found, call.at(2))),
        _ => found,
    }
}

fn is_instance<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>) -> Value<'a> {
    let own: &[&str] = match this.force(call.at(0)) {
        Value::Str(text) if text != UNRESOLVED => &["str"],
        Value::List(_) => &["list", "tuple", "set", "Sequence", "Iterable"],
        Value::Null => &[],
        _ => return Value::Unknown,
    };
    let is_own = |it: &Value<'a>| matches!(it, Value::External(name) if own.iter().any(|own| name.ends_with(own)));
    Value::Bool(this.flatten(&[call.at(1)]).iter().any(is_own))
}

fn join<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>) -> Value<'a> {
    let parts: Vec<_> =
        call.arguments.iter().map(|&it| this.text(it)).filter(|it| !it.is_empty()).collect();
    this.string(&parts.join("/").replace("///", "/").replace("//", "/"))
}

/// `pkgutil.iter_modules`, whose items are both tuples and objects.
fn modules<'a>(this: &mut Evaluator<'a>, call: &'a Call<'a>) -> Value<'a> {
    let folder = this.items(call.argument(0, "path")).first().copied().unwrap_or(Value::Unknown);
    let Some(names) = this.listing(folder) else { return Value::Unknown };
    let prefix = this.text(call.argument(1, "prefix"));
    let names = names
        .iter()
        .map(|it| it.trim_end_matches(".py"))
        .filter(|it| !it.contains('.') && *it != "__init__");
    let items = names.map(|name| {
        let name = this.string(&[prefix, name].concat());
        Value::Object(this.dict([("name", name), ("1", name), ("ispkg", Value::Unknown)]))
    });
    this.list(items.collect())
}

/// Whether a file's own function of this name is a compiler's helper, which [`function`] knows.
pub(super) fn is_compiler_helper(name: &str) -> bool {
    name.starts_with('_') && function(name).is_some()
}
