use crate::depth::is_refused;
use crate::{Language, Tree};

fn parse(text: &str) -> Tree {
    Tree::parse(Language::Python, text).unwrap()
}

#[test]
fn lowers_a_module() {
    let tree = parse(
        r#"from ..a import b as c  # why
@app.get(f"/x/{c}", tags=[1])
async def f(a: list[int] = None, *, b, **rest):
    if 0 < a <= 9:
        return {"k": await g(), b: 2}
    elif not a:
        ...
"#,
    );
    assert_eq!(tree.comments().len(), 1);
    insta::assert_debug_snapshot!(tree.root(), @r#"
    Module
      Import "..a"
        Binding "b"
          Alias: Name "c"
      Function "f" ASYNC
        Decorator: Call
          Callee: Member "get"
            Value: Name "app"
          Argument: Template
            String "/x/"
            Name "c"
          Argument: Pair "tags"
            Value: List
              Number "1"
        Parameter: Parameter "a"
          Type: Index
            Value: Name "list"
            Argument: Name "int"
          Value: Null
        Parameter: Parameter "b" KEYWORD
        Parameter: Parameter "rest" VARIADIC KEYWORD
        Body: Block
          If
            Condition: Binary "&&"
              Binary "<"
                Number "0"
                Name "a"
              Binary "<="
                Name "a"
                Number "9"
            Body: Block
              Return "return"
                Value: Map
                  Pair "k"
                    Value: Call
                      Callee: Name "g"
                  Pair
                    Target: Name "b"
                    Value: Number "2"
            Else: If
              Condition: Unary "!"
                Value: Name "a"
              Body: Block
                Jump "..."
    "#);
}

#[test]
fn refuses_what_python_refuses() {
    for text in [
        "def f(:",
        "return 1",
        "def f(a, a): pass",
        "f(a=1, a=2)",
        "for a in b:\n def f(): break",
        "print 'a'",
    ] {
        assert!(!parse(text).errors().is_empty(), "{text}");
    }
}

#[test]
fn accepts_every_version() {
    let text = "type A[T] = list[T]\nx = t'{a}', f'{'b'}'\nmatch = 1\ntry: pass\nexcept A, B: pass\n\
        while a:\n try: continue\n finally: break\n";
    assert_eq!(parse(text).errors(), []);
}

#[test]
fn runaway_nesting_is_too_deep() {
    let cases = [
        ["(", "a", ")"],
        ["-", "a", ""],
        ["a+", "a", ""],
        ["", "a", ".b()"],
        ["await ", "a", ""],
        ["lambda a,b:", "a", ""],
        ["f'{", "a", "}'"],
        ["", "if a: pass\n", "elif a: pass\n"],
    ];
    for case in cases {
        assert!(is_refused(Language::Python, case), "{case:?}");
    }
}

#[test]
fn long_flat_code_is_not() {
    let text = format!("x = [{}]\ny = '{}'\n", "a + 1, ".repeat(60_000), "(".repeat(9_000));
    assert_eq!(parse(&text).errors(), []);
}
