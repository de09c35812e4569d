//! Cuts a document into cards of one idea each.
//!
//! A reader turns the document into [`Block`]s, whose text is the author's own. Blocks that are too long are split
//! where it hurts least, and small ones are joined. Each card starts with the headings above it: `Port 8080` means
//! nothing without them, and would be taken for a copy of the same words under another heading.

mod furniture;
mod html;
mod markdown;
mod section;
mod split;

use std::rc::Rc;

pub(crate) use self::html::html;
pub(crate) use self::markdown::{markdown, text};
pub use self::section::Section;
use crate::card::{MAX_CHARACTERS, MAX_TITLE, clean_title};

/// A card with fewer characters joins a neighbour, if they fit together.
const SMALL: usize = 200;
/// A card has more only to keep a table, a list or code whole, or to take in a small neighbour.
const USUAL: usize = 1_200;
const JOINT: &str = "\n\n";
const TRAIL: &str = " › ";

#[derive(Default)]
pub(crate) struct Document {
    pub(crate) blocks: Vec<Block>,
    pub(crate) tags: Vec<String>,
}

pub(crate) struct Block {
    kind: Kind,
    pub(crate) text: String,
    /// Where it starts in the source, from 1.
    pub(crate) line: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Level 0 is the document's own title.
    Heading(u8),
    Prose,
    List,
    /// Its first two lines are the header and its rule.
    Table,
    /// It may be fenced.
    Code,
}

/// The text and title of one card.
pub(crate) struct Piece {
    pub(crate) text: String,
    pub(crate) title: String,
    pub(crate) line: usize,
}

/// A card in the making.
struct Draft {
    text: String,
    length: usize,
    line: usize,
    /// The headings above its start, and above its end.
    first: Rc<Context>,
    last: Rc<Context>,
}

#[derive(Default, PartialEq, Eq)]
struct Context {
    headings: Vec<String>,
    /// As many of the innermost headings as a title can hold.
    trail: String,
}

/// `title` stands above the document's own headings, unless it is empty.
pub(crate) fn into_cards(blocks: Vec<Block>, title: &str) -> Vec<Piece> {
    let mut drafts: Vec<Draft> = Vec::new();
    for (context, block) in with_contexts(blocks, title) {
        let lead = if context.trail.is_empty() { 0 } else { length(&context.trail) + JOINT.len() };
        for part in split::parts(&block, USUAL - lead, MAX_CHARACTERS - lead) {
            if !drafts.last_mut().is_some_and(|last| last.take(&context, &part)) {
                drafts.push(Draft::new(&context, &part, block.line));
            }
        }
    }
    drafts.dedup_by(|scrap, previous| previous.take_scrap(scrap));
    drafts.into_iter().map(Draft::finish).collect()
}

/// Takes the headings out, and gives each other block those above it.
fn with_contexts(blocks: Vec<Block>, title: &str) -> Vec<(Rc<Context>, Block)> {
    let title = Some(clean_title(title, MAX_TITLE)).filter(|title| !title.is_empty());
    let mut open: Vec<(u8, String)> = Vec::new();
    let mut context = Rc::new(Context::of(title.iter().cloned().collect()));
    let mut placed = Vec::new();
    let mut blocks = blocks.into_iter().filter(|block| !block.text.trim().is_empty()).peekable();
    while let Some(mut block) = blocks.next() {
        // Editors add and strip these unasked, which must not make a card a new one.
        if block.kind != Kind::Code && block.text.contains(" \n") {
            block.text = block.text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
        }
        let Kind::Heading(level) = block.kind else {
            placed.push((Rc::clone(&context), block));
            continue;
        };
        let has_content = blocks.peek().is_some_and(|next| match next.kind {
            Kind::Heading(next) => next > level,
            _ => true,
        });
        open.retain(|(outer, _)| *outer < level);
        let outer = |open: &[(u8, String)]| {
            let mut headings: Vec<_> =
                title.iter().chain(open.iter().map(|(_, text)| text)).cloned().collect();
            headings.dedup();
            Rc::new(Context::of(headings))
        };
        let heading = clean_title(&block.text, MAX_TITLE);
        // Words that would appear in no trail are kept as text.
        if !has_content || length(&block.text) > MAX_TITLE {
            placed.push((outer(&open), Block { kind: Kind::Prose, ..block }));
        }
        open.push((level, heading));
        context = outer(&open);
    }
    placed
}

impl Context {
    fn of(headings: Vec<String>) -> Self {
        let mut trails = (0..headings.len()).map(|outermost| headings[outermost..].join(TRAIL));
        let trail = trails.find(|trail| length(trail) <= 2 * MAX_TITLE).unwrap_or_default();
        Self { headings, trail }
    }

    fn shared_with(&self, other: &Self) -> usize {
        self.headings
            .iter()
            .zip(&other.headings)
            .take_while(|(ours, theirs)| ours == theirs)
            .count()
    }
}

impl Draft {
    fn new(context: &Rc<Context>, part: &str, line: usize) -> Self {
        let text = match context.trail.as_str() {
            "" => part.to_owned(),
            trail => [trail, JOINT, part].concat(),
        };
        Self { length: length(&text), text, line, first: context.clone(), last: context.clone() }
    }

    /// Appends `part` if one of the two cannot stand alone, and there is room.
    fn take(&mut self, context: &Rc<Context>, part: &str) -> bool {
        let is_same_section = self.last == *context;
        let addition = match is_same_section || context.trail.is_empty() {
            true => [JOINT, part].concat(),
            false => [JOINT, &context.trail, JOINT, part].concat(),
        };
        let (added, own) = (length(&addition), length(part));
        let room = match is_same_section {
            true if self.length < SMALL || self.text.ends_with(':') => MAX_CHARACTERS,
            true if own < SMALL => USUAL,
            false if self.length < SMALL => USUAL,
            _ => 0,
        };
        let fits = self.length + added <= room;
        if fits {
            self.text += &addition;
            self.length += added;
            self.last = Rc::clone(context);
        }
        fits
    }

    /// Appends a draft that stayed small, if there is any room. The title remains this one's.
    fn take_scrap(&mut self, scrap: &Self) -> bool {
        let repeated = if self.last == scrap.first { scrap.first.trail.len() } else { 0 };
        let text = scrap.text[repeated..].trim_start_matches('\n');
        let added = JOINT.len() + length(text);
        let fits = scrap.length < SMALL && self.length + added <= MAX_CHARACTERS;
        if fits {
            self.text.extend([JOINT, text]);
            self.length += added;
        }
        fits
    }

    fn finish(self) -> Piece {
        let headings = match self.first.shared_with(&self.last) {
            _ if self.first.headings.is_empty() => self.last.headings.as_slice(),
            0 => &self.first.headings,
            shared => &self.first.headings[..shared],
        };
        let mut titles = (0..headings.len()).map(|outermost| headings[outermost..].join(TRAIL));
        let title = titles.find(|title| length(title) <= MAX_TITLE).unwrap_or_default();
        Piece { text: self.text, title, line: self.line }
    }
}

fn length(text: &str) -> usize {
    text.chars().count()
}

/// Gives the line of each offset into a text, in linear time while offsets rise.
struct Lines<'a> {
    text: &'a [u8],
    counted: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        Self { text: text.as_bytes(), counted: 0, line: 1 }
    }

    fn at(&mut self, offset: usize) -> usize {
        let passed = self.text.get(self.counted..offset).unwrap_or_default();
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count();
        self.counted += passed.len();
        self.line
    }
}
