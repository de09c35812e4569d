//! One edit, as a change to the tree.

use super::YamlError;
use super::tree::{Entry, Kind, Node};

/// What to do to the node that `route` leads to, by the position of each entry on the way.
pub(super) struct Edit {
    pub(super) route: Vec<usize>,
    pub(super) action: Action,
}

pub(super) enum Action {
    Insert { position: usize, entry: NewEntry },
    Remove { position: usize },
    Replace(NewValue),
}

/// A value to be written. An edit adds one thing, so each list and map in it has one entry.
/// Scalars are YAML source, and empty for a null.
pub(super) enum NewValue {
    Scalar(String),
    Holding(Box<NewEntry>),
}

pub(super) enum NewEntry {
    Item(String),
    Pair(String, NewValue),
}

impl Edit {
    pub(super) fn applied_to(&self, root: &Node) -> Result<Node, YamlError> {
        let mut root = root.clone();
        let mut node = &mut root;
        for &position in &self.route {
            refuse_anchored(node)?;
            node = &mut node.entries[position].value;
        }
        refuse_anchored(node)?;
        match &self.action {
            Action::Insert { position, entry } => {
                // A key beside `<<` would hide one that is merged in from elsewhere.
                if node.kind != entry.container() || node.position_of_key("<<").is_some() {
                    return Err(YamlError::Uneditable);
                }
                node.entries.insert(*position, entry.to_entry()?);
            }
            Action::Remove { position } => drop(node.entries.remove(*position)),
            Action::Replace(value) => *node = value.to_node()?,
        }
        Ok(root)
    }
}

fn refuse_anchored(node: &Node) -> Result<(), YamlError> {
    if node.anchored { Err(YamlError::Uneditable) } else { Ok(()) }
}

fn parse_scalar(written: &str) -> Result<Node, YamlError> {
    super::tree::parse(written).or(Err(YamlError::Uneditable))
}

impl NewValue {
    /// This value under each of `keys`, the first outermost.
    pub(super) fn under(self, keys: &[impl AsRef<str>]) -> Self {
        keys.iter().rev().fold(self, |value, key| {
            Self::Holding(Box::new(NewEntry::Pair(key.as_ref().to_owned(), value)))
        })
    }

    pub(super) fn to_node(&self) -> Result<Node, YamlError> {
        match self {
            Self::Scalar(written) => parse_scalar(written),
            Self::Holding(entry) => Ok(Node::new(entry.container(), vec![entry.to_entry()?])),
        }
    }

    pub(super) fn in_flow_style(&self) -> String {
        match self {
            Self::Scalar(written) => written.clone(),
            Self::Holding(entry) => match **entry {
                NewEntry::Item(_) => format!("[{}]", entry.in_flow_style()),
                NewEntry::Pair(..) => format!("{{{}}}", entry.in_flow_style()),
            },
        }
    }
}

impl NewEntry {
    pub(super) fn in_flow_style(&self) -> String {
        match self {
            Self::Item(item) => item.clone(),
            Self::Pair(key, value) => format!("{key}: {}", value.in_flow_style()),
        }
    }

    /// The entry's lines, each after a line end.
    pub(super) fn in_block_style(&self, indent: usize, line_end: &str) -> String {
        let start = format!("{line_end}{:indent$}", "");
        match self {
            Self::Item(item) => format!("{start}- {item}"),
            Self::Pair(key, NewValue::Scalar(written)) => format!("{start}{key}: {written}"),
            Self::Pair(key, NewValue::Holding(entry)) => {
                format!("{start}{key}:{}", entry.in_block_style(indent + 2, line_end))
            }
        }
    }

    fn container(&self) -> Kind {
        match self {
            Self::Item(_) => Kind::List,
            Self::Pair(..) => Kind::Map,
        }
    }

    fn to_entry(&self) -> Result<Entry, YamlError> {
        Ok(match self {
            Self::Item(item) => Entry { key: None, value: parse_scalar(item)? },
            Self::Pair(key, value) => {
                Entry { key: Some(parse_scalar(key)?), value: value.to_node()? }
            }
        })
    }
}
