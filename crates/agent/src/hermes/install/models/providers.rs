//! What Hermes 0.19 knows of its built-in providers, and infers from a URL's host.

use tacita_proxy::model::Upstream;

/// A provider that takes a key.
pub(super) struct Provider {
    /// Its own name, then the others that it answers to.
    pub(super) names: &'static [&'static str],
    /// Empty where Hermes chooses one by the key.
    pub(super) url: &'static str,
    /// Overrides the URL wherever the provider is used.
    pub(super) url_variable: &'static str,
    pub(super) keys: &'static [&'static str],
}

const fn provider(
    names: &'static [&'static str],
    url: &'static str,
    url_variable: &'static str,
    keys: &'static [&'static str],
) -> Provider {
    Provider { names, url, url_variable, keys }
}

/// Auxiliary calls ignore every other URL for it.
pub(super) const OPENROUTER: Provider = provider(
    &["openrouter", "or"],
    "https://openrouter.ai/api/v1",
    "OPENROUTER_BASE_URL",
    &["OPENROUTER_API_KEY", "OPENAI_API_KEY"],
);

/// Its variable also redirects Hermes's speech and image tools, and loses the Responses API.
pub(super) const OPENAI: Provider = provider(
    &["openai-api", "openai"],
    "https://api.openai.com/v1",
    "OPENAI_BASE_URL",
    &["OPENAI_API_KEY"],
);

/// The providers that follow their variable.
#[rustfmt::skip]
pub(super) const BY_VARIABLE: &[Provider] = &[
    provider(&["anthropic", "claude", "claude-code", "claude-oauth"], "https://api.anthropic.com", "ANTHROPIC_BASE_URL", &["ANTHROPIC_API_KEY", "ANTHROPIC_TOKEN"]),
    provider(&["gemini", "google", "google-gemini", "google-ai-studio"], "https://generativelanguage.googleapis.com/v1beta", "GEMINI_BASE_URL", &["GOOGLE_API_KEY", "GEMINI_API_KEY"]),
    provider(&["deepseek", "deepseek-chat"], "https://api.deepseek.com/v1", "DEEPSEEK_BASE_URL", &["DEEPSEEK_API_KEY"]),
    provider(&["xai", "x-ai", "x.ai", "grok"], "https://api.x.ai/v1", "XAI_BASE_URL", &["XAI_API_KEY"]),
    provider(&["zai", "glm", "z-ai", "z.ai", "zhipu"], "", "GLM_BASE_URL", &["GLM_API_KEY", "ZAI_API_KEY", "Z_AI_API_KEY"]),
    provider(&["kimi-coding", "kimi", "kimi-for-coding", "moonshot"], "", "KIMI_BASE_URL", &["KIMI_API_KEY", "KIMI_CODING_API_KEY"]),
    provider(&["alibaba", "alibaba-cloud", "dashscope", "qwen-dashscope"], "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_BASE_URL", &["DASHSCOPE_API_KEY"]),
    provider(&["alibaba-coding-plan", "alibaba-coding", "alibaba_coding", "alibaba_coding_plan", "dashscope-coding"], "https://coding-intl.dashscope.aliyuncs.com/v1", "ALIBABA_CODING_PLAN_BASE_URL", &["ALIBABA_CODING_PLAN_API_KEY", "DASHSCOPE_API_KEY"]),
    provider(&["arcee", "arcee-ai", "arceeai"], "https://api.arcee.ai/api/v1", "ARCEE_BASE_URL", &["ARCEEAI_API_KEY"]),
    provider(&["deepinfra", "deep-infra", "deepinfra-ai"], "https://api.deepinfra.com/v1/openai", "DEEPINFRA_BASE_URL", &["DEEPINFRA_API_KEY"]),
    provider(&["gmi", "gmi-cloud", "gmicloud"], "https://api.gmi-serving.com/v1", "GMI_BASE_URL", &["GMI_API_KEY"]),
    provider(&["huggingface", "hf", "hugging-face", "huggingface-hub"], "https://router.huggingface.co/v1", "HF_BASE_URL", &["HF_TOKEN"]),
    provider(&["kilocode", "kilo", "kilo-code", "kilo-gateway"], "https://api.kilo.ai/api/gateway", "KILOCODE_BASE_URL", &["KILOCODE_API_KEY"]),
    provider(&["lmstudio", "lm-studio", "lm_studio"], "http://127.0.0.1:1234/v1", "LM_BASE_URL", &["LM_API_KEY"]),
    provider(&["novita", "novita-ai", "novitaai"], "https://api.novita.ai/openai/v1", "NOVITA_BASE_URL", &["NOVITA_API_KEY"]),
    provider(&["nvidia", "nvidia-nim"], "https://integrate.api.nvidia.com/v1", "NVIDIA_BASE_URL", &["NVIDIA_API_KEY"]),
    provider(&["ollama-cloud", "ollama_cloud"], "https://ollama.com/v1", "OLLAMA_BASE_URL", &["OLLAMA_API_KEY"]),
    provider(&["opencode-zen", "opencode", "opencode_zen", "zen"], "https://opencode.ai/zen/v1", "OPENCODE_ZEN_BASE_URL", &["OPENCODE_ZEN_API_KEY"]),
    provider(&["opencode-go", "go", "opencode_go", "opencode-go-sub"], "https://opencode.ai/zen/go/v1", "OPENCODE_GO_BASE_URL", &["OPENCODE_GO_API_KEY"]),
    provider(&["stepfun", "step", "stepfun-coding-plan"], "https://api.stepfun.ai/step_plan/v1", "STEPFUN_BASE_URL", &["STEPFUN_API_KEY"]),
    provider(&["tencent-tokenhub", "tencent", "tencent-cloud", "tencentmaas", "tokenhub"], "https://tokenhub.tencentmaas.com/v1", "TOKENHUB_BASE_URL", &["TOKENHUB_API_KEY"]),
    provider(&["upstage", "solar"], "https://api.upstage.ai/v1", "UPSTAGE_BASE_URL", &["UPSTAGE_API_KEY"]),
    provider(&["xiaomi", "mimo", "xiaomi-mimo"], "https://api.xiaomimimo.com/v1", "XIAOMI_BASE_URL", &["XIAOMI_API_KEY"]),
];

