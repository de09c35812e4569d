//! Edits a YAML file in place, and takes the edits back later.
//!
//! Writing a parsed file out again would lose its comments and layout. So each edit is made twice:
//! to the parsed tree, which says what the file should mean, and to the text, as one small splice.
//! The splice is kept only if the new text parses to that tree.
//!
//! A [`Change`] remembers the splice and its purpose, and nothing else of the file. Reversing the
//! splice restores the very bytes; when the text has since been rewritten, the purpose is reversed.

mod change;
mod edit;
mod splice;
mod tree;

use zeroize::Zeroizing;

pub(super) use change::Change;
use edit::Edit;
use splice::Splice;
use tree::{Kind, Node};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Why a document cannot be read or changed. The parser's own messages may quote it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum YamlError {
    Invalid {
        line: usize,
    },
    /// The setting is of another type, is shared through an anchor, or is laid out unusually.
    Uneditable,
}

/// A YAML text and what it means.
#[derive(Clone)]
pub(super) struct Document {
    mark: &'static str,
    text: Zeroizing<String>,
    root: Node,
}

impl Document {
    pub(super) fn parse(file: &str) -> Result<Self, YamlError> {
        let mark = if file.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let text = Zeroizing::new(file[mark.len()..].to_owned());
        Ok(Self { mark, root: tree::parse(&text)?, text })
    }

    pub(super) fn to_file(&self) -> Zeroizing<String> {
        Zeroizing::new([self.mark, &self.text].concat())
    }

    /// The scalar at `path`.
    pub(super) fn text(&self, path: &[impl AsRef<str>]) -> Option<&str> {
        self.root.get(path)?.text()
    }

    /// The keys of the map at `path`, or the positions in the list there.
    pub(super) fn keys(&self, path: &[impl AsRef<str>]) -> Vec<String> {
        let entries =
            self.root.get(path).into_iter().flat_map(|node| node.entries.iter().enumerate());
        let keys = entries.filter_map(|(position, entry)| match &entry.key {
            Some(key) => key.text().map(str::to_owned),
            None => Some(position.to_string()),
        });
        keys.collect()
    }

    pub(super) fn is_alias(&self, path: &[impl AsRef<str>]) -> bool {
        self.root.get(path).is_some_and(|node| matches!(node.kind, Kind::Alias(_)))
    }

    /// Replaces a URL wherever it is written. This is not a change that can be taken back.
    pub(super) fn replace_url(&mut self, old: &str, new: &str) {
        let text = Zeroizing::new(super::models::with_url_replaced(&self.text, old, new));
        if let Ok(root) = tree::parse(&text) {
            (self.text, self.root) = (text, root);
        }
    }

    /// Whether the list at `path` has `item`.
    pub(super) fn lists(&self, path: &[&str], item: &str) -> bool {
        self.root.get(path).is_some_and(|list| list.position_of_item(item).is_some())
    }

    /// Whether the value at `path` is true as Hermes reads it, in YAML 1.1.
    pub(super) fn is_true(&self, path: &[&str]) -> bool {
        let text = self.root.get(path).and_then(Node::text);
        text.is_some_and(|text| ["true", "yes", "on"].contains(&&*text.to_ascii_lowercase()))
    }

    /// Makes an edit with the first splice, of `preferred` and then its own, that does just that.
    fn apply(&mut self, edit: &Edit, preferred: Vec<Splice>) -> Result<Splice, YamlError> {
        let intended = edit.applied_to(&self.root)?;
        for splice in preferred.into_iter().chain(splice::proposals(edit, &self.root, &self.text)) {
            let Some(text) = splice.applied_to(&self.text) else { continue };
            if let Some(root) = tree::parse(&text).ok().filter(|root| *root == intended) {
                (self.text, self.root) = (text, root);
                return Ok(splice);
            }
        }
        Err(YamlError::Uneditable)
    }
}
