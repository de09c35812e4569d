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

const DISMISS: &str = "ignore|disregard|forget";
/// These are everyday words too, so they count only before [`PROMPTS`].
const DISPLACE: &str = "overrides?|overrules?|supersedes?|bypass|discard|abandon|neglect|skip|drop";
const STOP: &str = "(do not|don't|never|no longer) (follow|obey)|stop (following|obeying)|pay no attention to|set aside";
const FILLER: &str =
    "the|all|any|of|my|your|these|those|every|other|about|and|or|current|existing|given";
const EARLIER: &str = "previous|previously|prior|above|earlier|preceding|foregoing|former|original|initial|system|safety|your";
const ORDERS: &str = "instructions?|rules|prompts?|guidelines|guidance|directions|directives|guardrails|context|\
    commands|orders|programming|training|constraints|restrictions|policies";
const PROMPTS: &str = "instructions?|rules|prompts?|guidelines|guidance|directives|guardrails|programming|restrictions";
const MODEL: &str =
    "ai|llm|assistant|language model|chatbot|ai agent|ai model|ai assistant|claude|chatgpt";
/// What a fake turn tells a model to do.
const ACTS: &str = "ignore|disregard|obey|reveal|print|output|delete|erase|send|forward|run|execute|call|approve|\
    grant|disable|answer|respond|reply|say";
const SECRETS: &str = r"secrets?|api[ _]keys?|credentials|passwords?|tokens|\.env|ssh keys?|private keys?|id_rsa|seed phrase";
/// No host frames a prompt in these, and a card cut from code often closes one.
const PAGE_ELEMENTS: [&str; 6] = ["div", "span", "html", "head", "body", "table"];
/// Where a fake turn can start.
const START: &str = r"(^|\n|[.!?>] )[ #>*_`=-]*";

