//! Times the opening of the cards in a home that has the `file` keystore.

use std::error::Error;
use std::time::Instant;

use tacita_memory::browse::Wanted;
use tacita_memory::{Actor, Filter, Memory, Search};
use tacita_scrub::Scrubber;
use tacita_store::{Home, Store};

fn main() -> Result<(), Box<dyn Error>> {
    let (store, owner) = (Store::open(&Home::locate()?, None)?, Actor::owner());
    let start = Instant::now();
    let mut memory = Memory::load(&store)?;
    println!("read after {:?}", start.elapsed());
    let all = memory.browse(&owner, &Wanted::default(), &Scrubber::new(Vec::new()), None, 100);
    println!("{:?} listed after {:?}", all.total, start.elapsed());
    let search = Search { text: "Ann", limit: 10, filter: &Filter::default(), vector: None };
    println!("{} recalled after {:?}", memory.recall(&owner, &search)?.len(), start.elapsed());
    Ok(())
}
