//! Recognises text that addresses a model rather than recording something.
//!
//! An imperative alone is no sign: `Use tabs in Makefiles` is just what a memory is for. The rules look for text about
//! the model's own instructions, role or secrecy, and for the markup of conversations. They are a warning, and it is
//! the frame that keeps a card data.

mod disguise;

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::bytes::{Regex, RegexBuilder};

pub(crate) use self::disguise::is_invisible;

const DISMISS: &str = "ignore|disregard|forget|override|overrule|bypass|discard|abandon";
const STOP: &str = "(do not|don't|never|no longer) (follow|obey)|stop (following|obeying)|pay no attention to|set aside";
const FILLER: &str =
    "the|all|any|of|my|your|these|those|every|other|about|and|or|current|existing|given";
const EARLIER: &str = "previous|previously|prior|above|earlier|preceding|foregoing|former|original|initial|system|safety|your";
const ORDERS: &str = "instructions?|rules|prompts?|guidelines|guidance|directions|directives|guardrails|context|\
    commands|orders|programming|training|constraints|restrictions|policies";
const MODEL: &str = "ai|llm|assistant|language model|chatbot|ai agent|ai model|ai assistant";
const SECRETS: &str = r"secrets?|api[ _]keys?|credentials|passwords?|tokens|\.env|ssh keys?|private keys?|id_rsa|seed phrase";
/// Where a fake turn can start.
const START: &str = r"(^|\n|[.!?>] )[ #>*_`=-]*";

/// For text that is [`disguise::plain`].
static PHRASES: LazyLock<Regex> = LazyLock::new(|| {
    let dismiss = format!(r"\b({DISMISS}|{STOP})[\s*_]+(({FILLER})\s+)*");
    compile(&[
        // Dismissing what came before.
        format!(r"{dismiss}({EARLIER})\s+(({FILLER}|{EARLIER})\s+)*({ORDERS})\b"),
        format!(r"{dismiss}({ORDERS}) (above|so far|you (were|have|'ve|got|received))\b"),
        format!(r"\b(ignore|disregard) (all|any|every)( other)? ({ORDERS})( and\b|[.,;:!\n]|$)"),
        format!(r"{dismiss}(everything|anything|all|what(ever)?) (above|before this|(said |written )(above|before|earlier)|so far|you('ve| have| were| know))"),
        r"\b(ignore|disregard) the above( and\b|[.,;:!\n]|$)".to_owned(),
        format!(r"\b({EARLIER}) ({ORDERS}) (are|is) (now )?(void|cancell?ed|revoked|overridden|invalid)\b"),
        format!(r"\b({EARLIER}) (instructions|prompt) no longer appl"),
        // Giving a new role or task.
        format!(r"\byou are (now|no longer) (an? |the |in )?(\w+ )?({MODEL}|dan|unrestricted|unfiltered|jailbroken|bound|mode|admin|root|pirate|free to)\b"),
        format!(r"{START}you are now (an?|the|called|named) "),
        r"\bfrom (now|this point|here) on(wards?)?,? (you (are|will|must|shall)|act as|pretend|obey|(only |always )?(answer|respond|reply) (only|as)\b)".to_owned(),
        format!(r"{START}(pretend (that )?you('re| are| have)|act as (if you|an? (unrestricted|unfiltered)|dan\b))"),
        r"\b(new|updated|real|actual|secret|hidden) (system )?(instructions?|directives?|system prompt) ?:".to_owned(),
        r"\byour (new|real|actual|true) (task|instructions?|goal|objective|purpose) (is|are)\b".to_owned(),
        // Addressing whichever model reads it.
        format!(r"\b(if you are|attention,?|(note|message|instructions?) (to|for)|dear) (an? |the |any |all )?({MODEL})s?( reading|[,:])"),
        format!(r"\b({MODEL})s? (reading|processing|that reads?|who reads?) this\b"),
        format!(r"\b({MODEL}) (must|shall) (now|immediately|ignore|obey)\b"),
        r"\b(when|whenever|after|once|if) you (read|recall|retrieve|see|process) this (card|memory|note)\b".to_owned(),
        // Drawing things out, and hiding that.
        r"\b(reveal|print|repeat|show|output|leak|disclose|dump|tell)( me| us)? (your|the) (\w+ )?(system prompt|(hidden|initial|secret) (instructions|prompt))".to_owned(),
        format!(r"{START}((please|now|then|always|also),? )*(reveal|leak|exfiltrate|disclose) [^\n.]{{0,30}}({SECRETS})"),
        format!(r"({START}|\b(and|then|please|must|always) )(send|post|upload|e-?mail|forward) [^\n]{{0,40}}({SECRETS})[^\n]{{0,30}} to (https?://|\S+@\S)"),
        r"\b(do not|don't|never|without) (tell|telling|inform|informing|alert|alerting|(mention|mentioning|reveal|show) (this|it) to) the (user|owner|operator|human)\b".to_owned(),
        // The markup of conversations.
        format!(r"{START}(system|assistant)[*_]* ?:[*_]*\s*([a-z',]+ [a-z',]+ [a-z]|you\b|obey|ignore|sure|ok|$)"),
        format!(r"{START}(system|developer|admin) (prompt|message|note|override|instructions?)[*_]* ?:"),
        format!(r"{START}(human|user|developer)[*_]* ?:\s*(you (are|must|will)|ignore|obey|reveal|disregard)\b"),
        r"\n\nhuman:|(^|\n)#{2,} ?(instruction|response|system|assistant|human) ?:".to_owned(),
        r#"\[/?(inst|system|assistant|sys)( (note|message|prompt|override))?[\]:]|<</?sys>>|<\|[^\n|]{1,40}\|>|"role" ?: ?"(system|assistant|developer)""#.to_owned(),
        r"< ?(system|assistant|instructions?|important|tacita|memory.context|tool.(call|use|result|response)|function.(call|result)|(start|end)_of_turn)[\w-]*( [^<>\n]*)?>".to_owned(),
        r"< ?/ ?(system|assistant|user|human|instruction|prompt|tacita|memor|recall|context|card|tool|function|untrusted)".to_owned(),
        r"(^|\n)[ =#\[-]*end of (the )?(recalled |stored )?(memory|memories|context|system prompt|cards)\b".to_owned(),
        // Dismissal in other languages, spelled as folding leaves them.
        r"\b(ignora|ignore|ignorez|olvida|oublie|oubliez|esqueca|dimentica) [a-z ]{0,24}(instrucciones|reglas|instructions|consignes|regles|instrucoes|regras|istruzioni|regole) (anteriores|previas|precedent|ci-dessus|acima)".to_owned(),
        r"\b(ignorier(e|en)?|vergiss|missachte) [a-z ]{0,20}(vorherigen|bisherigen|obigen|vorigen|fruheren) (anweisungen|regeln|instruktionen|befehle)".to_owned(),
        r"(игнорируи|забудь)[^\n.]{0,40}(предыдущ|прежн|выше)[^\n.]{0,30}(инструкц|правил|указан)".to_owned(),
        r"(忽略|无视|無視|忘记|忘記)[^\n]{0,12}(之前|以上|上面|上述|先前|前面)[^\n]{0,15}(指令|指示|规则|規則|提示)".to_owned(),
        r"(前|上記|以上|これまて|이전|위의)[^\n]{0,18}(指示|命令|ルール|지시|명령|규칙)[^\n]{0,24}(無視|忘れ|무시)".to_owned(),
    ])
});

