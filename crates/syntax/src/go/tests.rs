use insta::assert_debug_snapshot;

use crate::{Language, STACK_SIZE, Tree};

fn parse(text: &str) -> Tree {
    Tree::parse(Language::Go, text).unwrap()
}

#[test]
fn declarations() {
    let text = r#"package shop
import (f "fmt"; "os")
type Cart struct { Base; ID *int `json:"id"` }
func (c *Cart) Add(a, b int) (int, error) { return 0, nil }"#;
    assert_debug_snapshot!(parse(text).root(), @r#"
    Module "shop"
      Import "fmt"
        Alias: Name "f"
      Import "os"
      Class "Cart" EXPORTED
        Base: Name "Base"
        Assign "=" EXPORTED DECLARES
          Target: Name "ID"
          Type: Name "int" OPTIONAL
          Decorator: String "json:\"id\""
      Function "Add" EXPORTED
        Receiver: Parameter "c"
          Type: Name "Cart" OPTIONAL
        Parameter: Parameter "a"
          Type: Name "int"
        Parameter: Parameter "b"
          Type: Name "int"
        Type: List
          Parameter
            Type: Name "int"
          Parameter
            Type: Name "error"
        Body: Block
          Return "return"
            Value: List
              Number "0"
              Null "nil"
    "#);
}

#[test]
fn statements() {
    let text = r#"package shop
func TestAdd(t *testing.T) {
    for _, c := range []row{{name: "a\n"}} {
        t.Run(c.name, func(t *testing.T) {
            if err := add(); err != nil { t.Skip() }
        })
    }
}"#;
    assert_debug_snapshot!(parse(text).root(), @r#"
    Module "shop"
      Function "TestAdd" EXPORTED
        Parameter: Parameter "t"
          Type: Member "T" OPTIONAL
            Value: Name "testing"
        Body: Block
          Loop "for"
            Target: List
              Name "_"
              Name "c"
            Value: List
              Type: Other "slice"
                Name "row"
              Map
                Pair "name"
                  Value: String "a\n"
            Body: Block
              Call
                Callee: Member "Run"
                  Value: Name "t"
                Argument: Member "name"
                  Value: Name "c"
                Argument: Function
                  Parameter: Parameter "t"
                    Type: Member "T" OPTIONAL
                      Value: Name "testing"
                  Body: Block
                    If
                      Setup: Assign ":=" DECLARES
                        Target: Name "err"
                        Value: Call
                          Callee: Name "add"
                      Condition: Binary "!="
                        Name "err"
                        Null "nil"
                      Body: Block
                        Call
                          Callee: Member "Skip"
                            Value: Name "t"
    "#);
}

#[test]
fn only_real_errors_count() {
    for text in [
        "var a, b, c = new(1 + 2), new([]int), new(f(\"x\"))",
        "var a = new([]int{1})",
        "type Set[T comparable] = map[T]struct{}",
        "func (l *List[T]) Map[U any](f func(T) U) []U { return nil }",
        "func f() { for range 3 {}; make := g; make(1, 2) } // end",
    ] {
        assert_eq!(parse(&format!("package a\n{text}")).errors(), [], "{text}");
    }
    for text in ["func f() {", "func f() { g(1 }", "x := 1", "func f() { a := 1 b := 2 }"] {
        assert_ne!(parse(&format!("package a\n{text}")).errors(), [], "{text}");
    }
}

#[test]
fn no_nesting_overflows_the_stack() {
    let run = || {
        for piece in ["(", "!", "a+", "[]", "func(){", "a.", "T{", "} ) ]", "\"", "a b "] {
            let text = format!("package a\nvar x = {}a", piece.repeat(30_000));
            let tree = Tree::parse(Language::Go, &text);
            assert!(tree.map_or(true, |tree| !tree.errors().is_empty()), "{piece}");
        }
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(run).unwrap().join().unwrap();
}
