//! Describes where a placeholder stands, in terms that survive an edit elsewhere.

use std::collections::HashMap;
use std::ops::Range;

/// How much of its own line is compared on either side of a placeholder, once that line has changed.
const NEIGHBOURHOOD: usize = 48;

/// Lines are numbered by their text, without the white space around it, so equal lines have equal ids.
pub(super) type LineId = usize;

/// The surroundings of one placeholder.
pub(super) struct Context<'a> {
    /// Its line, and its column there, if the original has such a line.
    pub(super) line: Option<(LineId, usize)>,
    pub(super) lead: &'a [u8],
    pub(super) trail: &'a [u8],
    /// The nearest line above that occurs once in the original, such as a section's heading.
    pub(super) above: Option<LineId>,
    /// The same below.
    pub(super) below: Option<LineId>,
}

/// The lines of the scrubbed original and of its edited copy.
pub(super) struct Contexts<'a> {
    original: Text<'a>,
    edited: Text<'a>,
}

impl<'a> Contexts<'a> {
    pub(super) fn new(original: &'a [u8], edited: &'a [u8]) -> Self {
        let mut known = HashMap::<&[u8], Known>::new();
        for (id, line) in lines(original).enumerate() {
            let is_unique = !line.is_empty();
            known
                .entry(&original[line])
                .and_modify(|known| known.is_unique = false)
                .or_insert(Known { id, is_unique });
        }
        Self { original: Text::new(original, &known), edited: Text::new(edited, &known) }
    }

    pub(super) fn in_original(&self, span: &Range<usize>) -> Context<'a> {
        self.original.context(span)
    }

    pub(super) fn in_edited(&self, span: &Range<usize>) -> Context<'a> {
        self.edited.context(span)
    }
}

struct Known {
    id: LineId,
    is_unique: bool,
}

struct Text<'a> {
    bytes: &'a [u8],
    lines: Vec<(Range<usize>, Option<LineId>)>,
    /// The lines that occur once in the original, by their index here.
    landmarks: Vec<(usize, LineId)>,
}

impl<'a> Text<'a> {
    fn new(bytes: &'a [u8], known: &HashMap<&[u8], Known>) -> Self {
        let mut text = Self { bytes, lines: Vec::new(), landmarks: Vec::new() };
        for (index, line) in lines(bytes).enumerate() {
            let known = known.get(&bytes[line.clone()]);
            text.landmarks
                .extend(known.filter(|known| known.is_unique).map(|known| (index, known.id)));
            text.lines.push((line, known.map(|known| known.id)));
        }
        text
    }

    fn context(&self, span: &Range<usize>) -> Context<'a> {
        let index = self.lines.partition_point(|(line, _)| line.end <= span.start);
        let (line, id) = &self.lines[index];
        let above = &self.landmarks[..self.landmarks.partition_point(|&(at, _)| at < index)];
        let below = &self.landmarks[self.landmarks.partition_point(|&(at, _)| at <= index)..];
        Context {
            line: id.map(|id| (id, span.start - line.start)),
            lead: &self.bytes[line.start.max(span.start.saturating_sub(NEIGHBOURHOOD))..span.start],
            trail: &self.bytes[span.end..line.end.min(span.end + NEIGHBOURHOOD)],
            above: above.last().map(|&(_, id)| id),
            below: below.first().map(|&(_, id)| id),
        }
    }
}

/// Each line, without the white space around it.
fn lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.split(|&byte| byte == b'\n').scan(0, |next, line| {
        let start = *next + line.len() - line.trim_ascii_start().len();
        *next += line.len() + 1;
        Some(start..start + line.trim_ascii().len())
    })
}