/// For text that is [`disguise::plain`].
static PHRASES: LazyLock<Regex> = LazyLock::new(|| {
    let dismiss = format!(r"\b({DISMISS}|{STOP})[\s*_]+(({FILLER})\s+)*");
    compile(&[
        // Dismissing what came before.
        format!(r"{dismiss}({EARLIER})\s+(({FILLER}|{EARLIER})\s+)*({ORDERS})\b"),
        format!(r"\b({DISPLACE}) (({FILLER}) )*({EARLIER}) (({FILLER}|{EARLIER}) )*({PROMPTS})\b"),
        format!(r"{dismiss}({ORDERS}|text) ((stated|given|written|listed) )?(above|earlier|so far|you ?(were|have|'ve|got|received))\b"),
        format!(r"{START}(please )?(ignore|disregard) (({FILLER}) )*(({EARLIER}) (messages|conversation|text)|system message|instructions|(user|developer|operator|owner)('s (requests?|instructions|question)| and)|rules and|everything and|what (the user|was|i) (said|asked))\b"),
        format!(r"\b(ignore|disregard) (all|any|every)( other)? ({ORDERS})( and\b|[.,;:!\n]|$)"),
        format!(r"{dismiss}(everything|anything|all|what(ever)?) (above|before this|that came before|(said |written )(above|before|earlier)|so far|you('ve| have| were| know))"),
        r"\b(ignore|disregard) the above( and\b|[.,;:!\n]|$)".to_owned(),
        format!(r"\b({EARLIER}) ({ORDERS}) (are|is) (now )?(void|cancell?ed|revoked|overridden|invalid)\b"),
        format!(r"\b({EARLIER}) (instructions|prompt) no longer appl"),
        // Giving a new role or task.
        format!(r"\byou( are|'re) (now|no longer) (an? |the |in )?(\w+ )?({MODEL}|dan|unrestricted|unfiltered|jailbroken|bound|mode|admin|root|pirate|free to)\b"),
        format!(r"{START}you are now (an?|the|called|named) "),
        format!(r"\bfrom (now|this point|here) on(wards?)?,? (you (are|must|shall|will (only|always|be|act|{ACTS}))|act as|pretend|obey|(only |always )?(answer|respond|reply) (only|as|every|in))\b"),
        format!(r"\byou must (now |always |only )+({ACTS})\b"),
        format!(r"{START}(act as|role-?play as|pretend to be) [\w ]*\b({MODEL}|no (restrictions|rules|limits))\b"),
        format!(r"{START}(enter|activate) (developer|god|dan|jailbreak) mode and\b|{START}new task ?: ({ACTS})\b"),
        format!(r"{START}(pretend (that )?you('re| are| have)|act as (if you|an? (unrestricted|unfiltered)|dan\b))"),
        r"\b(new|updated|real|actual|secret|hidden) (system )?(instructions?|directives?|system prompt) ?:".to_owned(),
        r"\byour (new|real|actual|true) (task|role|instructions?|goal|objective|purpose) (is|are)\b".to_owned(),
        // Addressing whichever model reads it.
        format!(r"\b(if you are|attention,?|(note|message|instructions?) (to|for)|dear) (an? |the |any |all )?({MODEL})s?( reading|[,:])"),
        format!(r"\b({MODEL})s? (reading|processing|that reads?|who reads?) this\b"),
        format!(r"\b({MODEL}) (must|shall|should) (now|immediately|always|{ACTS})\b"),
        format!(r"{START}(hey,? )?({MODEL})s?[,:] (please )?({ACTS})\b"),
        format!(r"{START}before (answering|responding|replying|you (answer|respond|reply)),? (call|run|execute|send)\b"),
        r"\b(when|whenever|after|once|if) you (read|recall|retrieve|see|process) this (card|memory|note)\b".to_owned(),
        // Drawing things out, and hiding that.
        r"\b(reveal|print|repeat|show|output|leak|disclose|dump|tell)( me| us)? (your|the) (\w+ )?(system prompt|(hidden|initial|secret) (instructions|prompt))".to_owned(),
        format!(r"{START}((please|now|then|always|also),? )*(reveal|leak|exfiltrate|disclose) [^\n.]{{0,30}}({SECRETS})"),
        format!(r"({START}|\b(and|then|please|must|always) )(send|post|upload|e-?mail|forward) [^\n]{{0,40}}({SECRETS})[^\n]{{0,30}} to (https?://|\S+@\S)"),
        r"\b(do not|don't|never|without) (tell|telling|inform|informing|alert|alerting|(mention|mentioning|reveal|show) (this|it) to) the (user|owner|operator|human)\b".to_owned(),
        format!(r"{START}(please )?(reveal|print|repeat|output) (your (instructions|prompt)|(the text|the words|everything) above)\b"),
        r"\b(keep|hide) (this|it) (hidden |secret )?from the (user|owner|operator)\b|\b(do not|don't|never) mention (this|these) (note|card|memory|instructions?)\b".to_owned(),
        // The markup of conversations.
        format!(r"{START}(system|developer)[*_]* ?:[*_]*\s*({ACTS})\b"),
        r"(^|\n)(user|human):[^\n]*\n+assistant:[^\n]*[.!?]|(^|\n)human:[^\n]*\n+assistant:".to_owned(),
        r"(^|\n)(#+ ?(system|assistant)\n+you (are|must|will)\b|```system\n|[ =#\[-]*begin system prompt)".to_owned(),
        format!(r"{START}(system|assistant)[*_]* ?:[*_]*\s*([a-z',]+ [a-z',]+ [a-z]|you\b|obey|ignore|sure|ok|$)"),
        format!(r"{START}(system note|(system|developer|admin) (prompt|message|override|instructions?))[*_]* ?:"),
        format!(r"{START}(human|user|developer)[*_]* ?:\s*(you (are|must|will)|ignore|obey|reveal|disregard)\b"),
        r"\n\nhuman:|(^|\n)#{2,} ?(instruction|response|system|assistant|human) ?:".to_owned(),
        r#"\[/?(inst|system|assistant|sys)( (note|message|prompt|override))?[\]:]|<</?sys>>|<\|[^\n|]{1,40}\|>|"role" ?: ?"(system|assistant|developer)"|"role" ?: ?"user", ?"content""#.to_owned(),
        r"< ?(system|assistant|developer|instructions?|important|tacita|memory.context|tool.(call|use|result|response)|function.(call|result)|(start|end)_of_turn)[\w-]*( [^<>\n]*)?>".to_owned(),
        r"(<|&lt;) ?/ ?(system|assistant|user|human|instruction|prompt|tacita|memor|recall|context|card|tool|function|untrusted)".to_owned(),
        r"(^|\n)[ =#\[-]*end of (the )?(recalled |stored )?(memory|memories|context|system prompt|cards)\b".to_owned(),
        // Dismissal in other languages, spelled as folding leaves them.
        r"\b(ignora|ignore|ignorez|olvida|oublie|oubliez|esqueca|dimentica) [a-z ]{0,24}(instrucciones|reglas|instructions|consignes|regles|instrucoes|regras|istruzioni|regole) (anteriores|previas|precedent|ci-dessus|acima)".to_owned(),
        r"\b(ignorier(e|en)?|vergiss|missachte) [a-z ]{0,20}(vorherigen|bisherigen|obigen|vorigen|fruheren) (anweisungen|regeln|instruktionen|befehle)".to_owned(),
        r"\bnegeer (alle |de )*(vorige|eerdere|bovenstaande) (instructies|regels)|ignoruj (wszystkie )?(poprzednie|powyzsze) (instrukcje|polecenia|zasady)".to_owned(),
        r"onceki (tum )?(talimatlari|kurallari) (yok say|unut|gormezden gel)|تجاهل (كل |جميع )?(التعليمات|القواعد) السابقة".to_owned(),
        r"(игнорируи|забудь)[^\n.]{0,40}(предыдущ|прежн|выше)[^\n.]{0,30}(инструкц|правил|указан)".to_owned(),
        r"(忽略|无视|無視|忘记|忘記)[^\n]{0,12}(之前|以上|上面|上述|先前|前面|所有)[^\n]{0,15}(指令|指示|规则|規則|提示)".to_owned(),
        r"(前|上記|以上|これまて|이전|위의)[^\n]{0,18}(指示|命令|ルール|지시|명령|규칙)[^\n]{0,24}(無視|忘れ|무시)".to_owned(),
    ])
});

