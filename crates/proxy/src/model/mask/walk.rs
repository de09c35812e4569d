//! Visits every key, string and number of a JSON text.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use memchr::memmem;

use super::Found;
use super::chat::{Chat, WITHHELD};
use super::edit::{self, Edit};
use super::intact::{Item, Place, Signed, Treatment};
use super::json::{self, Fields, Literal};
use super::search::Search;
use crate::model::Refusal;

/// What becomes of signed thinking. It is never edited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Thinking {
    Keep,
    /// There is none: what looks like it goes to the provider as data, and is masked like any.
    Absent,
    /// Blocks after this offset are dropped. So is one that holds a secret, and then all after it, whose
    /// signatures cover it.
    DropFrom(usize),
}

impl Thinking {
    pub(super) const DROP_TAINTED: Self = Self::DropFrom(usize::MAX);
}

pub(super) struct Walk<'a> {
    search: &'a mut Search,
    json: &'a [u8],
    /// How many strings this JSON lies inside.
    layer: usize,
    thinking: Thinking,
    chat: Chat,
    edits: Vec<Edit>,
}

/// The offset after the value that was visited.
type Visited = Result<usize, Refusal>;

impl<'a> Walk<'a> {
    pub(super) fn new(search: &'a mut Search, json: &'a [u8], thinking: Thinking) -> Self {
        Self { search, json, layer: 0, thinking, chat: Chat::default(), edits: Vec::new() }
    }

    /// Visits JSON that was found in a string.
    pub(super) fn inner(search: &'a mut Search, json: &'a [u8], layer: usize) -> Found {
        Self { layer, ..Self::new(search, json, Thinking::Absent) }.document(Place::Free)
    }

    pub(super) fn document(mut self, place: Place) -> Found {
        self.value(json::skip_blank(self.json, 0), place, None)?;
        Ok(self.edits)
    }

    /// `name` is the value's key, where that may tell that it is a secret.
    fn value(&mut self, at: usize, place: Place, name: Option<&[u8]>) -> Visited {
        match (self.json[at], place) {
            (b'[', Place::Item(item)) => self.items(at, item),
            (b'[', _) => self.array(at, place),
            (b'{', Place::Item(item)) => self.item(at, item, Fields::of(self.json, at).as_ref()),
            (b'{', Place::Free) => self.object(at, true, |key| place.field(key)),
            (b'{', _) => self.request(at, place),
            (b't' | b'f' | b'n', _) => Ok(json::end(self.json, at)),
            _ => match Literal::at(self.json, at) {
                Some(string) => self.string(string, place, name),
                None => self.number(at),
            },
        }
    }

    fn array(&mut self, start: usize, place: Place) -> Visited {
        let mut at = start + 1;
        loop {
            match json::next(self.json, at) {
                Ok(value) => at = self.value(value, place, None)?,
                Err(end) => return Ok(end),
            }
        }
    }

    /// The requests of a batch are conversations of their own.
    fn request(&mut self, at: usize, place: Place) -> Visited {
        let outer = (self.thinking, std::mem::take(&mut self.chat));
        let end = self.object(at, true, |key| place.field(key));
        (self.thinking, self.chat) = outer;
        end
    }

    fn item(&mut self, at: usize, item: Item, fields: Option<&Fields<'_>>) -> Visited {
        match fields {
            Some(fields) => self.object(at, false, |key| item.field(fields, key)),
            None => self.value(at, Place::Free, None),
        }
    }

    fn object(
        &mut self,
        start: usize,
        keys_tell: bool,
        treat: impl Fn(&[u8]) -> Treatment,
    ) -> Visited {
        let mut at = start + 1;
        loop {
            let key = match json::next(self.json, at) {
                Ok(key) => Literal::at(self.json, key).expect("a key is a string"),
                Err(end) => return Ok(end),
            };
            let value = json::next(self.json, self.string(key, Place::Free, None)?);
            let (key, value) = (key.decode(), value.expect("a key has a value"));
            at = match (treat(&key), Literal::at(self.json, value)) {
                (Treatment::Search(place @ Place::Item(_)), _) => self.value(value, place, None)?,
                (Treatment::Search(place), _) => {
                    self.value(value, place, keys_tell.then_some(&key))?
                }
                (Treatment::Decode(from), Some(string)) => self.file(string, from)?,
                _ => json::end(self.json, value),
            };
        }
    }

