//! Every credential here is drawn at random when the test runs.

use fastrand::Rng;
use pawl_secrets::{Kind, MASK, PROVIDERS, redact, scan};

const ALNUM: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const HEX: &str = "0123456789abcdef";

fn draw(rng: &mut Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(*rng.choice(alphabet.as_bytes()).unwrap())).collect()
}

/// Text of a shape from the table of providers.
fn fill(rng: &mut Rng, shape: &str) -> String {
    let mut parts = shape.split('{');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        let (field, literal) = part.split_once('}').unwrap();
        let alphabet = match &field[..1] {
            "d" => &HEX[..10],
            "h" => HEX,
            "u" => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
            _ => ALNUM,
        };
        text + &draw(rng, alphabet, field[1..].trim_end_matches('+').parse().unwrap()) + literal
    })
}

fn found<'t>(path: &str, text: &'t str) -> Vec<&'t str> {
    scan(path, text).into_iter().map(|secret| &text[secret.span]).collect()
}

#[test]
fn every_format_is_found_and_masked() {
    let mut rng = Rng::with_seed(1);
    for &(name, prefixes, shape) in PROVIDERS {
        for prefix in prefixes {
            let hits = (0..20).filter(|_| {
                let token = format!("{prefix}{}", fill(&mut rng, shape));
                let text = format!("é = f('{token}')");
                scan("a.py", &text).iter().map(|it| &it.kind).eq([&Kind::Token(name)])
                    && redact(&text) == format!("é = f('{MASK}')")
            });
            assert!(hits.count() >= 19, "{name}: {prefix}");
        }
    }
}

/// `§` stands for a random value.
const GUILTY: &str = r#"API_KEY = "§"
api_key: str = '§'
SECRET_KEY = b"§"
client = Client(host, api_key="§")
{"clientSecret":"§"}
{\"access_token\": \"§\"}
config["SECRET_KEY"] = "§"
const apiToken: string = `§`;
const API_KEY: &'static str = "§";
var dbPassword string = "§"
secret := []byte("§")
'password' => '§',
  password: §
export AUTH_TOKEN=§
ENV API_KEY §
ARG NPM_TOKEN=§
TOKEN="${TOKEN:-§}"
<password>§</password>
<add key="ApiKey" value="§" />
curl -H "Authorization: Bearer §" localhost
curl -H 'X-Api-Key: §' localhost
curl -u deploy:§ localhost
req.Header.Set("X-Auth-Token", "§")
os.getenv("BILLING_TOKEN", "§")
api_key = os.environ.get("BILLING", default="§")
process.env.JWT_SECRET || "§"
env::var("API_KEY").unwrap_or("§".into())
"args": ["--api-key", "§"]
"args": ["--token=§"]
- name: DB_PASSWORD⏎  value: §
SIGNING_KEY = (⏎    "§"⏎)
const webhookSecret =⏎  "§";
STRIPE_KEY = "§"
PASSWORD_FOR_ADMIN = "§" # TODO: rotate
https://api.example.com/v1?api_key=§&page=1
Server=db;User Id=sa;Password=§;
postgres://orders:§@db.example.com:5432/orders
redis://:§@cache:6379
root:§@tcp(db:3306)/shop"#;

#[test]
fn random_values_are_found_in_every_syntax() {
    let mut rng = Rng::with_seed(2);
    for line in GUILTY.lines() {
        for (alphabet, length) in [(ALNUM, 24), (HEX, 32), (&ALNUM[26..], 32)] {
            let hits = (0..100).filter(|_| {
                let value = draw(&mut rng, alphabet, length);
                let text = line.replace('§', &value).replace('⏎', "\n");
                found("a.txt", &text) == [&value] && !redact(&text).contains(&value)
            });
            assert!(hits.count() >= 98, "{line} over {alphabet}");
        }
    }
}

const INNOCENT: &str = r#"API_KEY = os.environ["STOREFRONT_V2_API_KEY"]
API_KEY_HEADER = "X-Storefront-Api-Key"
password = "correct-horse-battery-staple"
token = "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
token = "ghp_1234567890abcdefghijklmnopqrstuvwxyz"
api_key = "sk-your-key-here-0000000000000000000000"
aws_access_key_id = AKIAIOSFODNN7EXAMPLE
token: ${{ secrets.DEPLOY_TOKEN_V2 }}
password: $DB2_X9Z_PWD
password = getUserPasswordFromKeychainV2
tokenizer = "§"
token_sha256 = "§"
password_hash = "§"
password = "$2b$12$§"
PUBLIC_KEY = "§"
NEXT_PUBLIC_API_KEY=§
STRIPE_KEY = "pk_live_§"
cache_key = "§"
key = "§"
author = "§"
next_page_token = "§"
API_KEY=⏎COMMIT=§
assert_eq!(token, "§")
{"token": "", "etag": "§"}
Fix the auth §
token = "3f2b8c1e-9d4a-4e7b-b6c5-0a8d7e6f5c41"
Authorization: Basic dXNlcm5hbWU6cGFzc3dvcmQ=
postgres://postgres:postgres@localhost/app
postgres://app:s3cret99@db:5432/app
postgres://app:${DB_PASSWORD}@db.shop.internal/app
https://user:p%40ssw%C3%B6rd@example.com
https://§@errors.shop.io/42"#;

#[test]
fn look_alikes_are_not_secrets() {
    let mut rng = Rng::with_seed(3);
    for line in INNOCENT.lines() {
        let text = line.replace('§', &draw(&mut rng, ALNUM, 32)).replace('⏎', "\n");
        assert_eq!(found("a.txt", &text), [""; 0], "{line}");
    }
}

#[test]
fn a_dotenv_file_needs_no_randomness() {
    let text = format!("DB_PASSWORD=Harbour{}", 1987);
    assert_eq!(found("api/.env", &text).len(), 1);
    assert_eq!(found(".env.example", &text).len(), 0);
}

#[test]
fn a_private_key_is_the_same_however_it_is_wrapped() {
    let mut rng = Rng::with_seed(4);
    let armour = |end: &str| format!("-----{end} EC PRIVATE KEY-----");
    let body = [64, 64, 20].map(|length| draw(&mut rng, ALNUM, length));
    let lines = [&[armour("BEGIN")][..], &body, &[armour("END")]].concat();
    for joint in ["\n", "\r\n", "\\n", "\n    ", "\\n\" +\n  \"", " "] {
        let text = format!("pem = \"{}\"", lines.join(joint));
        let [secret] = &scan("a.txt", &text)[..] else { panic!("{joint:?}") };
        assert_eq!(secret.value(&text), body[..2].concat());
        assert!(body.iter().all(|line| !redact(&text).contains(line)));
    }
    assert!(body.iter().all(|line| redact(line) == MASK));
    assert_eq!(scan("a.txt", &format!("{}\n...\n{}", armour("BEGIN"), armour("END"))), []);
}

#[test]
fn no_text_makes_a_scan_panic() {
    let mut rng = Rng::with_seed(5);
    let samples = format!("{GUILTY}\n{INNOCENT}\nBEGIN PRIVATE KEY é %é");
    let pieces: Vec<_> = samples.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    for _ in 0..3_000 {
        let text: String = (0..30).map(|_| *rng.choice(&pieces).unwrap()).collect();
        let text = text.replacen('§', &draw(&mut rng, ALNUM, 40), 2);
        let secrets = scan(".env", &text);
        assert!(secrets.windows(2).all(|two| two[0].span.end <= two[1].span.start), "{text}");
        assert_eq!(redact(&text).matches('\n').count(), text.matches('\n').count());
    }
}
