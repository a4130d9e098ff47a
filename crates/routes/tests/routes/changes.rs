//! Whatever is reused from the base, a change gives the table that a fresh evaluation would.

use fastrand::Rng;
use pawl_core::RoutesConfig;
use pawl_index::on_pool;

use crate::{indexes, lines, table};

/// A file's path, its first lines, and statements that may follow in any number and order.
type Template = (&'static str, &'static str, &'static [&'static str]);

const PYTHON: &[Template] = &[
    (
        "main.py",
        "from fastapi import Depends, FastAPI\nimport auth, orders\napp = FastAPI()\n@app.get('/o/early')\ndef early(): pass\n",
        &[
            "app.include_router(orders.router, prefix='/o')\n",
            "app.include_router(orders.router, prefix='/p', dependencies=[Depends(auth.user)])\n",
            "@app.get('/o/late')\ndef late(): pass\n",
        ],
    ),
    (
        "auth.py",
        "from fastapi import HTTPException\ndef user(token): pass\n",
        &[
            "def user(token): raise HTTPException(401)\n",
            "def other(): return 1\n",
            "# A comment.\n",
        ],
    ),
    (
        "models.py",
        "from pydantic import BaseModel\nclass A(BaseModel):\n    a: int\n",
        &[
            "class A(BaseModel):\n    b: int = 1\n",
            "class B(BaseModel):\n    c: A\n",
            "LIMIT = 1\n",
        ],
    ),
    (
        "orders.py",
        "from fastapi import APIRouter, Depends\nfrom auth import user\nfrom models import A, B\nrouter = APIRouter()\nP = '/x'\n@router.put('/base')\ndef base(): pass\n",
        &[
            "@router.get('/{id}')\ndef one(id):\n    return 1\n",
            "@router.get('/{id}')\ndef one(id):\n    log()\n    return 2\n",
            "@router.get('/early')\ndef early(q: int): pass\n",
            "@router.post('', status_code=201, dependencies=[Depends(user)])\ndef add(a: A) -> B: pass\n",
            "@router.delete(P)\ndef drop(): pass\n",
            "P = '/y'\n",
            "def helper(): return 1\n",
            "import os\n\n",
        ],
    ),
];

const SCRIPT: &[Template] = &[
    (
        "app.js",
        "const app = require('express')();\nconst auth = require('./auth');\n",
        &[
            "app.use('/n', require('./notes'));\n",
            "app.use('/n/a', auth);\n",
            "app.use(auth);\n",
            "app.get('/n/z', (q, r) => 1);\n",
        ],
    ),
    (
        "auth.js",
        "module.exports = (req, res, next) => req.user ? next() : res.sendStatus(401);\n",
        &["// A comment.\n"],
    ),
    (
        "notes.js",
        "const router = module.exports = require('express').Router();\nconst auth = require('./auth');\nrouter.put('/base', (q, r) => 1);\n",
        &[
            "router.get('/:id', (req, res) => res.json(1));\n",
            "router.get('/:id', (req, res, next) => next());\n",
            "router.post('/a', (req, res) => res.status(201).end());\n",
            "router.route('/b').get(auth, (q, r) => 1).post((q, r) => 1);\n",
            "router.use(auth);\n",
            "function helper() {}\n",
        ],
    ),
];

#[test]
fn nothing_that_is_reused_changes_an_answer() {
    let (mut random, config) = (Rng::with_seed(7), RoutesConfig::default());
    let mut unchanged = 0;
    for templates in [PYTHON, SCRIPT].into_iter().cycle().take(600) {
        let draw =
            |random: &mut Rng, template: &Template| template.2[random.usize(..template.2.len())];
        let before: Vec<Vec<_>> = templates
            .iter()
            .map(|it| (0..random.usize(..4)).map(|_| draw(&mut random, it)).collect())
            .collect();
        let mut after = before.clone();
        for _ in 0..random.usize(1..3) {
            // The last file holds the routes, and is edited most.
            let file = random.usize(..2 * templates.len()).min(templates.len() - 1);
            let at = random.usize(..=after[file].len());
            if at < after[file].len() && random.bool() {
                after[file].remove(at);
            } else {
                after[file].insert(at, draw(&mut random, &templates[file]));
            }
        }
        let texts = [before, after].map(|side| {
            templates
                .iter()
                .zip(side)
                .map(|(it, rest)| it.1.to_owned() + &rest.concat())
                .collect::<Vec<_>>()
        });
        let [old, new] = texts.each_ref().map(|side| {
            templates.iter().zip(side).map(|(it, text)| (it.0, &**text)).collect::<Vec<_>>()
        });

        let ([base, head], fresh) = (indexes([&old, &new]), table(&new));
        let [first, second] = on_pool(|| pawl_routes::tables(&base, &head, &config));
        assert_eq!(second, fresh, "{texts:#?}");
        if on_pool(|| pawl_routes::is_unchanged(&base, &head, &config)) {
            assert_eq!(lines(&first), lines(&fresh), "{texts:#?}");
            unchanged += 1;
        }
    }
    assert!(unchanged > 40, "only {unchanged} changes were found to leave the routes alone");
}
