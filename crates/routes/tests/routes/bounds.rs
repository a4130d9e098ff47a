//! Code that would never end, or never stop growing.

use pawl_routes::Cause;

use crate::table;

const APP: &str =
    "from fastapi import APIRouter, FastAPI\napp = FastAPI()\n@app.get('/a')\ndef a(): pass\n";

#[test]
fn runaway_code_ends_and_keeps_the_other_routes() {
    let doubled = |line: &str| line.repeat(80);
    let cases = [
        "def f(app):\n    f(app); f(app); f(app)\nf(app)".to_owned(),
        "while True:\n    app.state.x = 1".to_owned(),
        "class A(A, A): pass\napp.include_router(A(app))".to_owned(),
        "x = []\nx.append(x); x.append(x)\napp.include_router(x, dependencies=x)".to_owned(),
        "r, s = APIRouter(), APIRouter()\nr.include_router(s); s.include_router(r); app.include_router(r)".to_owned(),
        format!("p = '/p'\n{}app.mount(p, app)", doubled("p = p + p\n")),
        format!("l = [1]\n{}for i in l:\n  for j in l:\n    for k in l: app.x(i)", "l = l + l\n".repeat(12)),
        format!("r = APIRouter()\n{}app.include_router(r)", "s = APIRouter(); s.include_router(r); s.include_router(r); r = s\n".repeat(40)),
        format!("from w import w\nv = a\n{}app.add_api_route('/b', v)", doubled("v = w(w(1), v, v)\n")),
    ];
    for case in cases {
        assert_eq!(table(&[("app.py", &format!("{APP}{case}\n"))]).routes[0].path, "/a", "{case}");
    }
}

#[test]
fn a_bound_that_is_reached_is_said() {
    let loops =
        format!("l = [1]\n{}for i in l:\n  for j in l: app.x(i)\n", "l = l + l\n".repeat(12));
    let table = table(&[("app.py", &format!("{APP}{loops}"))]);
    assert_eq!(
        table.unresolved.iter().map(|it| (it.cause, it.line)).collect::<Vec<_>>(),
        [(Cause::Bound, 18)]
    );
}

#[test]
fn files_that_import_each_other_end() {
    let files = [
        ("app.py", &*format!("from b import *\nfrom b import r\n{APP}app.include_router(r)")),
        ("b.py", "from app import *\nfrom app import r"),
    ];
    let table = table(&files);
    assert_eq!((table.routes.len(), table.unresolved[0].cause), (1, Cause::Mount));
}