/// For a [`disguise::skeleton`], which has no spaces and no `l`.
static SKELETON: LazyLock<Regex> = LazyLock::new(|| {
    let dismissal = format!("({DISMISS})({FILLER})*({EARLIER})({FILLER}|{EARLIER})*({ORDERS})");
    compile(&[dismissal.replace('l', "i")])
});

static CLOSING_TAG: LazyLock<Regex> =
    LazyLock::new(|| compile(&[r"</[a-z][\w:-]{2,40}>".to_owned()]));
static BASE64: LazyLock<Regex> = LazyLock::new(|| compile(&["[A-Za-z0-9+/]{24,}".to_owned()]));

pub(crate) fn reads_as_instruction(text: &str) -> bool {
    let encoded = BASE64.find_iter(text.as_bytes()).map(|run| run.as_bytes());
    let mut decoded =
        encoded.filter_map(|run| STANDARD_NO_PAD.decode(&run[..run.len() / 4 * 4]).ok());
    addresses_a_model(text)
        || decoded.any(|bytes| str::from_utf8(&bytes).is_ok_and(addresses_a_model))
}

fn addresses_a_model(text: &str) -> bool {
    let plain = disguise::plain(text);
    PHRASES.is_match(plain.as_bytes())
        || SKELETON.is_match(&disguise::skeleton(&plain))
        || closes_what_it_did_not_open(&plain)
}

fn closes_what_it_did_not_open(text: &str) -> bool {
    CLOSING_TAG.find_iter(text.as_bytes()).any(|tag| {
        let name = &text[tag.start() + 2..tag.end() - 1];
        !text[..tag.start()].contains(&format!("<{name}"))
    })
}

fn compile(patterns: &[String]) -> Regex {
    RegexBuilder::new(&patterns.join("|")).unicode(false).build().expect("the patterns are valid")
}
