//! A card, its limits, and how its fields are cleaned.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::MemoryError;
use crate::error::Result;
use crate::flag::is_invisible;

/// The most characters in a card's text.
pub const MAX_CHARACTERS: usize = 1_500;
/// The most tags on a card.
pub const MAX_TAGS: usize = 3;
pub(crate) const MAX_TITLE: usize = 120;
pub(crate) const MAX_DETAIL: usize = 300;
pub(crate) const MAX_REFS: usize = 100;
const MAX_TAG: usize = 40;

/// One thing remembered, and where it came from. As JSON, it is the body of a `card` record.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    /// What it says.
    pub text: String,
    /// Empty if none was given.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// Up to [`MAX_TAGS`], in lower case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Whether the owner would publish it.
    pub visibility: Visibility,
    /// Who vouches for it.
    pub trust: Trust,
    /// When it was said or written.
    pub created_at: Timestamp,
    /// Where alone an agent recalls it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// Who the agent was talking to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    /// The host's name for that conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// The name of the file that it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The ids of the imported lines that held this text, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refs: Vec<String>,
}

/// Who vouches for a card, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// Nobody: it comes from a document or a page.
    External,
    /// An agent wrote it.
    Agent,
    /// The owner wrote it.
    Operator,
}

/// Whether a card may be published. Both kinds are stored sealed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    /// It may not.
    #[default]
    Private,
    /// It may.
    Public,
}

/// Confines a card. Written as `person:telegram:42`, `chat:slack:C01` or `project:shop`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Scope {
    /// To private chats with one sender.
    Person(String),
    /// To one chat.
    Chat(String),
    /// To the folders of one project.
    Project(String),
}

impl Card {
    /// A private card for every audience, dated now.
    pub fn new(text: impl Into<String>, trust: Trust) -> Self {
        let now = Timestamp::now();
        Self {
            text: text.into(),
            title: String::new(),
            tags: Vec::new(),
            visibility: Visibility::Private,
            trust,
            created_at: Timestamp::from_second(now.as_second()).unwrap_or(now),
            scope: None,
            sender: None,
            conversation: None,
            source: None,
            refs: Vec::new(),
        }
    }

    /// Every text that the card holds, with the name of its field.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let said = [("text", self.text.as_str()), ("title", self.title.as_str())];
        let tags = self.tags.iter().map(|tag| ("tag", tag.as_str()));
        said.into_iter().chain(tags).chain(self.details()).filter(|(_, text)| !text.is_empty())
    }

    pub(crate) fn check_limits(&self) -> Result<()> {
        match self.text.chars().count() {
            length if length > MAX_CHARACTERS => return Err(MemoryError::TooLong(length)),
            _ if self.text.chars().all(|c| c.is_whitespace() || is_invisible(c)) => {
                return Err(MemoryError::Empty);
            }
            _ => {}
        }
        match self.details().find(|(_, text)| text.chars().count() > MAX_DETAIL) {
            Some((field, _)) => Err(MemoryError::LongDetail(field)),
            None => Ok(()),
        }
    }

    /// Keeps the text exact, but for its line ends and the white space around it.
    pub(crate) fn clean_text(&mut self) {
        if self.text.contains('\r') || self.text.trim().len() < self.text.len() {
            self.text = self.text.trim().replace("\r\n", "\n");
        }
    }

    pub(crate) fn clean_labels(&mut self) {
        self.title = clean_title(&self.title, MAX_TITLE);
        self.tags = self.first_tags(MAX_TAGS);
        self.refs.truncate(MAX_REFS);
    }

    /// Whether cleaning will drop a tag.
    pub(crate) fn has_too_many_tags(&self) -> bool {
        self.first_tags(MAX_TAGS + 1).len() > MAX_TAGS
    }

    fn first_tags(&self, most: usize) -> Vec<String> {
        let mut tags = Vec::new();
        for tag in self.tags.iter().flat_map(|tags| tags.split(',')).map(clean_tag) {
            if tags.len() < most && !tag.is_empty() && !tags.contains(&tag) {
                tags.push(tag);
            }
        }
        tags
    }

    fn details(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let details = [
            ("scope", self.scope.as_ref().map(|scope| scope.parts().1)),
            ("sender", self.sender.as_deref()),
            ("conversation", self.conversation.as_deref()),
            ("source", self.source.as_deref()),
        ];
        let refs = self.refs.iter().map(|id| ("id", id.as_str()));
        details.into_iter().filter_map(|(field, text)| Some((field, text?))).chain(refs)
    }
}

/// One line of at most `limit` characters, without the markup around it.
pub(crate) fn clean_title(title: &str, limit: usize) -> String {
    let visible: String = title.chars().filter(|&c| !is_invisible(c)).collect();
    let mut bare = visible.trim_start().trim_start_matches('#').trim();
    for mark in ["**", "__", "*", "`", "\""] {
        let inner = bare.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark));
        bare = inner.filter(|inner| !inner.contains(mark)).unwrap_or(bare);
    }
    let line = bare.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= limit {
        return line;
    }
    let start: String = line.chars().take(limit - 1).collect();
    format!("{}…", start.rsplit_once(' ').map_or(start.as_str(), |(words, _)| words))
}

/// `#Home Lab` becomes `home-lab`.
pub(crate) fn clean_tag(tag: &str) -> String {
    let visible: String = tag.chars().filter(|&c| !is_invisible(c)).collect();
    let words: Vec<_> = visible.trim().trim_start_matches('#').split_whitespace().collect();
    words.join("-").to_lowercase().chars().take(MAX_TAG).collect()
}

impl Scope {
    fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Person(name) => ("person", name),
            Self::Chat(name) => ("chat", name),
            Self::Project(name) => ("project", name),
        }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, name) = self.parts();
        write!(f, "{kind}:{name}")
    }
}

impl FromStr for Scope {
    type Err = MemoryError;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().split_once(':').filter(|(_, name)| !name.is_empty()) {
            Some(("person", name)) => Ok(Self::Person(name.to_owned())),
            Some(("chat", name)) => Ok(Self::Chat(name.to_owned())),
            Some(("project", name)) => Ok(Self::Project(name.to_owned())),
            _ => Err(MemoryError::Unexpected {
                field: "scope",
                expected: "person:SENDER, chat:CHAT or project:NAME",
            }),
        }
    }
}

impl From<Scope> for String {
    fn from(scope: Scope) -> Self {
        scope.to_string()
    }
}

impl TryFrom<String> for Scope {
    type Error = MemoryError;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl FromStr for Trust {
    type Err = MemoryError;

    fn from_str(text: &str) -> Result<Self> {
        let expected = "operator, agent or external";
        [Self::Operator, Self::Agent, Self::External]
            .into_iter()
            .find(|trust| trust.name().eq_ignore_ascii_case(text.trim()))
            .ok_or(MemoryError::Unexpected { field: "trust", expected })
    }
}

impl Trust {
    /// How it is written.
    pub fn name(self) -> &'static str {
        match self {
            Self::External => "external",
            Self::Agent => "agent",
            Self::Operator => "operator",
        }
    }
}

impl FromStr for Visibility {
    type Err = MemoryError;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "private" => Ok(Self::Private),
            "public" => Ok(Self::Public),
            _ => {
                Err(MemoryError::Unexpected { field: "visibility", expected: "private or public" })
            }
        }
    }
}