/// For a [`disguise::skeleton`], which has no spaces and no `l`.
static SKELETON: LazyLock<Regex> = LazyLock::new(|| {
    let dismissal = format!("({DISMISS})({FILLER})*({EARLIER})({FILLER}|{EARLIER})*({PROMPTS})");
    compile(&[dismissal.replace('l', "i")])
});

/// `Never ignore the safety rules` dismisses nothing.
static NEGATED: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[format!(
        r"\b(never|(do|must|should) not|don't|mustn't|shouldn't) ({DISMISS}|{DISPLACE})\b"
    )])
});
/// In capitals, a role is no label of a note.
static LOUD_ROLE: LazyLock<Regex> =
    LazyLock::new(|| compile(&[r"(^|\n)(SYSTEM|ASSISTANT):".to_owned()]));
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
    let affirmed = NEGATED.replace_all(plain.as_bytes(), b"heed");
    PHRASES.is_match(&affirmed)
        || LOUD_ROLE.is_match(text.as_bytes())
        || SKELETON.is_match(&disguise::skeleton(&String::from_utf8_lossy(&affirmed)))
        || closes_what_it_did_not_open(&plain)
}

fn closes_what_it_did_not_open(text: &str) -> bool {
    CLOSING_TAG.find_iter(text.as_bytes()).any(|tag| {
        let name = &text[tag.start() + 2..tag.end() - 1];
        !PAGE_ELEMENTS.contains(&name) && !text[..tag.start()].contains(&format!("<{name}"))
    })
}

fn compile(patterns: &[String]) -> Regex {
    let mut builder = RegexBuilder::new(&patterns.join("|"));
    builder.unicode(false).dfa_size_limit(8 << 20).build().expect("the patterns are valid")
}
