//! The text that stands in for a secret: `{{SECRET:label}}` or `{{SECRET:label|form}}`.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use crate::Form;

pub(crate) const OPEN: &[u8] = b"{{SECRET:";
const CLOSE: &[u8] = b"}}";

/// Names a secret, and the form in which it appeared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Placeholder {
    label: Arc<str>,
    form: Form,
}

/// What some text that starts at a `{` turns out to be.
pub(crate) enum Parsed<'a> {
    Whole {
        label: &'a str,
        form: Form,
        len: usize,
    },
    /// The text ended while it could still become a placeholder.
    Unfinished,
    Other,
}

impl Placeholder {
    /// The longest label that [`find_all`](Self::find_all) recognises, in bytes.
    pub const MAX_LABEL: usize = 512;

    /// A label is made of ASCII letters, digits and `_-./`. Any other is printed but never found again.
    pub fn new(label: &str, form: Form) -> Self {
        Self { label: label.into(), form }
    }

    pub(crate) fn shared(label: Arc<str>, form: Form) -> Self {
        Self { label, form }
    }

    pub(crate) fn in_form(&self, form: Form) -> Self {
        Self::shared(self.label.clone(), form)
    }

    /// `NAME`, `project/NAME` or `kind_hash8`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// How the secret was written.
    pub fn form(&self) -> Form {
        self.form
    }

    /// Every well-formed placeholder in `text`, in order, whether or not its label means anything.
    pub fn find_all(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Placeholder)> {
        memmem::find_iter(text, OPEN).filter_map(|start| match parse(&text[start..]) {
            Parsed::Whole { label, form, len } => {
                Some((start..start + len, Self::new(label, form)))
            }
            Parsed::Unfinished | Parsed::Other => None,
        })
    }
}

impl fmt::Display for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            Form::Plain => write!(f, "{{{{SECRET:{}}}}}", self.label),
            form => write!(f, "{{{{SECRET:{}|{form}}}}}", self.label),
        }
    }
}

pub(crate) fn parse(text: &[u8]) -> Parsed<'_> {
    let Some(rest) = text.strip_prefix(OPEN) else {
        return if OPEN.starts_with(text) { Parsed::Unfinished } else { Parsed::Other };
    };
    let label_len =
        rest.iter().take(Placeholder::MAX_LABEL).take_while(|&&byte| is_label_byte(byte)).count();
    let (label, rest) = rest.split_at(label_len);
    if rest.is_empty() {
        return Parsed::Unfinished;
    }
    let Ok(label) = str::from_utf8(label) else { return Parsed::Other };
    if label.is_empty() {
        return Parsed::Other;
    }
    let mut unfinished = false;
    for form in Form::ALL {
        let (bar, name) = if form == Form::Plain { ("", "") } else { ("|", form.name()) };
        let ending = || bar.as_bytes().iter().chain(name.as_bytes()).chain(CLOSE);
        if ending().zip(rest).all(|(expected, found)| expected == found) {
            let len = ending().count();
            if rest.len() >= len {
                return Parsed::Whole { label, form, len: OPEN.len() + label_len + len };
            }
            unfinished = true;
        }
    }
    if unfinished { Parsed::Unfinished } else { Parsed::Other }
}

fn is_label_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'/')
}
