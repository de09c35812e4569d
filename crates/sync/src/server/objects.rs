//! An account's objects, which have the names that they have in a folder.

use tacita_api::Route;
use tacita_api::client::Rebuff;
use tacita_api::messages::{Listed, Page};
use tacita_objects::check_count;

use super::{Result, Server, rebuffed};
use crate::{Entry, Objects};

/// No honest name or stamp is as long, and with this a listing's memory is bounded.
const LONGEST_ENTRY: usize = 512;
const MOST_PAGES: usize = 5_000;

impl Objects for Server {
    fn prepare(&self) -> Result<()> {
        self.login(None).map(drop)
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let (mut entries, mut after) = (Vec::new(), String::new());
        for _ in 0..MOST_PAGES {
            let call = self.about(Route::List, "")?.query("prefix", folder).query("after", &after);
            let page: Page = self.json(&call)?;
            for Listed { name, size, stamp } in page.objects {
                if name.len() + stamp.len() > LONGEST_ENTRY || !name.starts_with(folder) {
                    return Err(rebuffed(Rebuff::Garbled));
                }
                entries.push(Entry { name, size, stamp });
            }
            check_count(&entries)?;
            match page.next {
                None => return Ok(entries),
                Some(next) if next > after && next.len() <= LONGEST_ENTRY => after = next,
                Some(_) => break,
            }
        }
        Err(rebuffed(Rebuff::Garbled))
    }

    fn get(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        self.object(&self.about(Route::Get, name)?, limit)
    }

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.send(&self.about(Route::Put, name)?.body(bytes), 0).map(drop)
    }

    fn delete(&self, name: &str) -> Result<()> {
        self.send(&self.about(Route::Delete, name)?, 0).map(drop)
    }
}
