//! `tacita recovery kit`, `shares` and `seal`

use std::path::{Path, PathBuf};

use serde_json::json;
use tacita_agent::protocol::{Papers, RawPath, SealSeed, SeedSource, WritePapers};
use tacita_agent::recovery::rescue_kit;
use tacita_agent::{Failure, Kind};

use super::{Words, passphrase_of, seed_in};
use crate::commands::Outcome;
use crate::context::Context;
use crate::{argument, output};

#[derive(clap::Args)]
pub(super) struct KitArgs {
    /// A new file, which only you can read
    #[arg(long, value_name = "FILE", value_parser = argument::destination())]
    out: PathBuf,
    #[command(flatten)]
    from: Earlier,
}

#[derive(clap::Args)]
pub(super) struct SharesArgs {
    /// How many shares are enough
    #[arg(long, value_name = "K")]
    threshold: usize,
    /// How many to make, up to 16
    #[arg(long, value_name = "N")]
    count: usize,
    /// The folder for share-1.txt and the others
    #[arg(long, value_name = "DIR", value_parser = argument::destination())]
    out: PathBuf,
    #[command(flatten)]
    from: Earlier,
}

#[derive(clap::Args)]
struct Earlier {
    /// An earlier kit, or enough shares, where this device does not hold the seed
    #[arg(long, value_name = "FILE", num_args = 1..)]
    from: Vec<PathBuf>,
}

pub(super) fn kit(context: &Context, args: &KitArgs) -> Outcome {
    let files = match args.from.write(context, Papers::Kit(RawPath::absolute(&args.out)?)) {
        Err(damage) if damage.kind == Kind::No && args.from.from.is_empty() => {
            return rescue(context, &args.out, &damage);
        }
        written => written?,
    };
    context.report(&json!({ "out": files.first() }), || {
        format!(
            "Wrote {}. With any one remote it opens everything, so print it and delete the file.\n\
             Then type its words into `tacita recovery seal --kit -`, which checks the paper and erases the seed here.",
            args.out.display()
        )
    })
}

fn rescue(context: &Context, out: &Path, damage: &Failure) -> Outcome {
    let (home, path) = (context.home()?, RawPath::absolute(out)?);
    rescue_kit(&home, passphrase_of(&home)?.as_deref().map(String::as_str), &path.0)?;
    output::note(&format!("warning: {damage}. So this kit lists no remote, and left no receipt."));
    context.report(&json!({ "out": path }), || {
        format!(
            "Wrote {}. With any one remote it opens everything, so keep it safe.",
            out.display()
        )
    })
}

pub(super) fn shares(context: &Context, args: &SharesArgs) -> Outcome {
    let SharesArgs { threshold, count, ref out, ref from } = *args;
    let files =
        from.write(context, Papers::Shares { threshold, count, folder: RawPath::absolute(out)? })?;
    context.report(&json!({ "threshold": threshold, "count": count, "files": files }), || {
        format!(
            "Wrote the shares into {}. Any {threshold} of the {count} stand in for a kit, so keep them apart and delete the folder.",
            out.display()
        )
    })
}

pub(super) fn seal(context: &Context, words: &Words) -> Outcome {
    let request = SealSeed((&words.seed()?).into());
    let erased = context.client()?.call(&request)?;
    context.report(&json!({ "sealed": true, "erased": erased }), || {
        if erased {
            "The words are right. Erased the seed from this device: the paper is now its only copy."
        } else {
            "The words are right, and this device is already without the seed."
        }
        .to_owned()
    })
}

impl Earlier {
    fn write(&self, context: &Context, papers: Papers) -> Result<Vec<RawPath>, Failure> {
        if !self.from.is_empty() {
            let source = SeedSource::Given((&seed_in(&self.from)?).into());
            return context.client()?.call(&WritePapers { papers, source });
        }
        let passphrase = passphrase_of(&context.home()?)?;
        let source =
            SeedSource::KeyFile(passphrase.as_ref().map(|typed| typed.as_bytes().to_vec().into()));
        context.client_with(passphrase)?.call(&WritePapers { papers, source })
    }
}
