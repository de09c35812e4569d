//! The elements of a page that are no part of what it says, and where each ends.

use std::collections::HashMap;

use html5gum::StartTag;

const DROPPED: &str = "script style noscript template svg iframe object canvas nav footer button select dialog \
    textarea menu";
/// Roles, classes and ids of the same.
const LABELS: &str = "navigation banner contentinfo search nav navbar menu sidebar breadcrumb breadcrumbs \
    cookie-banner footer headerlink";
/// A label on one of these names its subject: a section on search is no search box.
const CONTENT: &str = "html body main article section h1 h2 h3 h4 h5 h6 p li dt dd tr td th";
const VOID: &str = "br hr img input meta link source wbr area base col embed param track";
/// These need no end tag.
const ITEMS: &str = "li dt dd tr td th";
const CONTAINERS: &str = "ul ol dl table";
const ENDS_A_PARAGRAPH: &str = "p div section article main header footer aside nav blockquote figure form hr pre \
    body h1 h2 h3 h4 h5 h6 ul ol dl table li dt dd tr td th";

/// An element whose content is being passed over.
pub(super) struct Furniture {
    name: String,
    /// How many elements of each name are open inside it.
    open: HashMap<String, usize>,
}

impl Furniture {
    pub(super) fn starting_at(name: &str, tag: &StartTag<usize>) -> Option<Self> {
        let attribute = |name: &str| {
            let value = tag.attributes.get(name.as_bytes());
            value.map(|it| String::from_utf8_lossy(&it.value).to_ascii_lowercase())
        };
        let labels = ["role", "class", "id"].map(|it| attribute(it).unwrap_or_default());
        let is_labelled =
            |as_one_of| labels.iter().flat_map(|it| it.split(' ')).any(|it| is_in(as_one_of, it));
        let is_content = is_in(CONTENT, name) || is_labelled("section");
        let style = attribute("style").unwrap_or_default().replace(' ', "");
        let is_hidden = attribute("hidden").is_some()
            || ["display:none", "visibility:hidden"].iter().any(|it| style.contains(it));
        let is_unwanted = is_in(DROPPED, name)
            || (is_hidden && !matches!(name, "html" | "body"))
            || (is_labelled(LABELS) && !is_content);
        (is_unwanted && !tag.self_closing && !is_in(VOID, name))
            .then(|| Self { name: name.to_owned(), open: HashMap::new() })
    }

    /// Whether an element that starts now lies inside this one, rather than ending it.
    pub(super) fn holds(&mut self, name: &str, tag: &StartTag<usize>) -> bool {
        let is_next = match self.name.as_str() {
            "p" => is_in(ENDS_A_PARAGRAPH, name),
            _ if CONTAINERS.split(' ').any(|it| self.has_open(it)) => false,
            "tr" => name == "tr",
            own => is_in(ITEMS, own) && is_in(ITEMS, name),
        };
        if !tag.self_closing {
            *self.open.entry(name.to_owned()).or_default() += 1;
        }
        !is_next
    }

    /// Whether an end tag is this element's own, or that of a parent which ends it too.
    pub(super) fn ends_at(&mut self, name: &str) -> bool {
        if let Some(open) = self.open.get_mut(name).filter(|open| **open > 0) {
            *open -= 1;
            return false;
        }
        match self.name.as_str() {
            "p" => is_in(ENDS_A_PARAGRAPH, name),
            own => own == name || (is_in(ITEMS, own) && is_in(CONTAINERS, name)),
        }
    }

    pub(super) fn is(&self, name: &str) -> bool {
        self.name == name
    }

    fn has_open(&self, name: &str) -> bool {
        self.open.get(name).is_some_and(|&open| open > 0)
    }
}

fn is_in(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}
