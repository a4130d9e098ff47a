//! The cache may never change an answer.

use fastrand::Rng;
use pawl_testkit::Scratch;
use serde_json::Value;

use crate::{repo, verdict};

/// Files that import each other, each with the lines that it may have.
const FILES: &[(&str, &[&str])] = &[
    ("shop/__init__.py", &["from .money import *", "from .cart import total", "VERSION = 1"]),
    (
        "shop/money.py",
        &["def cents(x):\n    return x * 100", "RATE = 2", "def broken(:", "import yaml"],
    ),
    (
        "shop/cart.py",
        &[
            "from shop.money import cents",
            "from shop import RATE",
            "def total(x):\n    return x + 1",
            "import shop.tax",
        ],
    ),
    (
        "shop/tax.py",
        &[
            "from fastapi import APIRouter\nrouter = APIRouter()\n@router.get('/tax')\ndef tax():\n    return 1",
            "LIMIT = 3",
        ],
    ),
    (
        "main.py",
        &[
            "from fastapi import FastAPI\napp = FastAPI()",
            "from shop.tax import router\napp.include_router(router)",
            "from shop import total",
        ],
    ),
    (
        "test_cart.py",
        &["from shop.cart import total", "def test_total():\n    assert total(1) == 2"],
    ),
    ("requirements.txt", &["pyyaml", "fastapi"]),
    (
        "web/index.ts",
        &["export * from './dates';", "export { day as today } from '@/dates';", "import 'zod';"],
    ),
    ("web/dates.ts", &["export const day = 1;", "export default 2;"]),
    ("web/page.ts", &["import { day } from './index';", "import start from './dates';"]),
    ("package.json", &["{\"dependencies\": {\"zod\": \"3\"}}"]),
    ("tsconfig.json", &["{\"compilerOptions\": {\"paths\": {\"@/*\": [\"./web/*\"]}}}"]),
    ("go.mod", &["module example.com/shop"]),
    ("text/text.go", &["package text", "func Slug() int { return 1 }"]),
    ("post/post.go", &["package post\nimport \"example.com/shop/text\"\nvar A = text.Slug()"]),
];

fn edit(scratch: &Scratch, random: &mut Rng) {
    let (path, lines) = random.choice(FILES).unwrap();
    match random.u8(..10) {
        0 => _ = scratch.sh(&format!("rm -f {path}")),
        1 => scratch.commit(),
        _ => scratch.write(
            path,
            lines
                .iter()
                .filter(|_| random.u8(..4) > 0)
                .map(|line| format!("{line}\n"))
                .collect::<String>(),
        ),
    }
}

/// The verdict, less what depends on the clock.
fn answer(scratch: &Scratch) -> Value {
    let mut verdict = verdict(scratch, "");
    verdict["gates"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|gate| gate["duration_ms"] = 0.into());
    verdict
}

fn shop() -> Scratch {
    let scratch = repo(&[]);
    for (path, lines) in FILES {
        scratch.write(
            path,
            lines
                .iter()
                .filter(|line| !line.contains("broken"))
                .map(|line| format!("{line}\n"))
                .collect::<String>(),
        );
    }
    scratch.commit();
    scratch
}

#[test]
fn a_warm_cache_gives_the_verdict_of_none() {
    let mut verdicts = std::collections::BTreeSet::new();
    for seed in 0..6 {
        let (scratch, mut random) = (shop(), Rng::with_seed(seed));
        for step in 0..25 {
            edit(&scratch, &mut random);
            let warm = answer(&scratch);
            scratch.sh("mkdir -p .git/pawl; mv .git/pawl ../warm");
            assert_eq!(warm, answer(&scratch), "seed {seed}, step {step}");
            scratch.sh("rm -rf .git/pawl; mv ../warm .git/pawl");
            verdicts.insert(warm["verdict"].to_string());
        }
        assert_ne!(scratch.sh("ls .git/pawl/cache"), "");
    }
    assert!(verdicts.len() >= 2, "the edits must lead to different verdicts");
}

#[test]
fn a_damaged_or_unwritable_cache_changes_nothing() {
    let scratch = shop();
    scratch.write("shop/money.py", "RATE = 2\n");
    let expected = answer(&scratch);
    assert_eq!(expected["verdict"], "fail");

    let mut random = Rng::with_seed(1);
    for _ in 0..20 {
        for pack in std::fs::read_dir(scratch.dir.join(".git/pawl/cache")).unwrap() {
            let path = pack.unwrap().path();
            let mut bytes = std::fs::read(&path).unwrap();
            bytes.iter_mut().filter(|_| random.u8(..50) == 0).for_each(|byte| *byte ^= 0x11);
            bytes.truncate(if random.u8(..4) == 0 {
                random.usize(..=bytes.len())
            } else {
                bytes.len()
            });
            std::fs::write(path, bytes).unwrap();
        }
        assert_eq!(answer(&scratch), expected);
    }
    // A file in the folder's place stops even root from writing there.
    scratch.sh("rm -r .git/pawl; touch .git/pawl");
    assert_eq!(answer(&scratch), expected);
}

#[test]
fn checks_that_run_at_once_agree() {
    let scratch = shop();
    scratch.write("shop/money.py", "RATE = 2\n");
    let answers: Vec<_> = std::thread::scope(|scope| {
        let runs: Vec<_> = (0..16).map(|_| scope.spawn(|| answer(&scratch))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert!(answers.iter().all(|it| *it == answer(&scratch)));
}
