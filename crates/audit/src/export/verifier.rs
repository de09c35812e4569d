//! What each line of an export must say, given those before it.

use base64::prelude::{BASE64_STANDARD, Engine};
use tacita_core::{
    Accepted, Authority, Checkpoint, Error, Evidence, FORMAT_VERSION, Fingerprint, Frontier,
    Inventory, LogId,
};

use super::line::{Chain, Closing, EntryLine, Line, ListEnd, LogEnd};

pub(super) struct Verifier {
    owner: Fingerprint,
    pub(super) entries: u64,
    /// The entries since the last log ended.
    tree: Frontier,
    inventory: Inventory,
    logs: usize,
}

impl Verifier {
    pub(super) fn new(owner: Fingerprint) -> Self {
        Self {
            owner,
            entries: 0,
            tree: Frontier::default(),
            inventory: Inventory::default(),
            logs: 0,
        }
    }

    /// Whether `line` ends the export, or what is wrong with it. `None` if it is no line of one.
    pub(super) fn take(&mut self, line: &[u8]) -> Option<Result<bool, String>> {
        if let Some(entry) = EntryLine::parse(line) {
            Some(self.add_entry(&entry).map(|()| false))
        } else if let Some(end) = LogEnd::parse(line) {
            Some(self.end_log(&end).map(|()| false))
        } else if let Some(end) = ListEnd::parse(line) {
            Some(self.end_list(&end).map(|()| true))
        } else {
            Closing::parse(line).map(|closing| self.close(&closing).map(|()| true))
        }
    }

    fn add_entry(&mut self, entry: &EntryLine<'_>) -> Result<(), String> {
        check_format(entry.format)?;
        let expected = self.tree.size();
        if entry.index != expected {
            return Err(format!("entry {} stands where entry {expected} should", entry.index));
        }
        let evidence = Evidence { salt: entry.salt, sealed: entry.sealed };
        let version = evidence.version(entry.receipt.get().as_bytes());
        if *version.as_bytes() != entry.leaf {
            return Err(format!("entry {} was edited", entry.index));
        }
        self.tree.push(version);
        self.entries += 1;
        Ok(())
    }

    fn close(&self, closing: &Closing) -> Result<(), String> {
        check_format(closing.format)?;
        if self.logs > 0 {
            return Err("several logs must end with their signed list".to_owned());
        }
        let (authority, signer) = self.follow(&closing.chain)?;
        self.check_checkpoint(&closing.checkpoint, &authority, signer).map(drop)
    }

    fn end_log(&mut self, end: &LogEnd) -> Result<(), String> {
        check_format(end.format)?;
        let (log, (authority, author)) = (LogId::from_bytes(end.log), self.follow(&end.chain)?);
        if let Some(note) = &end.checkpoint
            && self.check_checkpoint(note, &authority, author)? != log
        {
            return Err("the checkpoint is another log's".to_owned());
        }
        let tree = std::mem::take(&mut self.tree);
        self.inventory.push(log, author, (&tree).into(), end.checkpoint.is_some());
        self.logs += 1;
        Ok(())
    }

    fn end_list(&self, end: &ListEnd) -> Result<(), String> {
        check_format(end.format)?;
        if end.logs != self.logs || self.tree.size() > 0 {
            return Err(format!("{} logs were signed, but the file has {}", end.logs, self.logs));
        }
        let (authority, signer) = self.follow(&end.chain)?;
        let signature = BASE64_STANDARD.decode(&end.signature).unwrap_or_default();
        self.inventory.verify(&authority, signer, &signature).map_err(|error| match error {
            Error::BadSignature(_) => "the logs are not those that were signed".to_owned(),
            other => self.explain(other),
        })
    }

    /// Returns the log for which `signer` signed exactly the entries since the last one ended.
    fn check_checkpoint(
        &self,
        note: &str,
        authority: &Authority,
        signer: Fingerprint,
    ) -> Result<LogId, String> {
        let checkpoint = Checkpoint::claimed_space(note)
            .and_then(|space| Checkpoint::verify(note, &authority.author(signer, space)?))
            .map_err(|error| self.explain(error))?;
        let found = self.tree.size();
        match checkpoint.size() {
            _ if checkpoint.covers(&self.tree) => Ok(checkpoint.log()),
            size if size == found => Err("the entries are not those that were signed".to_owned()),
            size => Err(format!("{size} entries were signed, but the file has {found}")),
        }
    }

    /// The member at the end of `chain`, which must lead there from the owner and hold nothing else.
    fn follow(&self, chain: &Chain) -> Result<(Authority, Fingerprint), String> {
        const MALFORMED: Error = Error::Malformed("chain of grants");
        let records = chain.records().ok_or("the chain of grants is not base64")?;
        let follow = || {
            let (root, grants) = records.split_first().ok_or(MALFORMED)?;
            let mut authority = Authority::new(root, self.owner)?;
            let mut last = None;
            for grant in grants {
                let Accepted::Grant(subject) = authority.accept(grant)? else {
                    return Err(MALFORMED);
                };
                last = Some((subject, grant.id()?));
            }
            let (member, grant) = last.ok_or(MALFORMED)?;
            if authority.chain_to(grant) != records {
                return Err(MALFORMED);
            }
            Ok((authority, member))
        };
        follow().map_err(|error| self.explain(error))
    }

    fn explain(&self, error: Error) -> String {
        match error {
            Error::Unauthorised(_) => {
                format!("it was not signed by a device of the owner {}", self.owner)
            }
            other => other.to_string(),
        }
    }
}

pub(super) fn check_format(version: u8) -> Result<(), String> {
    match version {
        FORMAT_VERSION => Ok(()),
        0 => Err(Error::Malformed("line").to_string()),
        _ => Err(Error::NewerVersion { what: "line", version }.to_string()),
    }
}
