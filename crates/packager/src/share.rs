//! The `share` folder, with each file where `man` and the shells look for it below a prefix.

use std::fs;
use std::path::{self, PathBuf};
use std::process::Command;

use crate::{Result, cannot, notices, output_of};

const LICENSE: &str = include_str!("../../../LICENSE");
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/tacita"),
    ("fish", "fish/vendor_completions.d/tacita.fish"),
    ("zsh", "zsh/site-functions/_tacita"),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A `tacita` of this release that runs here
    program: PathBuf,
    new_folder: PathBuf,
    /// Those whose dependencies' licences to include
    #[arg(required = true, value_name = "TARGET")]
    targets: Vec<String>,
}

pub(crate) fn write(Args { program, new_folder, targets }: &Args) -> Result {
    let program = path::absolute(program)?;
    let mut files = vec![
        ("doc/tacita/LICENSE", LICENSE.into()),
        ("doc/tacita/THIRD-PARTY-NOTICES", notices::gather(targets)?.into_bytes()),
    ];
    for (shell, name) in COMPLETIONS {
        files.push((name, output_of(Command::new(&program).args(["completions", shell]))?));
    }

    fs::create_dir(new_folder).map_err(cannot("create", new_folder))?;
    output_of(Command::new(&program).args(["man", "--out"]).arg(new_folder.join("man/man1")))?;
    for (name, bytes) in files {
        let path = new_folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(new_folder))?;
        fs::write(path, bytes)?;
    }
    Ok(())
}
