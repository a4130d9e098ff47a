use insta::assert_snapshot;

use crate::repo;

/// The diff that `pawl mount ARGS` makes, and the routes that it reports. A second run must change nothing.
fn mount(files: &[(&str, &str)], args: &str) -> String {
    let scratch = repo(files);
    let served = scratch.sh(&format!("pawl mount {args} | grep ^serves"));
    let state = scratch.state();
    assert!(scratch.sh(&format!("pawl mount {args}")).starts_with("it is mounted already"));
    assert_eq!(scratch.state(), state);
    scratch.sh("git diff -U1 | tail -n +5 | grep -v ^@@ | cat -v") + &served
}

const ROUTER: &str = "from fastapi import APIRouter\n\nrouter = APIRouter()\n\n\n@router.post(\"/{id}\")\ndef make(id: int):\n    return id\n";
const EXPRESS: &str = "const express = require('express');\nconst router = express.Router();\nrouter.get('/', (req, res) => res.json([]));\n";

#[test]
fn fastapi_beside_its_neighbours() {
    let main = "from fastapi import FastAPI\n\nfrom app.api.main import api\n\napp = FastAPI()\napp.include_router(api, prefix=\"/v1\")\n";
    let api = "from fastapi import APIRouter\n\nfrom app.api.routes import items, users\n\napi = APIRouter()\napi.include_router(items.router, prefix=\"/items\")\nif DEBUG:\n    api.include_router(users.router)\n";
    let files = [
        ("app/__init__.py", ""),
        ("app/main.py", main),
        ("app/api/main.py", api),
        ("app/api/routes/items.py", ROUTER),
        ("app/api/routes/users.py", ROUTER),
        ("app/api/routes/loans.py", ROUTER),
    ];
    assert_snapshot!(mount(&files, "app/api/routes/loans.py --prefix loans/"), @r#"
     
    -from app.api.routes import items, users
    +from app.api.routes import items, loans, users
     
     api.include_router(items.router, prefix="/items")
    +api.include_router(loans.router, prefix="/loans")
     if DEBUG:
    serves POST /v1/loans/{id}
    "#);
}

#[test]
fn fastapi_first_router_in_a_windows_file() {
    let main = "\u{feff}from fastapi import FastAPI\r\n\r\napp = FastAPI(\r\n    title='é',\r\n)  # Ours.\r\n";
    assert_snapshot!(mount(&[("main.py", main), ("routers/bookings.py", ROUTER)], "routers/bookings.py --prefix /v1/bookings"), @"
     ^M
    +from routers.bookings import router as bookings_router^M
    +^M
     app = FastAPI(^M
     )  # Ours.^M
    +app.include_router(bookings_router, prefix='/v1/bookings')^M
    serves POST /v1/bookings/{id}
    ");
}

#[test]
fn flask_factory() {
    let blueprint = |name: &str| {
        format!(
            "from flask import Blueprint\n\nbp = Blueprint('{name}', __name__)\n\n@bp.get('/{name}')\ndef show():\n    return {{}}\n"
        )
    };
    let factory = "from flask import Flask\n\ndef create_app():\n    app = Flask(__name__)\n    from .posts import bp as posts_bp\n    app.register_blueprint(posts_bp)\n    return app\n";
    let files = [
        ("blog/__init__.py", factory),
        ("blog/posts.py", &blueprint("posts")),
        ("blog/tags.py", &blueprint("tags")),
    ];
    assert_snapshot!(mount(&files, "blog/tags.py --prefix /api"), @r#"
         from .posts import bp as posts_bp
    +    from .tags import bp as tags_bp
         app.register_blueprint(posts_bp)
    +    app.register_blueprint(tags_bp, url_prefix="/api")
         return app
    serves GET /api/tags
    "#);
}

#[test]
fn express_after_middleware_and_before_the_last_handler() {
    let app = "const express = require('express');\n\nconst app = express();\napp.use(express.json());\napp.use((req, res) => res.sendStatus(404));\napp.listen(3000);\n";
    let router = format!("{EXPRESS}module.exports = router;\n");
    assert_snapshot!(mount(&[("app.js", app), ("routes/gift-cards.js", &router)], "routes/gift-cards.js --prefix /cards"), @"
     const express = require('express');
    +const giftCardsRouter = require('./routes/gift-cards');
     
     app.use(express.json());
    +app.use('/cards', giftCardsRouter);
     app.use((req, res) => res.sendStatus(404));
    serves GET /cards
    ");
}

#[test]
fn hono_with_a_named_export() {
    let part = |name: &str| {
        format!(
            "import {{ Hono }} from 'hono'\nexport const {name} = new Hono()\n{name}.get('/:id', (c) => c.json({{}}))\n"
        )
    };
    let app = "import { Hono } from 'hono'\nimport { books } from './routes/books.js'\n\nconst app = new Hono()\napp.route('/books', books)\n\nexport default app\n";
    let files = [
        ("src/index.ts", app),
        ("src/routes/books.ts", &part("books")),
        ("src/routes/loans.ts", &part("loans")),
    ];
    assert_snapshot!(mount(&files, "src/routes/loans.ts --prefix /loans"), @"
     import { books } from './routes/books.js'
    +import { loans } from './routes/loans.js'
     
     app.route('/books', books)
    +app.route('/loans', loans)
     
    serves GET /loans/{id}
    ");
}

#[test]
fn nothing_is_written_unless_the_routes_are_then_served() {
    let main = "from fastapi import FastAPI\nfrom a import router\n\napp = FastAPI()\napp.include_router(router)\n";
    let scratch =
        repo(&[("main.py", main), ("a.py", ROUTER), ("b.py", ROUTER), ("c.py", "C = 1\n")]);
    let before = scratch.state();
    for (args, cause) in [
        ("b.py", "hidden"),
        ("c.py", "no router"),
        ("d.py", "cannot find"),
        ("b.py --prefix '/\"); evil(\"'", "no prefix"),
    ] {
        let outcome = scratch.run(&format!("pawl mount {args}"));
        assert!(outcome.code == 2 && outcome.stderr.contains(cause), "{outcome}");
    }
    assert_eq!(scratch.state(), before);
}
