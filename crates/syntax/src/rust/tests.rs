use insta::assert_debug_snapshot;

use crate::{Kind, Language, STACK_SIZE, Tree};

fn parse(text: &str) -> Tree {
    Tree::parse(Language::Rust, text).unwrap()
}

#[test]
fn use_trees_flatten() {
    let text =
        "#![allow(unused)] pub use a::{self, b as c, d::*}; use e as f; extern crate g; mod h;";
    assert_debug_snapshot!(parse(text).root(), @r#"
    Module
      Decorator: Call
        Callee: Name "allow"
        Argument: Name "unused"
      Import "a" EXPORTED
        Binding "self"
        Binding "b"
          Alias: Name "c"
      Import "a::d" EXPORTED
        Binding "*"
      Import "e"
        Alias: Name "f"
      Import "g" EXTERNAL
      Module "h" EXTERNAL
    "#);
}

#[test]
fn macro_arguments_are_expressions() {
    let text = r#"/// Adds.
        #[ignore = "slow"] async fn t(x: &Vec<u8>) {
            assert_eq!(a::b(1).await?.len(), 2);
            info!(user.id = %id, ?token, "hi");
            matches!(x, Some(y) if y)
        }"#;
    assert_debug_snapshot!(parse(text).root(), @r#"
    Module
      Function "t" ASYNC
        Decorator: Call
          Callee: Name "ignore"
          Argument: String "slow"
        Parameter: Parameter "x"
          Type: Index
            Value: Name "Vec"
            Argument: Name "u8"
        Body: Block
          Call MACRO
            Callee: Name "assert_eq"
            Argument: Call
              Callee: Member "len"
                Value: Call
                  Callee: Member "b"
                    Value: Name "a"
                  Argument: Number "1"
            Argument: Number "2"
          Call MACRO
            Callee: Name "info"
            Argument: Pair "user.id"
              Value: Name "id"
            Argument: Name "token"
            Argument: String "hi"
          Call MACRO TAIL
            Callee: Name "matches"
            Argument: Name "x"
            Argument: Other "tokens"
              Name "Some"
              Name "y"
              Name "if"
              Name "y"
    "#);
}

#[test]
fn spans_and_comments_survive_wide_characters() {
    let text = "// é\r\n#[test]\npub fn a() { b('\"', r#\"// \"no\"#, '\\''); /* x /* y */ */ }";
    let tree = parse(text);
    let comments: Vec<_> = tree.comments().iter().map(|span| span.of(text)).collect();
    assert_eq!(comments, ["// é", "/* x /* y */ */"]);
    let first = |kind| tree.root().find(kind).next().unwrap().span().of(text);
    assert_eq!(first(Kind::Function), &text[7..]);
    assert_eq!(first(Kind::Call), "b('\"', r#\"// \"no\"#, '\\'')");
}

#[test]
fn only_real_errors_count() {
    for text in [
        "trait A { fn f(&self, u8, Map<a::B, C>) -> u8; } fn g() { let async = try!(dyn); }",
        "[1, 2, 3]",
        "#!/usr/bin/env cargo\n---\n[dependencies]\n---\nfn main() {}",
        "pub macro m($a:expr) { $a } impl const A for B {} fn f() { let x = &raw const y; }",
        "unsafe extern \"C\" { pub safe fn f(); } fn g() { if let A = b && c {} let _ = async || 1; }",
    ] {
        assert_eq!(parse(text).errors(), [], "{text}");
    }
    for text in ["fn a() {", "fn a() { let x = 1 let y = 2; }", "struct A { a: u8 b: u8 }", "fn"] {
        assert_eq!(parse(text).errors().len(), 1, "{text}");
    }
}

#[test]
fn no_nesting_overflows_the_stack() {
    let run = || {
        for piece in
            ["(", "!", "a+", "a=", "|a,b|", "||", "return ", "&", "x as A<B,", "if a{}else "]
        {
            for count in [1_900, 5_000, 8_000, 16_000, 100_000] {
                let closers = ")".repeat(if piece == "(" { count } else { 0 });
                let text = format!("fn f() {{ {} {{a}} {closers} }}", piece.repeat(count));
                let tree = Tree::parse(Language::Rust, &text);
                assert!(count < 100_000 || tree.is_err(), "{piece}");
            }
        }
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(run).unwrap().join().unwrap();
}
