use crate::depth::is_refused;
use crate::{Language, Tree};

fn errors(language: Language, text: &str) -> usize {
    Tree::parse(language, text).unwrap().errors().len()
}

#[test]
fn lowers_a_module() {
    let text = r#"import a, { type B } from "./a"; // why
export const { c = 1 } = a?.d<any>(`x${e}`, () => <A.B k="v">hi</A.B>);
@Controller() export default class C extends D<E> { @Get() async m(private p?: { q: 1 | null }[]) {} }
"#;
    let tree = Tree::parse(Language::Tsx, text).unwrap();
    assert_eq!(tree.comments().len(), 1);
    insta::assert_debug_snapshot!(tree.root(), @r#"
    Module
      Import "./a"
        Binding "default"
          Alias: Name "a"
        Binding "B" TYPE_ONLY
      Assign "=" EXPORTED DECLARES
        Target: Map
          Pair "c"
            Value: Assign "="
              Target: Name "c"
              Value: Number "1"
        Value: Call
          Callee: Member "d"
            Value: Name "a"
          Type: Name "any"
          Argument: Template
            String "x"
            Name "e"
          Argument: Function
            Body: Block
              Call TAIL JSX
                Callee: Member "B"
                  Value: Name "A"
                Argument: Pair "k"
                  Value: String "v"
                Argument: String "hi"
      Class "C" EXPORTED DEFAULT
        Decorator: Call
          Callee: Name "Controller"
        Base: Index
          Value: Name "D"
          Argument: Name "E"
        Function "m" ASYNC
          Decorator: Call
            Callee: Name "Get"
          Parameter: Parameter "p" DECLARES OPTIONAL
            Type: Index
              Value: Name "Array"
              Argument: Class TYPE_ONLY
                Assign "=" DECLARES
                  Target: Name "q"
                  Type: Binary "|"
                    Number "1"
                    Null
          Body: Block
    "#);
}

#[test]
fn refuses_what_the_compiler_refuses() {
    for text in ["f(", "const a = 1; export const a = 2;", "let a: number = 1;"] {
        assert_eq!(errors(Language::JavaScript, text), 1, "{text}");
    }
    assert_eq!(errors(Language::TypeScript, "return 1;"), 1);
}

#[test]
fn accepts_scripts_modules_and_flow() {
    let texts = [
        "#!/usr/bin/env node\nif (a) return;\nwith (a) { var await = 010; }",
        "import a from 'a' with { type: 'json' }; await a; <a/>;",
        "/* Copyright */\n// @flow\nopaque type A = {| a: ?string |};",
        "var a; var a; { const b = 1; } const b = 2;",
    ];
    for text in texts {
        assert_eq!(errors(Language::JavaScript, text), 0, "{text}");
    }
    assert_eq!(
        errors(Language::TypeScript, "const a = <T>b; type a = 1; export type * from 'c';"),
        0
    );
}

#[test]
fn runaway_nesting_is_too_deep() {
    let cases = [
        ["(", "a", ")"],
        ["!", "a", ""],
        ["a+", "a", ""],
        ["a=", "a", ""],
        ["x=>", "a", ""],
        ["a?b:", "c", ""],
        ["new ", "a", ""],
        ["a:", "b", ""],
        ["`${", "a", "}`"],
        ["<a>,", "", "</a>"],
        ["if(a)b,c;else ", "d", ""],
        ["f<a,", "b", ">"],
    ];
    for case in cases {
        assert!(is_refused(Language::Tsx, case), "{case:?}");
    }
}

#[test]
fn long_flat_code_is_not() {
    let minified = r#"f("((",/[/((]/,`((${a<b}[[`,a/2/*((*/),"#.repeat(20_000) + "0";
    assert_eq!(errors(Language::JavaScript, &minified), 0);
    assert_eq!(errors(Language::TypeScript, &format!("type A = {}", "| 'a'".repeat(9_000))), 0);
}
