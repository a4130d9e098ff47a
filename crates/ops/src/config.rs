//! `config`: read and change the repository's configuration, or the user's settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pawl_core::{Config, Error, Gate, Result, Settings, parse_toml};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Key};

use crate::{Workspace, files, settings};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Repository,
    User,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Entry {
    pub key: String,
    pub value: Value,
    pub is_default: bool,
}

/// What the file sets, and the defaults for the rest.
pub fn list(workspace: &Workspace, target: Target) -> Result<Vec<Entry>> {
    let (path, text) = read(workspace, target)?;
    validate(target, &text)?;
    let mut entries = BTreeMap::new();
    flatten("", &defaults(target), true, &mut entries);
    flatten("", &parse_toml(&path.to_string_lossy(), &text)?, false, &mut entries);
    Ok(entries.into_values().collect())
}

pub fn get(workspace: &Workspace, target: Target, key: &str) -> Result<Entry> {
    let mut entries = list(workspace, target)?;
    let key = key.replace(['"', '\''], "");
    let found =
        entries.iter().position(|it| it.key == key).map(|position| entries.swap_remove(position));
    let keys: Vec<_> = entries.iter().map(|it| &it.key).collect();
    found.ok_or_else(|| {
        Error::unknown("key", &key, &keys, "`pawl config list` shows the keys that have a value")
    })
}

/// Sets one key, and keeps the file's comments. `value` is TOML, or else taken as a string.
pub fn set(workspace: &Workspace, target: Target, key: &str, value: &str) -> Result<Entry> {
    let typed =
        value.parse::<toml_edit::Value>().ok().map(|value| write(workspace, target, key, value));
    // `true` is a command too, and `2027` a branch.
    match typed {
        Some(Ok(())) => {}
        Some(Err(error)) => write(workspace, target, key, value.into()).map_err(|_| error)?,
        None => write(workspace, target, key, value.into())?,
    }
    get(workspace, target, key)
}

/// Lets this repository's code run for agents where there is no sandbox.
pub fn trust(workspace: &Workspace) -> Result<Entry> {
    let (mut trusted, folder) = (settings::load()?.trusted, workspace.repo()?.common_dir());
    trusted.retain(|it| it != folder);
    let paths = trusted
        .iter()
        .map(PathBuf::as_path)
        .chain([folder])
        .map(|it| it.to_string_lossy().into_owned());
    write(workspace, Target::User, "trusted", paths.collect())?;
    get(workspace, Target::User, "trusted")
}

fn write(workspace: &Workspace, target: Target, key: &str, value: toml_edit::Value) -> Result<()> {
    let (path, text) = read(workspace, target)?;
    files::write(&path, &with(target, &text, key, value)?)
}

/// `text` with `key` set, if a check would accept that.
pub(crate) fn with(
    target: Target,
    text: &str,
    key: &str,
    mut value: toml_edit::Value,
) -> Result<String> {
    let keys: Vec<_> = Key::parse(key).unwrap_or_else(|_| key.split('.').map(Key::new).collect());
    let mut document: DocumentMut = text.parse().map_err(|cause| {
        validate(target, text).err().unwrap_or(Error::usage("cannot read the file").cause(cause))
    })?;
    let mut item = document.as_item_mut();
    for key in &keys {
        if item.is_none() {
            let mut table = toml_edit::Table::new();
            table.set_implicit(true);
            *item = Item::Table(table);
        }
        let table = item
            .as_table_like_mut()
            .ok_or_else(|| Error::usage(format!("`{}` is not below a table", key.get())))?;
        item = table.entry(key.get()).or_insert(Item::None);
    }
    item.as_value().inspect(|old| *value.decor_mut() = old.decor().clone());
    *item = Item::Value(value);

    let new = document.to_string();
    validate(target, &new).map_err(|error| Error {
        message: format!("cannot set `{key}`"),
        hint: error.hint.filter(|it| !it.contains("that line")),
        ..error
    })?;
    Ok(if text.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new })
}

fn read(workspace: &Workspace, target: Target) -> Result<(PathBuf, String)> {
    let path = match target {
        Target::Repository => workspace.root().join(Config::PATH),
        Target::User => {
            settings::path().ok_or_else(|| Error::usage("cannot find your home folder"))?
        }
    };
    Ok((path.clone(), files::read_text(&path)?.unwrap_or_default()))
}

/// Fails as a check would on this text.
fn validate(target: Target, text: &str) -> Result<()> {
    match target {
        Target::Repository => pawl_check::validate_config(text),
        Target::User => parse_toml::<Settings>("settings.toml", text).map(drop),
    }
}

fn defaults(target: Target) -> Value {
    let gates: BTreeMap<_, _> = Gate::ALL.iter().map(|gate| (gate.name(), true)).collect();
    match target {
        Target::Repository => {
            json!({ "gates": gates, "generated": [], "complexity": { "max": Config::default().complexity.max }, "tests": "affected", "timeout": pawl_check::DEFAULT_TIMEOUT, "sandbox": { "network": false } })
        }
        Target::User => json!({ "network": false, "pass_env": [], "trusted": [] }),
    }
}

fn flatten(key: &str, value: &Value, is_default: bool, entries: &mut BTreeMap<String, Entry>) {
    match value {
        Value::Object(members) => members.iter().for_each(|(name, value)| {
            flatten(format!("{key}.{name}").trim_start_matches('.'), value, is_default, entries);
        }),
        Value::String(text) => {
            _ = entries.insert(
                key.to_owned(),
                Entry { key: key.to_owned(), value: crate::redact(text).into(), is_default },
            );
        }
        value => {
            _ = entries.insert(
                key.to_owned(),
                Entry { key: key.to_owned(), value: value.clone(), is_default },
            );
        }
    }
}
