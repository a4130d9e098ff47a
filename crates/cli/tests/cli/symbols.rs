//! `symbols` and `map`.

use insta::assert_snapshot;
use pawl_testkit::{Scratch, expand};

use crate::repo;

fn shop() -> Scratch {
    repo(&[
        (
            "app.py",
            "from fastapi import Depends, FastAPI\nfrom fastapi.security import HTTPBearer\nfrom cart import Cart, total\n\napp = FastAPI()\n\n@app.post('/pay', dependencies=[Depends(HTTPBearer())])\ndef pay(cart: Cart):\n    return total(cart)\n",
        ),
        (
            "cart.py",
            "from money import cents\n\nclass Cart(Base):\n    __tablename__ = 'carts'\n\n    def add(\n        self,\n        sku: str,\n    ) -> int:\n        return cents(1)\n\ndef total(cart):\n    return cents(cart.add('a'))\n",
        ),
        (
            "money.py",
            "def unused():\n    return 1\n\ndef cents(amount):\n    return amount * 100\n",
        ),
        (
            "web/ui.tsx",
            "export interface Props { a: number }\nexport const Menu = (props: Props) => <nav id=\"menu\" />;\n",
        ),
        (
            "store/store.go",
            "package store\n\ntype Store struct{}\n\nfunc (s *Store) Open() error { return nil }\n",
        ),
        (
            "src/lib.rs",
            "pub struct Id;\nimpl Id {\n    #[inline]\n    pub fn new() -> Self { Id }\n}\n",
        ),
        (
            "schema.sql",
            "-- CREATE TABLE no (a int);\nCREATE TABLE IF NOT EXISTS public.\"orders\" (\n  id int\n);\n",
        ),
        ("config.yaml", "server:\n  port: 80\n  hosts: [{name: a}]\n"),
        ("index.html", "<!-- <p id=\"no\"> --><main data-id=\"no\"\n  id='top'>its id=no</main>\n"),
        (
            "site.css",
            "/* .no {} */\n@media print { .card,\n.tile { content: \"}\" } }\n@keyframes spin { to { top: 0 } }\n",
        ),
        ("README.md", "# Shop\n\n```sh\n# no\n```\n\nSetup\n-----\n"),
        ("vendor/lib.py", "def no():\n    return 1\n"),
    ])
}

#[test]
fn every_kind_of_symbol() {
    let scratch = shop();
    assert_snapshot!(scratch.sh("pawl symbols"), @"
    heading    README.md::Shop  line 1
    heading    README.md::Setup  line 7
    variable   app.py::app  line 5
    function   app.py::pay  line 7
    route      POST /pay  app.py:7
    type       cart.py::Cart  line 3
    variable   cart.py::Cart.__tablename__  line 4
    table      cart.py::carts  line 4
    function   cart.py::Cart.add  line 6
    function   cart.py::total  line 12
    config-key config.yaml::server  line 1
    config-key config.yaml::server.port  line 2
    config-key config.yaml::server.hosts  line 3
    html-id    index.html::#top  line 2
    function   money.py::unused  line 1
    function   money.py::cents  line 4
    table      schema.sql::orders  line 2
    css-rule   site.css::.card, .tile  line 2
    type       src/lib.rs::Id  line 1
    function   src/lib.rs::Id.new  line 3
    type       store/store.go::Store  line 3
    function   store/store.go::Store.Open  line 5
    type       web/ui.tsx::Props  line 1
    variable   web/ui.tsx::Props.a  line 1
    function   web/ui.tsx::Menu  line 2
    html-id    web/ui.tsx::#menu  line 2
    ");
    assert_snapshot!(scratch.sh("rm -rf .git; pawl symbols cart"), @"
    type       cart.py::Cart  line 3
    variable   cart.py::Cart.__tablename__  line 4
    table      cart.py::carts  line 4
    function   cart.py::Cart.add  line 6
    function   cart.py::total  line 12
    ");
}

#[test]
fn the_map_has_the_blueprint_and_the_most_used_symbols_first() {
    assert_snapshot!(shop().sh("pawl map"), @"
    ## Frameworks
    fastapi (app.py)

    ## Guards
    HTTPBearer

    ## Models
    Cart, carts, orders

    ## Routes
    POST /pay -> pay (guarded)

    ## Symbols
    money.py
      def unused()
      def cents(amount)
    src/lib.rs
      pub struct Id
      Id: pub fn new() -> Self
    store/store.go
      Store struct{}
      Store: func (s *Store) Open() error
    web/ui.tsx
      export interface Props
      Props: a: number
      export const Menu = (props: Props)
    cart.py
      class Cart(Base)
      Cart: __tablename__
      Cart: def add(self, sku: str) -> int
      def total(cart)
    app.py
      app
      def pay(cart: Cart)
    ");
}

#[test]
fn a_focus_moves_the_map_and_the_budget_bounds_it() {
    let scratch = shop();
    let map = |args: &str| {
        serde_json::from_str::<serde_json::Value>(&scratch.sh(&format!("pawl map --json {args}")))
            .unwrap()
    };
    assert_eq!(map("")["symbols"][0], "money.py::cents");
    assert_eq!(map("web")["symbols"][0], "web/ui.tsx::Props");
    for tokens in [50, 70, 100, 150] {
        assert!(map(&format!("--tokens {tokens}"))["text"].as_str().unwrap().len() <= 3 * tokens);
    }
    assert!(scratch.run("pawl map totl").stderr.contains("did you mean `total`?"));
}

#[test]
fn a_signature_keeps_no_secret() {
    let scratch = repo(&[]);
    scratch.write("a.py", expand("def call(token='ghp_{{alnum 36}}'):\n    return token\n", 1));
    scratch.sh("pawl map > ../out; pawl symbols --json >> ../out");
    assert_eq!(scratch.run(&expand("grep -rlF '{{alnum 36}}' ..", 1)).stdout, "../repo/a.py\n");
}
