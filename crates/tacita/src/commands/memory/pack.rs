//! `tacita memory pack`

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    AddMintedPacks, AddPack, CardFilter, ListPacks, MAX_PACK, MadePack, MakePack, Pack, PackInfo,
    PreparePayload, RemovePack,
};
use tacita_store::files::{replace_file, write_new_private};

use crate::argument;
use crate::commands::Outcome;
use crate::commands::chain::sign_and_settle;
use crate::context::Context;
use crate::input;
use crate::output::{self, count};

const PATIENCE_SECONDS: u64 = 300;

#[derive(Subcommand)]
pub(super) enum Action {
    /// Sign your public cards as a pack, for others' guides
    Make {
        /// Letters, digits and hyphens
        name: String,
        /// Only cards with this tag, and each other that is given
        #[arg(long)]
        tag: Vec<String>,
        /// A new file; with --yes, any
        #[arg(long, value_name = "FILE", value_parser = argument::destination())]
        out: PathBuf,
    },
    /// Verify a pack, and add it to this device's guide
    Add {
        /// The pack; `-` reads standard input
        #[arg(required_unless_present = "minted_by", conflicts_with = "minted_by")]
        file: Option<PathBuf>,
        /// Take instead the packs that this wallet put on the configured chain
        #[arg(long, value_name = "WALLET")]
        minted_by: Option<String>,
        /// Who must have signed it. Get this from the publisher, not with the pack
        #[arg(long, value_name = "FINGERPRINT")]
        publisher: String,
    },
    /// Put a pack on the configured chain, where anyone can read it for ever
    Mint {
        /// From `tacita memory pack make`
        file: PathBuf,
    },
    /// List this device's packs
    List,
    /// Take a pack out of the guide
    #[command(alias = "rm")]
    Remove {
        /// From `tacita memory pack list`
        name: String,
    },
}

pub(super) fn run(context: &Context, action: Action) -> Outcome {
    match action {
        Action::Make { name, tag, out } => {
            let filter = CardFilter { tags: tag, ..CardFilter::default() };
            make(context, &MakePack { name: name.parse()?, filter }, &out)
        }
        Action::Mint { file } => mint(context, &read(&file)?),
        Action::Add { file: None, minted_by, publisher } => {
            let wallet = minted_by.unwrap_or_default();
            report(context, &context.task(&AddMintedPacks { wallet, publisher })?)
        }
        Action::Add { file: Some(file), publisher, .. } => {
            let file = read(&file)?.into();
            report(context, &[context.client()?.call(&AddPack { file, publisher })?])
        }
        Action::List => report(context, &context.client()?.call(&ListPacks)?),
        Action::Remove { name } => {
            context.client()?.call(&RemovePack(name.parse()?))?;
            context.report(&json!({ "removed": name }), || format!("Removed {name}."))
        }
    }
}

fn make(context: &Context, request: &MakePack, out: &Path) -> Outcome {
    let MadePack { pack, file } = context.client()?.call(request)?;
    let bytes = file.expose();
    let written =
        if context.yes { replace_file(out, bytes) } else { write_new_private(out, bytes) };
    written.map_err(|error| Failure::io(format_args!("write {}", out.display()), &error))?;
    context.report(&pack, || {
        format!(
            "Wrote {} to {}, signed and not encrypted. Others add it with:\n  \
             tacita memory pack add FILE --publisher {}",
            count(pack.cards, "public card"),
            out.display(),
            pack.publisher
        )
    })
}

fn mint(context: &Context, file: &[u8]) -> Outcome {
    // Any other file would be published just as it is.
    let (pack, publisher) = Pack::open_as_claimed(file)?;
    let cards = count(pack.cards(), "card");
    output::note(&format!("Anyone will be able to read the pack {}, of {cards}.", pack.name()));
    let prepared = context.task(&PreparePayload(hex::encode(file)))?;
    let settled = sign_and_settle(context, &prepared, PATIENCE_SECONDS)?;
    context.report(&settled, || {
        format!("Minted. Others add it with:\n  tacita memory pack add --minted-by WALLET --publisher {publisher}")
    })
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let read = input::read_up_to(input::open(path)?, MAX_PACK as u64);
    Ok(read.map_err(|error| input::unreadable(path, &error))?.to_vec())
}

fn report(context: &Context, packs: &[PackInfo]) -> Outcome {
    let row = |pack: &PackInfo| {
        let (cards, made) = (count(pack.cards, "card"), output::local_time(pack.created_at));
        [pack.name.to_string(), cards, made, format!("by {}", pack.publisher)]
    };
    context.report(&json!({ "packs": packs }), || match packs {
        [] => "There are no packs. The guide answers from the manual alone.".to_owned(),
        packs => output::table(packs.iter().map(row)),
    })
}
