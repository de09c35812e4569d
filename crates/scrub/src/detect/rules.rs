//! The tokens that are known by their prefix. To add a family, add a row.

use super::alphabet::{
    ANY_BASE64, Alphabet, BASE32, BASE58, BASE64, DIGITS, HEX, LETTERS, LOWER, UPPER, URL,
};
use super::checks::Check;
use super::shape::Piece::{Fields, Padding, Text};
use super::shape::{Rule, about, between, exactly, from, rule};

const AZURE: Alphabet = URL.and(".~");
const PADDED: Alphabet = URL.and("=");

/// Where two rules fit one token, the earlier names it.
#[rustfmt::skip]
pub(super) static RULES: &[Rule] = &[
    // Models and agent services
    rule("anthropic", &["sk-ant-"], &[between(3, 8, &LOWER), Text("-"), from(32, 95, &URL)]),
    rule("openrouter", &["sk-or-v1-"], &[about(64, &HEX)]),
    rule("openai", &["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-None-"], &[from(32, 156, &URL)]),
    rule("openai", &["sk-"], &[from(32, 48, &LETTERS)]),
    rule("groq", &["gsk_"], &[about(52, &LETTERS)]),
    rule("xai", &["xai-"], &[from(48, 80, &LETTERS)]),
    rule("perplexity", &["pplx-"], &[about(48, &LETTERS)]),
    rule("cerebras", &["csk-"], &[about(48, &LETTERS)]),
    rule("replicate", &["r8_"], &[about(37, &LETTERS)]),
    rule("huggingface", &["hf_", "api_org_"], &[from(30, 34, &LETTERS)]),
    rule("nvidia", &["nvapi-"], &[about(64, &URL)]),
    rule("langsmith", &["lsv2_pt_", "lsv2_sk_"], &[about(32, &HEX), Text("_"), about(10, &HEX)]),
    rule("pinecone", &["pcsk_"], &[about(6, &LETTERS), Text("_"), about(63, &LETTERS)]),
    rule("tavily", &["tvly-", "tvly-dev-", "tvly-prod-"], &[about(32, &LETTERS)]),

    // Code hosts and registries
    rule("github", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], &[about(36, &LETTERS)]).checked(Check::Base62Crc),
    rule("github", &["github_pat_"], &[about(22, &LETTERS), Text("_"), about(59, &LETTERS)]),
    rule("gitlab", &["glpat-", "gldt-", "glrt-", "glptt-", "glft-", "glcbt-", "gloas-", "glagent-"],
        &[from(20, 27, &URL), Fields(b'.', &LOWER)]).checked(Check::Base36Crc),
    rule("npm", &["npm_"], &[about(36, &LETTERS)]).checked(Check::Base62Crc),
    rule("pypi", &["pypi-"], &[from(60, 170, &URL)]),
    rule("rubygems", &["rubygems_"], &[about(48, &HEX)]),
    rule("docker", &["dckr_pat_", "dckr_oat_"], &[about(27, &URL)]),

    // Clouds and hosting
    rule("aws_key_id", &["AKIA", "ASIA"], &[exactly(16, &BASE32)]),
    rule("google_api", &["AIza"], &[from(33, 35, &URL)]),
    rule("google_oauth", &["GOCSPX-"], &[about(28, &URL)]),
    rule("google_oauth", &["ya29.", "ya29.c."], &[from(50, 160, &URL), Fields(b'.', &URL)]),
    rule("google_oauth", &["1//0"], &[from(40, 99, &URL)]),
    rule("azure", &["7Q~", "8Q~", "9Q~", "0Q~", "1Q~", "2Q~", "3Q~", "4Q~", "5Q~", "6Q~"],
        &[between(31, 34, &AZURE)]).after(3, 3, &AZURE),
    rule("digitalocean", &["dop_v1_", "doo_v1_", "dor_v1_"], &[about(64, &HEX)]),
    rule("heroku", &["HRKU-"], &[from(36, 60, &URL)]),
    rule("databricks", &["dapi"], &[from(32, 32, &HEX), Fields(b'-', &DIGITS)]),
    rule("supabase", &["sbp_"], &[about(40, &HEX)]),
    rule("supabase", &["sb_secret_"], &[about(31, &URL)]),
    rule("pulumi", &["pul-"], &[about(40, &HEX)]),
    rule("planetscale", &["pscale_pw_", "pscale_tkn_", "pscale_oauth_"], &[from(32, 43, &URL)]),
    rule("tailscale", &["tskey-"],
        &[between(3, 8, &LOWER), Text("-"), from(6, 17, &LETTERS), Text("-"), from(16, 32, &LETTERS)]),

    // Secret stores
    rule("vault", &["hvs.", "hvb.", "hvr."], &[from(24, 95, &URL)]),
    rule("doppler", &["dp.pt.", "dp.ct.", "dp.sa.", "dp.st."], &[about(43, &LETTERS)]),
    rule("doppler", &["dp.st."], &[between(2, 12, &URL), Text("."), about(43, &LETTERS)]),
    rule("onepassword", &["ops_eyJ"], &[from(40, 600, &ANY_BASE64), Padding]),
    rule("age", &["AGE-SECRET-KEY-1", "AGE-SECRET-KEY-PQ-1"], &[about(58, &UPPER)]).checked(Check::Bech32),

    // Chat
    rule("slack", &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe-", "xoxc-", "xapp-"],
        &[from(1, 12, &DIGITS), Text("-"), from(20, 38, &URL)]),
    rule("slack_webhook", &["hooks.slack.com/services/"],
        &[from(8, 11, &UPPER), Text("/"), from(8, 11, &UPPER), Text("/"), about(24, &LETTERS)]),
    rule("discord_webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"],
        &[about(19, &DIGITS), Text("/"), about(68, &URL)]),
    rule("telegram", &[":AA"], &[between(32, 34, &URL)]).after(8, 10, &DIGITS),
    rule("discord", &["MT", "Mj", "Mz", "ND", "NT", "Nj", "Nz", "OD", "OT"],
        &[between(20, 26, &LETTERS), Text("."), exactly(6, &URL), Text("."), from(27, 38, &URL)]),

    // Commerce and mail
    rule("stripe", &["sk_live_", "rk_live_", "sk_test_", "rk_test_"], &[from(20, 99, &LETTERS)]),
    rule("webhook_secret", &["whsec_"], &[about(32, &BASE64), Padding]),
    rule("shopify", &["shpat_", "shpca_", "shppa_", "shpss_"], &[about(32, &HEX)]),
    rule("square", &["sq0atp-", "sq0csp-"], &[from(22, 43, &URL)]),
    rule("sendgrid", &["SG."], &[between(20, 24, &URL), Text("."), about(43, &URL)]),
    rule("resend", &["re_"], &[between(8, 9, &LETTERS), Text("_"), from(22, 24, &LETTERS)]),
    rule("brevo", &["xkeysib-"], &[about(64, &HEX), Text("-"), about(16, &LETTERS)]),

    // Work tools
    rule("linear", &["lin_api_"], &[about(40, &LETTERS)]),
    rule("notion", &["ntn_"], &[about(46, &LETTERS)]),
    rule("atlassian", &["ATATT", "ATCTT"], &[exactly(15, &URL), from(85, 172, &PADDED)]),
    rule("airtable", &["pat"], &[exactly(14, &LETTERS), Text("."), about(64, &HEX)]),
    rule("figma", &["figd_"], &[about(40, &URL)]),
    rule("postman", &["PMAK-"], &[about(24, &HEX), Text("-"), about(34, &LETTERS)]),
    rule("sentry", &["sntryu_"], &[about(64, &HEX)]),
    rule("grafana", &["glsa_"], &[about(32, &LETTERS), Text("_"), about(8, &HEX)]).checked(Check::HexCrc),
    rule("grafana", &["glc_eyJ", "eyJrIjoi"], &[from(40, 120, &BASE64), Padding]),

    // Formats of no one vendor
    rule("jwt", &["eyJ", "eyA", "ewo", "ew0"],
        &[from(8, 33, &URL), Padding, Text("."), from(3, 80, &URL), Padding, Text("."), from(16, 43, &URL)])
        .checked(Check::Jwt),
    rule("bitcoin_key", &["5H", "5J", "5K", "Kw", "Kx", "Ky", "Kz", "L1", "L2", "L3", "L4", "L5"],
        &[between(49, 50, &BASE58)]).checked(Check::Wif),
    rule("extended_key", &["xprv", "yprv", "zprv", "tprv"], &[exactly(107, &BASE58)]),
];
