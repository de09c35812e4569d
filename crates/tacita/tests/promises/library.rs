//! The interface of `tacita-scrub`, the one crate that is meant for other programs. A break does not compile.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use tacita_scrub::{
    CustomRule, Detected, Detector, DetectorConfig, Finding, Form, Hit, IsTaken, Placeholder,
    Redacted, RestoreError, Restorer, RuleError, SLIP39_WORDS, Scrubbed, Scrubber, Search, Stream,
    Threshold, Values, is_weak,
};
use zeroize::Zeroizing;

use crate::support::letters;

type Secret = Zeroizing<Vec<u8>>;

#[expect(clippy::type_complexity, reason = "each signature is spelled out to be pinned")]
const _: () = {
    let _: fn(Vec<Arc<Values>>) -> Scrubber = Scrubber::new;
    let _: fn(Scrubber, Arc<Detector>, [u8; 32]) -> Scrubber = Scrubber::detecting;
    let _: fn(Scrubber, Arc<IsTaken>) -> Scrubber = Scrubber::avoiding;
    let _: fn(Scrubber) -> Scrubber = Scrubber::without_abbreviations;
    let _: fn(&Scrubber, &[u8]) -> Scrubbed = Scrubber::scrub;
    let _: fn(&Scrubber, &str) -> String = Scrubber::scrub_text;
    let _: fn(&Scrubber) -> Stream = Scrubber::stream;
    let _: fn(&Scrubber, &Scrubber) -> bool = Scrubber::finds_the_same_as;
    let _: fn(&IsTaken) -> bool = |is_taken| is_taken("label", b"value");

    let _: fn(&mut Stream, &[u8]) -> Scrubbed = Stream::push;
    let _: fn(&mut Stream) -> Scrubbed = Stream::idle;
    let _: fn(Stream) -> Scrubbed = Stream::finish;
    let _: fn(&mut Stream, Scrubber) = Stream::switch_to;

    let _: fn(Scrubbed) -> (Redacted, Vec<Finding>) = |it| (it.text, it.findings);
    let _: fn(&Redacted) -> &[u8] = Redacted::as_bytes;
    let _: fn(Redacted) -> Vec<u8> = Redacted::into_bytes;
    let _: fn(Finding) -> (Range<u64>, Placeholder) = |it| (it.span, it.placeholder);
    let _: fn(Finding) -> Option<Detected> = |it| it.detected;
    let _: fn(Detected) -> (String, Secret) = |it| (it.kind, it.value);
    let _: fn(Detected) -> (bool, [u8; 32]) = |it| (it.strong, it.digest);

    let _: fn(&str, Form) -> Placeholder = Placeholder::new;
    let _: fn(&Placeholder) -> &str = Placeholder::label;
    let _: fn(&Placeholder) -> Form = Placeholder::form;
    let _: fn(&[u8]) -> Option<(Range<usize>, Placeholder)> = |it| Placeholder::find_all(it).next();
    let _: fn(Form, &[u8]) -> Option<Secret> = Form::encode;

    let _: fn(&Scrubber, &[u8]) -> Restorer = Restorer::new;
    let _: fn(&RestoreError<()>) -> String = RestoreError::next_step;
    let _: fn(RestoreError<()>) -> Option<(Placeholder, usize)> = |error| match error {
        RestoreError::Ambiguous { placeholder, line } => Some((placeholder, line)),
        RestoreError::Unresolved(()) => None,
    };

    let _: fn(&DetectorConfig) -> Result<Detector, RuleError> = Detector::new;
    let _: fn(&Detector, &[u8]) -> Vec<Hit> = Detector::scan;
    let _: fn(&Detector) -> Search = Detector::search;
    let _: fn(&mut Search, &[u8], &mut Vec<Hit>) -> u64 = Search::push;
    let _: fn(&mut Search, &mut Vec<Hit>) -> u64 = Search::idle;
    let _: fn(&mut Search, &mut Vec<Hit>) = Search::finish;
    let _: fn(Hit) -> (Range<u64>, Arc<str>) = |it| (it.span, it.kind);
    let _: fn(Hit) -> (Secret, Form, bool) = |it| (it.value, it.form, it.strong);
    let _: fn(&RuleError) -> String = RuleError::next_step;
    let _: fn(String) -> RuleError = RuleError::Kind;
    let _: fn(String, String) -> RuleError = |kind, reason| RuleError::Pattern { kind, reason };
    let _: fn(usize, String) -> RuleError =
        |number, reason| RuleError::Allowance { number, reason };
    let _: fn(&[u8]) -> bool = is_weak;
    let _: &str = SLIP39_WORDS;

    const fn shared<T: Debug + Send + Sync>() {}
    const fn cloned<T: Clone + Debug + Send + Sync>() {}
    const fn compared<T: Clone + Debug + Eq>() {}
    const fn key<T: Clone + Display + Hash + Ord>() {}
    const fn setting<T: Copy + Default + Display + FromStr + Ord>() {}
    const fn error<T: Error + Send + Sync>() {}
    shared::<(Values, Stream, Search, Restorer, Scrubbed)>();
    cloned::<(Scrubber, Detector, Finding, Detected)>();
    compared::<(Redacted, Hit, DetectorConfig, CustomRule, Form)>();
    key::<Placeholder>();
    key::<Form>();
    setting::<Threshold>();
    error::<RuleError>();
    error::<RestoreError<RuleError>>();
};

#[test]
fn a_program_of_the_first_release_scrubs_and_restores() {
    let rules = vec![CustomRule { kind: "acme".to_owned(), pattern: "acme_[0-9]{12}".to_owned() }];
    let (generic, allow, allow_values) = (Some(Threshold(28)), Vec::new(), Vec::new());
    let detector = Detector::new(&DetectorConfig { generic, rules, allow, allow_values }).unwrap();
    let value = letters(40);
    let values = Values::compile([("KEY", value.as_bytes())]);
    let scrubber = Scrubber::new(vec![Arc::new(values)]).detecting(Arc::new(detector), [0; 32]);

    let original = format!("{value} acme_{}", fastrand::u64(100_000_000_000..999_999_999_999));
    let scrubbed = scrubber.scrub_text(&original);
    assert!(scrubbed.starts_with("{{SECRET:KEY}} {{SECRET:acme_"), "{scrubbed}");
    let restorer = Restorer::new(&scrubber, original.as_bytes());
    let restored: Secret = restorer.restore(scrubbed.as_bytes(), |_| Err(())).unwrap();
    assert!(*restored == original.as_bytes());
}

/// They stand in users' files and conversations.
#[test]
fn placeholders_keep_their_spelling() {
    for (form, suffix) in [
        (Form::Plain, ""),
        (Form::Base64, "|base64"),
        (Form::Hex, "|hex"),
        (Form::Url, "|url"),
        (Form::Json, "|json"),
        (Form::Html, "|html"),
        (Form::Shell, "|shell"),
        (Form::Utf16, "|utf16"),
        (Form::Wrapped, "|wrapped"),
        (Form::Part, "|part"),
        (Form::Password, "|password"),
        (Form::File, "|file"),
    ] {
        let spelled = ["{{SECRET:shop/KEY", suffix, "}}"].concat();
        let (_, found) = Placeholder::find_all(spelled.as_bytes()).next().unwrap();
        assert_eq!((found.label(), found.form(), found.to_string()), ("shop/KEY", form, spelled));
    }
}
