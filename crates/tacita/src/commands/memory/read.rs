//! `tacita memory recall|list|export`

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::ExitCode;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    CardFilter, CardSelection, ExportCards, ListCards, ListWithdrawnCards, RawPath, RecallCards,
    ShownCard,
};

use crate::commands::Outcome;
use crate::context::Context;
use crate::output::{self, count};

/// How many cards one round trip of a batch may ask for.
const CARDS_AT_ONCE: usize = 500;
const MAX_LINE: u64 = 1 << 20;

#[derive(Serialize)]
struct Answer {
    cards: Vec<ShownCard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Question {
    query: String,
}

pub(super) fn recall(
    context: &Context,
    query: String,
    limit: usize,
    among: CardSelection,
) -> Outcome {
    let answer = context.client()?.call(&RecallCards { queries: vec![query], limit, among })?.pop();
    report(context, answer.transpose()?.unwrap_or_default(), "No card matches.")
}

/// Answers every line, so that answers stay in step with questions. A faulty one gets no cards and an `error`.
pub(super) fn batch(context: &Context, limit: usize, among: &CardSelection) -> Outcome {
    let client = context.client()?;
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(io::stdin());
    let mut input = Questions { reader: BufReader::with_capacity(1 << 16, text), line: 0 };
    let mut status = ExitCode::SUCCESS;
    while let Some(lines) = input.ready((CARDS_AT_ONCE / limit).max(1))? {
        let queries = lines.iter().filter_map(|(_, query)| query.clone()).collect();
        let request = RecallCards { queries, limit, among: among.clone() };
        let (mut answers, mut printed) = (client.call(&request)?.into_iter(), Vec::new());
        for (line, query) in lines {
            let answer = match query.and_then(|_| answers.next()).unwrap_or_else(|| Err(no_query()))
            {
                Ok(cards) => Answer { cards, error: None },
                Err(failure) => {
                    let failure = Failure { message: format!("line {line}: {failure}"), ..failure };
                    status = output::fail(&failure, false);
                    Answer { cards: Vec::new(), error: Some(failure) }
                }
            };
            serde_json::to_writer(&mut printed, &answer).expect("cards are valid JSON");
            printed.push(b'\n');
        }
        output::bytes(&printed)?;
    }
    Ok(status)
}

pub(super) fn list(context: &Context, among: &CardSelection) -> Outcome {
    let (client, mut cards, mut next) = (context.client()?, Vec::new(), Some(0));
    while let Some(start) = next {
        let mut page = client.call(&ListCards { among: among.clone(), start })?;
        cards.append(&mut page.cards);
        next = page.next;
    }
    report(context, cards, "There are no cards. `tacita memory add TEXT` stores one.")
}

pub(super) fn withdrawn(context: &Context, filter: CardFilter) -> Outcome {
    let cards = context.client()?.call(&ListWithdrawnCards(filter))?;
    report(context, cards, "There is nothing to restore.")
}

pub(super) fn export(context: &Context, out: &Path) -> Outcome {
    let (overwrite, out) = (context.may_replace(out)?, RawPath::absolute(out)?);
    let cards = context.task(&ExportCards { out: out.clone(), overwrite })?;
    context.report(&json!({ "cards": cards, "out": out }), || {
        format!("Wrote {} to {}, not encrypted.", count(cards, "card"), out.display())
    })
}

struct Questions {
    reader: BufReader<DecodeReaderBytes<io::Stdin, Vec<u8>>>,
    line: usize,
}

/// A line's number, and its query if it has one.
type Line = (usize, Option<String>);

impl Questions {
    /// Waits for one line, and takes with it up to `most` that have arrived already.
    fn ready(&mut self, most: usize) -> Result<Option<Vec<Line>>, Failure> {
        let unreadable = |error| Failure::io("read the queries", &error);
        let (mut lines, mut bytes) = (Vec::new(), Vec::new());
        while lines.is_empty() || (lines.len() < most && self.reader.buffer().contains(&b'\n')) {
            bytes.clear();
            let read = (&mut self.reader).take(MAX_LINE).read_until(b'\n', &mut bytes);
            match read.map_err(unreadable)? as u64 {
                0 => break,
                MAX_LINE if !bytes.ends_with(b"\n") => {
                    self.reader.skip_until(b'\n').map_err(unreadable)?;
                }
                _ => {}
            }
            self.line += 1;
            let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
            if !json.is_empty() {
                let question = serde_json::from_slice::<Question>(json);
                lines.push((self.line, question.ok().map(|question| question.query)));
            }
        }
        Ok((!lines.is_empty()).then_some(lines))
    }
}

fn no_query() -> Failure {
    Failure::usage("not a JSON object with a `query`", r#"Each line is like {"query": "…"}."#)
}

fn report(context: &Context, cards: Vec<ShownCard>, if_none: &str) -> Outcome {
    let answer = Answer { cards, error: None };
    context.report(&answer, || match answer.cards.as_slice() {
        [] => if_none.to_owned(),
        cards => cards.iter().map(described).collect::<Vec<_>>().join("\n\n"),
    })
}

/// A line about the card, then its text, indented so that it cannot pass for another.
fn described(card: &ShownCard) -> String {
    let mut facts = vec![card.id.to_string(), output::local_time(card.created_at)];
    facts.push(card.trust.name().to_owned());
    facts.extend(card.agent.iter().map(|agent| format!("for {agent}")));
    facts.extend(card.scope.iter().map(|scope| format!("only {scope:?}")));
    facts.extend(card.tags.iter().map(|tag| format!("#{tag}")));
    facts.extend(card.minted.map(|number| format!("on chain, no. {number}")));
    facts.extend(card.flagged.then(|| "FLAGGED: reads as an instruction".to_owned()));
    facts.extend(card.conflicts.iter().map(|rival| format!("conflicts with {rival}")));
    facts.extend(card.replaced_by.map(|id| format!("corrected by {id}")));
    facts.extend(
        card.restorable_until.map(|time| format!("erased after {}", output::local_time(time))),
    );
    let is_own_title = !card.text.contains(card.title.trim_end_matches('…'));
    let lines = is_own_title.then_some(card.title.as_str()).into_iter().chain(card.text.lines());
    lines.fold(facts.join("  "), |text, line| text + "\n  " + &line.replace('\t', "    "))
}
