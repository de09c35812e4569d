//! The changes that a document offers, and the inverse of each.

use serde::{Deserialize, Serialize};

use super::edit::{Action, Edit, NewEntry, NewValue};
use super::splice::Splice;
use super::{Document, Kind, Node, YamlError};

/// Inserted text as short as ` []` can be all over a file; only the nearest places are tried.
const PLACES_TRIED: usize = 8;

/// What is needed to take one edit back.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Change {
    path: Vec<String>,
    what: What,
    splice: Splice,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum What {
    /// Only the first `found` keys of the path were there. The last of them held `null`, as it was
    /// written, or else a list or map.
    Added {
        leaf: Leaf,
        found: usize,
        null: Option<String>,
    },
    Replaced {
        former: String,
        written: String,
    },
    /// The list held the item `times` times, this one included.
    Removed {
        item: String,
        written: String,
        position: usize,
        times: usize,
    },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Leaf {
    Item(String),
    Scalar(String),
}

impl Document {
    /// Adds `item`, a plain word, to the list at `path`, making the list if need be.
    pub(crate) fn add_item(&mut self, path: &[&str], item: &str) -> Result<Change, YamlError> {
        self.add(path, Leaf::Item(item.to_owned()))
    }

    /// Takes one `item` out of the list at `path`, if it is there.
    pub(crate) fn remove_item(
        &mut self,
        path: &[&str],
        item: &str,
    ) -> Result<Option<Change>, YamlError> {
        let (route, node) = self.root.follow(path);
        if matches!(node.kind, Kind::Alias(_)) {
            return Err(YamlError::Uneditable);
        }
        let Some(position) = node.position_of_item(item).filter(|_| route.len() == path.len())
        else {
            return Ok(None);
        };
        let written = self.source(&node.entries[position].value);
        let what =
            What::Removed { item: item.to_owned(), written, position, times: node.count(item) };
        self.make(path, &Edit { route, action: Action::Remove { position } }, what).map(Some)
    }

    /// Sets `path` to a scalar, given as it is written in YAML. The change holds the former one.
    pub(crate) fn set(&mut self, path: &[&str], written: &str) -> Result<Change, YamlError> {
        let (route, node) = self.root.follow(path);
        if route.len() < path.len() {
            return self.add(path, Leaf::Scalar(written.to_owned()));
        }
        if !matches!(node.kind, Kind::Null | Kind::Scalar { .. }) {
            return Err(YamlError::Uneditable);
        }
        let what = What::Replaced { former: self.source(node), written: written.to_owned() };
        let action = Action::Replace(NewValue::Scalar(written.to_owned()));
        self.make(path, &Edit { route, action }, what)
    }

    /// Takes a change back, unless someone has since changed the same setting.
    pub(crate) fn undo(&mut self, change: &Change) -> Result<(), YamlError> {
        match change.inverse(&self.root)? {
            Some(edit) => self.apply(&edit, change.reversed_splices(&self.text)).map(drop),
            None => Ok(()),
        }
    }

    fn add(&mut self, path: &[&str], leaf: Leaf) -> Result<Change, YamlError> {
        let (route, node) = self.root.follow(path);
        let found = route.len();
        let null = (node.kind == Kind::Null).then(|| self.source(node));
        let action = addition(node, leaf.to_value().under(&path[found..]), node.entries.len())?;
        self.make(path, &Edit { route, action }, What::Added { leaf, found, null })
    }

    fn make(&mut self, path: &[&str], edit: &Edit, what: What) -> Result<Change, YamlError> {
        let splice = self.apply(edit, Vec::new())?;
        Ok(Change { path: path.iter().map(|&key| key.to_owned()).collect(), what, splice })
    }

    fn source(&self, node: &Node) -> String {
        self.text.get(node.span.clone()).unwrap_or_default().to_owned()
    }
}

impl Change {
    /// The edit that takes this change back, if there is anything left to take back.
    fn inverse(&self, root: &Node) -> Result<Option<Edit>, YamlError> {
        let (mut route, node) = root.follow(&self.path);
        let reached = route.len() == self.path.len();
        let still_is = |written: &String| {
            reached
                && NewValue::Scalar(written.clone())
                    .to_node()
                    .is_ok_and(|ours| ours.text() == node.text())
        };
        Ok(match &self.what {
            What::Added { leaf: Leaf::Item(item), found, null } if reached => {
                node.position_of_item(item).map(|at| removal(root, route, at, *found, null))
            }
            What::Added { leaf: Leaf::Scalar(written), found, null } if still_is(written) => {
                route.pop().map(|at| removal(root, route, at, *found, null))
            }
            What::Replaced { former, written } if still_is(written) => {
                Some(Edit { route, action: Action::Replace(NewValue::Scalar(former.clone())) })
            }
            What::Removed { item, written, position, times } if node.count(item) < *times => {
                let value = Leaf::Item(written.clone()).to_value().under(&self.path[route.len()..]);
                Some(Edit { action: addition(node, value, *position)?, route })
            }
            _ => None,
        })
    }

    /// The splice backwards, at the places where its text now stands.
    fn reversed_splices(&self, text: &str) -> Vec<Splice> {
        let Splice { at, removed, inserted } = &self.splice;
        let mut places = vec![*at];
        if !inserted.is_empty() {
            places.extend(text.match_indices(inserted).map(|(place, _)| place));
        }
        places.sort_by_key(|place| place.abs_diff(*at));
        let reversed = |at| Splice { at, removed: inserted.clone(), inserted: removed.clone() };
        places.into_iter().take(PLACES_TRIED).map(reversed).collect()
    }
}

/// Puts `value` in the place of a null, or its one entry into a list or map.
fn addition(node: &Node, value: NewValue, position: usize) -> Result<Action, YamlError> {
    match value {
        _ if node.kind == Kind::Null => Ok(Action::Replace(value)),
        NewValue::Holding(entry) => {
            Ok(Action::Insert { position: position.min(node.entries.len()), entry: *entry })
        }
        NewValue::Scalar(_) => Err(YamlError::Uneditable),
    }
}

/// Removes an entry, and with it the lists and maps that were made for it and hold nothing else.
fn removal(
    root: &Node,
    mut route: Vec<usize>,
    mut position: usize,
    found: usize,
    null: &Option<String>,
) -> Edit {
    let holds_nothing_else = |route: &[usize]| root.at(route).entries.len() == 1;
    while route.len() > found
        && holds_nothing_else(&route)
        && let Some(outer) = route.pop()
    {
        position = outer;
    }
    let action = match null {
        Some(null) if holds_nothing_else(&route) => Action::Replace(NewValue::Scalar(null.clone())),
        _ => Action::Remove { position },
    };
    Edit { route, action }
}

impl Leaf {
    fn to_value(&self) -> NewValue {
        match self {
            Self::Item(item) => NewValue::Holding(Box::new(NewEntry::Item(item.clone()))),
            Self::Scalar(written) => NewValue::Scalar(written.clone()),
        }
    }
}
