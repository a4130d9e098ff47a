use crate::{Kind, Language, Node, TooDeep, Tree};

/// A node on one line, with strings quoted.
fn show(node: Node) -> String {
    let inner = || node.children().map(show).collect::<Vec<_>>().join(" ");
    match node.kind() {
        Kind::Module => inner(),
        Kind::Map => format!("{{{}}}", inner()),
        Kind::List => format!("[{}]", inner()),
        Kind::Pair => format!("{}={}", node.label(), inner()),
        Kind::String => format!("{:?}", node.label()),
        Kind::Null => "null".to_owned(),
        _ => node.label().to_owned(),
    }
}

#[track_caller]
fn check(language: Language, text: &str, expected: &str) {
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let tree = Tree::parse(language, &text).unwrap();
        assert_eq!(tree.errors(), []);
        assert_eq!(show(tree.root()), expected);
    }
}

#[test]
fn json_keeps_order_and_repeated_keys() {
    check(
        Language::Json,
        r#"{"b": [1.5, true], "a": null, "b": "\u00e9"}"#,
        r#"{b=[1.5 true] a=null b="é"}"#,
    );
    check(Language::Jsonc, "// note\n{\"a\": [1,], /* more */}", "{a=[1]}");
    check(Language::Json, " \n", "");
    assert_eq!(Tree::parse(Language::Json, r#"["\uD800", "\udc00"]"#).unwrap().errors(), []);
}

#[test]
fn yaml_has_documents_tags_and_merges() {
    check(
        Language::Yaml,
        "on: [push]\nb: True\n---\n- '1'\n- 1\n-\n",
        r#"{on=["push"] b=true} ["1" 1 null]"#,
    );
    check(Language::Yaml, "a: !Ref x\nb: !!python/name:m.f ''\n", r#"{a="x" b=""}"#);
    check(
        Language::Yaml,
        "a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  x: 3\n",
        "{a={x=1 y=2} b={x=3 y=2}}",
    );
    check(Language::Yaml, "run: |\n  a\n  b\n", r#"{run="a\nb\n"}"#);
}

#[test]
fn toml_tables_nest() {
    check(
        Language::Toml,
        "[z.b]\nc.d = 1\n[[a]]\ne = true\n[z.a]\n",
        "{z={b={c={d=1}} a={}} a=[{e=true}]}",
    );
}

#[test]
fn ini_values_continue() {
    check(
        Language::Ini,
        "top = 1\n[tool:pytest]\n; note\naddopts =\n  -q\n  # off\n  [a]\nx: y=z\n[empty]\n",
        r#"{top="1" tool:pytest={addopts="-q\n[a]" x="y=z"} empty={}}"#,
    );
}

#[test]
fn spans_count_bytes() {
    for (language, text) in [
        (Language::Json, r#"{"é": 0, "k": 42}"#),
        (Language::Yaml, "é: 0\nk: 42\n"),
        (Language::Toml, "'é' = 0\nk = 42\n"),
        (Language::Ini, "é = 0\nk = 42\n"),
    ] {
        let tree = Tree::parse(language, text).unwrap();
        let value = tree.root().items().next().unwrap().get("k").unwrap();
        assert_eq!(value.span().of(text), "42");
    }
}

#[test]
fn broken_data_has_an_error() {
    for (language, text) in [
        (Language::Json, "{\"a\": 1,}"),
        (Language::Json, "// note\n{}"),
        (Language::Json, "[\"a\nb\"]"),
        (Language::Json, "[\"a\" \"b\"]"),
        (Language::Jsonc, "{\"a\": 1 \"b\": 2}"),
        (Language::Yaml, "a: [1\nb: 2\n"),
        (Language::Yaml, "a:\n  b: 1\n c: 2\n"),
        (Language::Yaml, "a:\n\tb: 1\n"),
        (Language::Yaml, "a: b: c\n"),
        (Language::Yaml, "a: *missing\n"),
        (Language::Toml, "a = 1\na = 2\n"),
        (Language::Toml, "a = b\n"),
    ] {
        assert_ne!(Tree::parse(language, text).unwrap().errors(), [], "{text}");
    }
}

#[test]
fn aliases_stop_expanding() {
    let levels: String = (0..40).map(|n| format!("a{0}: &a{0} [*a{n}, *a{n}]\n", n + 1)).collect();
    let tree = Tree::parse(Language::Yaml, &format!("a0: &a0 x\n{levels}")).unwrap();
    assert!(tree.root().walk().count() < 200_000);
}

#[test]
fn deep_nesting_is_refused() {
    let brackets = "[".repeat(100_000);
    let cases = [
        (Language::Json, brackets.clone()),
        (Language::Yaml, brackets.clone()),
        (Language::Yaml, "- ".repeat(100_000)),
        (Language::Toml, format!("a = {brackets}")),
        (Language::Toml, format!("{}a = 1", "a.".repeat(100_000))),
    ];
    let parse = move || cases.map(|(language, text)| Tree::parse(language, &text).err());
    let thread = std::thread::Builder::new().stack_size(crate::STACK_SIZE).spawn(parse).unwrap();
    assert_eq!(thread.join().unwrap(), [Some(TooDeep); 5]);
}

#[test]
fn names_tell_the_format() {
    for (path, language) in [
        ("package.json", Language::Json),
        ("DATA.JSON", Language::Json),
        ("web/tsconfig.app.json", Language::Jsonc),
        ("a/.vscode/tasks.json", Language::Jsonc),
        (".eslintrc", Language::Jsonc),
        (".flake8", Language::Ini),
        ("Pipfile", Language::Toml),
    ] {
        assert_eq!(Language::of(path), Some(language), "{path}");
    }
}
