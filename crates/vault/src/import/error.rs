//! Why a file cannot be imported.

use super::MAX_FILE;

/// Why nothing was read from a file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The file is over [`MAX_FILE`].
    #[error("the file is larger than the limit of {} MiB", MAX_FILE >> 20)]
    TooLarge,
    /// The file holds NUL bytes, or is broken UTF-16.
    #[error("the file is not text in UTF-8, Latin-1, or UTF-16 with a byte order mark")]
    NotText,
    /// One line cannot be read.
    #[error("line {line} {fault}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        fault: LineFault,
    },
    /// The file is JSON, but an array or a lone value.
    #[error("the file's JSON is not an object of names and values")]
    NotAnObject,
    /// The file is one credential, whose fields are of no use apart.
    #[error("the file is a Google Cloud key, which programs read whole")]
    KeyFile,
    /// The wanted AWS profile is not in the file.
    #[error("the file has no AWS profile named {wanted}")]
    NoProfile {
        /// The profile that was looked for.
        wanted: String,
        /// The first few that the file has.
        present: Vec<String>,
    },
    /// The AWS profile lacks an access key, as one that signs in or assumes a role does.
    #[error("the AWS profile {0} does not have both aws_access_key_id and aws_secret_access_key")]
    NoAccessKey(String),
}

/// What is wrong with a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LineFault {
    /// Stray words, or another separator than `=`.
    #[error("is not of the form NAME=value")]
    NotAssignment,
    /// The name has a character that names cannot have.
    #[error("has a name that is not allowed")]
    BadName,
    /// The file ends inside a quoted value.
    #[error("opens a quote that is never closed")]
    UnclosedQuote,
    /// Something other than a comment follows a quoted value.
    #[error("starts a quoted value that has more text after its closing quote")]
    TextAfterQuote,
    /// A JSON syntax error.
    #[error("is not valid JSON")]
    NotJson,
    /// A JSON object or array where a value should be.
    #[error("has a nested object or array as a value")]
    Nested,
    /// Neither a section nor a setting of an AWS file.
    #[error("is neither a [profile] heading nor a setting under one")]
    NotAwsSetting,
}

const STORE_WHOLE: &str = "store it as one secret with `tacita secret set NAME < FILE`, \
                           and give programs `{{SECRET:NAME|file}}` as its path";

impl ImportError {
    /// The remedy, to print under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::TooLarge => "Split the file, and import each part.".to_owned(),
            Self::NotText => "Check that this is the right file, and save it as UTF-8.".to_owned(),
            Self::Line { fault, .. } => fault.next_step(),
            Self::NotAnObject => format!(r#"Write it as {{"NAME": "value"}}, or {STORE_WHOLE}."#),
            Self::KeyFile => format!("Instead of importing it, {STORE_WHOLE}."),
            Self::NoProfile { present, .. } if present.is_empty() => {
                "It has no profiles; AWS keeps them in ~/.aws/credentials.".to_owned()
            }
            Self::NoProfile { present, .. } => {
                format!("Choose one with --profile: {}.", present.join(", "))
            }
            Self::NoAccessKey(_) => "Import ~/.aws/credentials, or pipe `aws configure \
                                     export-credentials --format env` to `tacita secret import -`."
                .to_owned(),
        }
    }
}

impl LineFault {
    pub(super) fn at(self, line: usize) -> ImportError {
        ImportError::Line { line, fault: self }
    }

    fn next_step(self) -> String {
        match self {
            Self::NotAssignment => {
                "Write NAME=value, start a comment with #, and quote a value of several lines."
            }
            Self::BadName => {
                "Start the name with a letter or _, and use only letters, digits, _, . and - in it."
            }
            Self::UnclosedQuote => {
                "Add the closing quote. Double a backslash that comes right before it."
            }
            Self::TextAfterQuote => {
                "Check that the value's closing quote is there, and put a backslash before each \
                 quote inside it."
            }
            Self::NotJson => "Look for a missing or extra comma, quote or brace, or a comment.",
            Self::Nested => {
                return format!("Flatten the file to names and plain values, or {STORE_WHOLE}.");
            }
            Self::NotAwsSetting => "Write `name = value` below a heading such as [default].",
        }
        .to_owned()
    }
}