/// The names for "whatever `base_url` says".
pub(super) const CUSTOM: &[&str] =
    &["custom", "ollama", "local", "vllm", "llamacpp", "llama.cpp", "llama-cpp"];

/// Hermes authenticates to these in ways of their own, which it picks by the host's name.
const KNOWN_BY_HOST: [&str; 7] = [
    "api.kimi.com",
    "api.minimax.io",
    "api.minimaxi.com",
    "azure.com",
    "amazonaws.com",
    "chatgpt.com",
    "githubcopilot.com",
];

pub(super) fn is_known_by_host(url: &Upstream) -> bool {
    KNOWN_BY_HOST.iter().any(|domain| is_at(url, domain))
}

pub(super) fn is_at(url: &Upstream, domain: &str) -> bool {
    let host = url.endpoint().host.to_string();
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// The `api_mode` that the host implies, and that a loopback URL does not.
pub(super) fn implied_mode(url: &Upstream) -> Option<&'static str> {
    (is_at(url, "api.openai.com") || is_at(url, "api.x.ai")).then_some("codex_responses")
}

/// The variable in which Hermes looks for a custom endpoint's key: `GROQ_API_KEY` for `api.groq.com`.
pub(super) fn implied_key(url: &Upstream) -> Option<String> {
    let host = &url.endpoint().host;
    let name = host.address().is_none().then(|| host.to_string())?;
    let vendor = name.rsplit('.').nth(1).filter(|vendor| !["api", "www"].contains(vendor))?;
    Some(format!("{}_API_KEY", vendor.to_ascii_uppercase().replace('-', "_")))
}
