//! The formats of providers' tokens. To add one, add a row.
//!
//! A row is a name, the prefixes, and the shape of what follows. In a shape, `{a36}` is exactly
//! 36 characters of an alphabet, `{a36+}` is at least 36, and anything else stands for itself.
//!
//! | letter | alphabet |
//! |---|---|
//! | `a` | letters and digits |
//! | `b` | base64 |
//! | `d` | digits |
//! | `h` | hexadecimal digits |
//! | `u` | capitals and digits |
//! | `w` | letters, digits, `_` and `-` |
//! | `x` | all of these, and `.` |
//!
//! Providers lengthen tokens without notice, so a distinctive prefix takes an open length.

/// A name, prefixes of two bytes or more, and a shape.
pub type Provider = (&'static str, &'static [&'static str], &'static str);

/// Every format that is recognized without a secret-like name beside it.
pub const PROVIDERS: &[Provider] = &[
    // Code hosts, registries and CI.
    ("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "{a30+}"),
    ("GitHub token", &["github_pat_"], "{w40+}"),
    ("GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-"], "{x20+}"),
    ("GitLab token", &["glft-", "glsoat-", "glagent-", "glimt-", "GR1348941"], "{w20+}"),
    ("Bitbucket token", &["ATBB", "ATCTT3", "BBDC-"], "{x28+}"),
    ("Atlassian API token", &["ATATT3"], "{x40+}"),
    ("Sourcegraph token", &["sgp_"], "{w40+}"),
    ("npm token", &["npm_"], "{a36+}"),
    ("PyPI token", &["pypi-"], "{w50+}"),
    ("RubyGems key", &["rubygems_"], "{h48}"),
    ("crates.io token", &["cio"], "{a32}"),
    ("NuGet key", &["oy2"], "{a43}"),
    ("Clojars token", &["CLOJARS_"], "{a60}"),
    ("Docker token", &["dckr_pat_", "dckr_oat_"], "{w24+}"),
    ("JFrog token", &["AKCp", "cmVmdGtu"], "{a56+}"),
    ("CircleCI token", &["CCIPAT_", "CCIPRJ_"], "{w40+}"),
    ("Buildkite token", &["bkua_", "bkct_"], "{x40+}"),
    ("SonarQube token", &["squ_", "sqp_", "sqa_"], "{h40}"),
    ("Deno Deploy token", &["ddp_", "ddo_"], "{a36+}"),
    // Clouds and hosting.
    ("AWS access key", &["AKIA", "ASIA", "ABIA", "ACCA"], "{u16}"),
    ("Amazon Bedrock key", &["ABSK", "bedrock-api-key-"], "{b100+}"),
    ("Google API key", &["AIza"], "{w35+}"),
    ("Google OAuth client secret", &["GOCSPX-"], "{w24+}"),
    ("Google OAuth token", &["ya29.", "1//0"], "{x40+}"),
    ("Azure storage key", &["AccountKey=", "SharedAccessKey="], "{b40+}"),
    ("Alibaba Cloud access key", &["LTAI"], "{a16+}"),
    ("Tencent Cloud secret id", &["AKID"], "{a32}"),
    ("Yandex Cloud key", &["AQVN"], "{w35+}"),
    ("DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], "{h64}"),
    ("Heroku key", &["HRKU-"], "{w36+}"),
    ("Fly.io token", &["fo1_", "fm1r_", "fm2_"], "{x40+}"),
    ("Netlify token", &["nfp_", "nfc_", "nfo_"], "{a36+}"),
    ("Vercel token", &["vcp_", "vck_", "vca_", "vcr_", "vercel_blob_rw_"], "{w24+}"),
    ("Render key", &["rnd_"], "{a24+}"),
    ("Cloudflare token", &["cfut_", "cfat_", "cfk_"], "{a40+}"),
    ("Cloudflare origin key", &["v1.0-"], "{h24}-{h100+}"),
    ("Scalingo token", &["tk-us-"], "{w48}"),
    ("OpenShift token", &["sha256~"], "{w43}"),
    ("Pulumi token", &["pul-"], "{h40}"),
    ("Terraform Cloud token", &[".atlasv1."], "{w60+}"),
    ("Tailscale key", &["tskey-"], "{w24+}"),
    ("Prefect key", &["pnu_", "pnb_"], "{a36}"),
    // Stores of secrets.
    ("Vault token", &["hvs.", "hvb.", "hvr."], "{w24+}"),
    ("Doppler token", &["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."], "{x40+}"),
    ("1Password token", &["ops_eyJ"], "{x60+}"),
    ("age secret key", &["AGE-SECRET-KEY-1"], "{u58}"),
    // Models.
    ("Anthropic key", &["sk-ant-"], "{w32+}"),
    ("OpenRouter key", &["sk-or-v1-"], "{a48+}"),
    ("Langfuse secret key", &["sk-lf-"], "{w36}"),
    ("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], "{w32+}"),
    ("OpenAI-style key", &["sk-"], "{a32+}"),
    ("Hugging Face token", &["hf_", "api_org_"], "{a30+}"),
    ("Groq key", &["gsk_"], "{a40+}"),
    ("xAI key", &["xai-"], "{a60+}"),
    ("Perplexity key", &["pplx-"], "{a40+}"),
    ("Replicate token", &["r8_"], "{a35+}"),
    ("Cerebras key", &["csk-"], "{a40+}"),
    ("NVIDIA key", &["nvapi-"], "{w60+}"),
    ("Fireworks key", &["fw_"], "{a22+}"),
    ("Together key", &["tgp_v1_"], "{w40+}"),
    ("Anyscale key", &["esecret_"], "{a20+}"),
    ("LangSmith key", &["lsv2_pt_", "lsv2_sk_"], "{w32+}"),
    ("LlamaCloud key", &["llx-"], "{a44+}"),
    ("Pinecone key", &["pcsk_"], "{w50+}"),
    ("Tavily key", &["tvly-"], "{w30+}"),
    ("Jina key", &["jina_"], "{w60}"),
    ("Weights & Biases key", &["wandb_v1_"], "{w60+}"),
    ("Apify token", &["apify_api_"], "{a30+}"),
    // Data.
    ("Databricks token", &["dapi"], "{h32}"),
    ("Supabase token", &["sbp_", "sb_secret_"], "{w30+}"),
    ("PlanetScale token", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], "{x32+}"),
    ("Neon key", &["napi_"], "{a60+}"),
    ("Neon password", &["npg_"], "{a12}"),
    ("Aiven password", &["AVNS_"], "{w16+}"),
    ("MongoDB Atlas secret", &["mdb_sa_sk_"], "{w40+}"),
    ("Xata key", &["xau_"], "{a30+}"),
    ("Airtable token", &["pat"], "{a14}.{h64}"),
    ("Contentful token", &["CFPAT-"], "{w40+}"),
    ("Mapbox secret token", &["sk.eyJ"], "{w20+}.{w20+}"),
    // Payments and shops.
    ("Stripe key", &["sk_live_", "rk_live_", "sk_test_", "rk_test_", "sk_prod_"], "{a20+}"),
    ("Stripe webhook secret", &["whsec_"], "{b24+}"),
    ("Square token", &["sq0atp-", "sq0csp-"], "{w22+}"),
    ("Braintree token", &["access_token$production$"], "{a16}${h32}"),
    ("Flutterwave key", &["FLWSECK-", "FLWSECK_TEST-"], "{h32}-X"),
    ("Paddle key", &["pdl_live_apikey_", "pdl_sdbx_apikey_"], "{w50+}"),
    ("Plaid token", &["access-production-", "access-development-"], "{w36}"),
    ("Shopify token", &["shpat_", "shpca_", "shppa_", "shpss_"], "{a32+}"),
    ("Shippo token", &["shippo_live_", "shippo_test_"], "{h40}"),
    ("EasyPost key", &["EZAK", "EZTK"], "{a54}"),
    ("Duffel token", &["duffel_live_", "duffel_test_"], "{w43}"),
    // Messages.
    ("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"], "{w24+}"),
    ("Slack webhook", &["hooks.slack.com/services/"], "{a8+}/{a8+}/{a20+}"),
    ("Discord webhook", &["discord.com/api/webhooks/"], "{d17+}/{w40+}"),
    ("Discord webhook", &["discordapp.com/api/webhooks/"], "{d17+}/{w40+}"),
    ("Discord bot token", &["MT", "Mj", "Nz", "OD", "OT"], "{a22+}.{w6}.{w27+}"),
    ("Teams webhook", &["IncomingWebhook/"], "{h32}/{w36}"),
    ("Telegram bot token", &[":AA"], "{w33}"),
    ("Twilio key", &["SK"], "{h32}"),
    ("SendGrid key", &["SG."], "{w20+}.{w40+}"),
    ("Mailgun key", &["key-"], "{h32}"),
    ("Brevo key", &["xkeysib-", "xsmtpsib-"], "{h64}-{a16}"),
    ("Resend key", &["re_"], "{a8}_{a24}"),
    ("MailerSend token", &["mlsn."], "{h64}"),
    ("Facebook token", &["EAAB", "EAAC", "EAAG", "EAAM"], "{a90+}"),
    ("X bearer token", &["AAAAAAAAAAAAAAAAAAAAA"], "{a20+}%{a20+}"),
    // Monitoring.
    ("Sentry token", &["sntrys_", "sntryu_"], "{x60+}"),
    ("Grafana token", &["glsa_", "glc_", "eyJrIjoi"], "{x32+}"),
    ("New Relic key", &["NRAK-", "NRII-", "NRAA-"], "{w27+}"),
    ("Dynatrace token", &["dt0c01."], "{a24}.{a64}"),
    ("PostHog personal key", &["phx_"], "{a40+}"),
    ("Honeycomb key", &["hcaik_", "hcxik_"], "{a58}"),
    // Work tools.
    ("Linear key", &["lin_api_", "lin_oauth_"], "{a32+}"),
    ("Notion token", &["ntn_"], "{a40+}"),
    ("Notion token", &["secret_"], "{a43}"),
    ("Figma token", &["figd_"], "{w38+}"),
    ("Postman key", &["PMAK-"], "{h24}-{h34}"),
    ("HubSpot token", &["pat-na1-", "pat-na2-", "pat-eu1-"], "{w36}"),
    ("Dropbox token", &["sl."], "{x130+}"),
    ("Typeform token", &["tfp_"], "{w40+}"),
    ("ReadMe key", &["rdme_"], "{a70}"),
    ("Frame.io token", &["fio-u-"], "{w64}"),
    ("Adobe client secret", &["p8e-"], "{w32}"),
    ("WakaTime key", &["waka_"], "{w36}"),
];