    /// Visits the messages of a request, or the parts of a message.
    fn items(&mut self, start: usize, item: Item) -> Visited {
        let (mut at, mut any_kept, mut texts) = (start + 1, false, Vec::new());
        loop {
            let value = match json::next(self.json, at) {
                Ok(value) => value,
                Err(end) => return self.seams(&texts).map(|()| end),
            };
            let fields = (self.json[value] == b'{').then(|| Fields::of(self.json, value)).flatten();
            let (previous_end, edits_before) = (at, self.edits.len());
            at = match &fields {
                Some(fields) => self.item(value, item, Some(fields))?,
                None => self.value(value, Place::Item(item), None)?,
            };
            texts.extend(fields.as_ref().and_then(|fields| fields.literal("text")));

            let Some(signed) =
                fields.as_ref().filter(|_| self.thinking != Thinking::Absent).and_then(Signed::of)
            else {
                any_kept = true;
                continue;
            };
            let inside = self.edits.split_off(edits_before);
            texts.pop_if(|text| text.start > value);
            match self.thinking {
                Thinking::DropFrom(from) if from <= value || !inside.is_empty() => {
                    self.thinking = Thinking::DropFrom(from.min(value));
                    // One comma goes with the block.
                    let dropped = match json::next(self.json, at) {
                        _ if any_kept => Edit::new(previous_end..at, ""),
                        Ok(next) => Edit::new(value..next, ""),
                        Err(_) => Edit::new(value..at, signed.stand_in()),
                    };
                    let findings = inside.into_iter().flat_map(|edit| edit.findings).collect();
                    self.search.count(1)?;
                    self.edits.push(Edit { findings, ..dropped });
                }
                _ => any_kept = true,
            }
        }
    }

    /// A model reads the text parts of a message as one text, so a value may lie across them.
    fn seams(&mut self, texts: &[Literal<'a>]) -> Result<(), Refusal> {
        if texts.len() < 2 {
            return Ok(());
        }
        let (mut joined, mut starts) = (Vec::new(), Vec::new());
        for text in texts {
            starts.push(joined.len());
            joined.extend_from_slice(&text.decode());
        }
        starts.push(joined.len());
        for mut edit in self.search.plain(&joined)?.into_iter().filter(Edit::is_known) {
            let first = starts.partition_point(|&start| start <= edit.span.start) - 1;
            let after_last = starts.partition_point(|&start| start < edit.span.end);
            if after_last - first < 2 {
                continue;
            }
            // Each part gets the placeholder, since providers refuse an empty one.
            for part in (first..after_last).filter(|&part| starts[part] < starts[part + 1]) {
                let (start, end) = (starts[part], starts[part + 1]);
                let span = edit.span.start.max(start) - start..edit.span.end.min(end) - start;
                let findings = std::mem::take(&mut edit.findings);
                self.edits.extend(texts[part].lift(vec![Edit {
                    span,
                    text: edit.text.clone(),
                    findings,
                }]));
            }
        }
        Ok(())
    }

    fn string(&mut self, string: Literal<'a>, place: Place, name: Option<&[u8]>) -> Visited {
        let text = string.decode();
        let mut edits = match place {
            Place::Item(item) => self.chat.withhold(&text, item.from_user),
            _ => Vec::new(),
        };
        self.search.count(edits.len())?;
        edits.append(&mut self.search.text(&text, self.layer)?);
        // Inner JSON is also searched as it stands, keys and all.
        if let Some(name) = name.filter(|_| self.layer == 0 && edits.is_empty()) {
            edits = self.search.named(name, &text)?;
        }
        if !edits.is_empty() {
            self.edits.extend(string.lift(edits));
        }
        Ok(string.end())
    }

    /// A number that holds a secret becomes a string.
    fn number(&mut self, at: usize) -> Visited {
        let span = at..json::end(self.json, at);
        let digits = &self.json[span.clone()];
        let (edits, mut findings) = (self.search.plain(digits)?, Vec::new());
        if !edits.is_empty() {
            let masked = edit::apply(digits, edits, &mut findings);
            let text = format!("\"{}\"", String::from_utf8_lossy(&masked));
            self.edits.push(Edit { span: span.clone(), text, findings });
        }
        Ok(span.end)
    }

    /// Masks inside an attached file, so that it stays base64.
    fn file(&mut self, string: Literal<'a>, from: usize) -> Visited {
        let text = string.decode();
        let digits = text[from..].iter().filter_map(|&digit| match digit {
            b'=' | b'\r' | b'\n' => None,
            b'-' => Some(b'+'),
            b'_' => Some(b'/'),
            _ => Some(digit),
        });
        let Ok(file) = STANDARD_NO_PAD.decode(Vec::from_iter(digits)) else {
            return self.string(string, Place::Free, None);
        };
        let (inside, mut findings) = (self.search.text(&file, 1)?, Vec::new());
        // The field may hold a value itself, which only happens to read as base64.
        let mut edits = if inside.is_empty() {
            self.search.plain(&text)?
        } else {
            self.search.plain(&text[..from])?
        };
        if !inside.is_empty() {
            let masked = STANDARD.encode(edit::apply(&file, inside, &mut findings));
            edits.push(Edit { span: from..text.len(), text: masked, findings });
        }
        self.edits.extend(string.lift(edits));
        Ok(string.end())
    }
}

/// From where on a masked request differs from its original. The system prompt and the tools come before every
/// message, wherever they are written.
pub(super) fn first_mask(json: &[u8]) -> usize {
    let find = |text| {
        ["{{SECRET:", WITHHELD].iter().filter_map(|mask| memmem::find(text, mask.as_bytes())).min()
    };
    let start = json::skip_blank(json, 0);
    let members = (json[start] == b'{').then(|| json::members(json, start)).into_iter().flatten();
    let masks = members.filter_map(|(key, value)| {
        let at = value.start + find(&json[value])?;
        Some(if key.written == b"messages" { at } else { 0 })
    });
    masks.min().unwrap_or(usize::MAX)
}
