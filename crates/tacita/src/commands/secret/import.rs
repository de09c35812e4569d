//! `tacita secret import`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::ValueEnum;
use tacita_agent::Failure;
use tacita_agent::protocol::{ImportReport, ImportSecrets};
use tacita_vault::import::{self, Format, MAX_FILE, Variable};
use tacita_vault::{Difference, Imported, Incoming, SecretName, Source, Value};

use super::{PlaceArgs, fetch, masking, warn_of_weakness};
use crate::commands::Outcome;
use crate::context::Context;
use crate::input;
use crate::output::{self, count, join};

#[derive(clap::Args)]
#[command(after_help = "\
Nothing is expanded. A value that starts with op:// is fetched through 1Password's `op`.

Examples:
  tacita secret import .env
  tacita secret import .env --yes                      Also change values that are stored
  tacita secret import ~/.aws/credentials --profile prod
  doppler secrets download --no-file | tacita secret import -")]
pub(crate) struct Args {
    /// The file; `-` is standard input
    file: PathBuf,
    /// How to read it [default: by its first character]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Syntax>,
    /// The profile to take from an AWS file [default: default]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    #[command(flatten)]
    place: PlaceArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Syntax {
    Dotenv,
    Json,
    Aws,
}

pub(super) fn run(context: &Context, args: &Args) -> Outcome {
    context.require_owner()?;
    let place = args.place.place()?;
    let variables = read(args)?;
    import(context, ImportSecrets { place, variables, overwrite: context.yes })
}

fn read(args: &Args) -> Result<BTreeMap<SecretName, Incoming>, Failure> {
    let format = match (args.format, args.profile.clone()) {
        (None, None) => Format::Auto,
        (Some(Syntax::Dotenv), None) => Format::Dotenv,
        (Some(Syntax::Json), None) => Format::Json,
        (None | Some(Syntax::Aws), profile) => Format::Aws { profile },
        (Some(_), Some(_)) => {
            return Err(Failure::usage("only an AWS file has profiles", "Leave out `--profile`."));
        }
    };
    let bytes = input::read_up_to(input::open(&args.file)?, MAX_FILE)
        .map_err(|error| input::unreadable(&args.file, &error))?;
    let file =
        args.file.canonicalize().ok().filter(|path| {
            args.file.as_os_str() != "-" && path.is_file() && path.to_str().is_some()
        });

    let mut variables = BTreeMap::new();
    for Variable { name, value, line } in import::read(&bytes, format)? {
        let name: SecretName = name.parse().map_err(|error| {
            let Failure { message, next_step, .. } = Failure::from(error);
            Failure::usage(format!("line {line}: {message}"), next_step)
        })?;
        let value = Value::from(value);
        let reference =
            str::from_utf8(value.expose()).ok().filter(|text| text.starts_with("op://"));
        let source = reference
            .map(|text| Source::Reference(text.to_owned()))
            .or_else(|| file.clone().map(Source::File));
        let fetched = source
            .as_ref()
            .map(|source| fetch::value(name.as_str(), source))
            .transpose()?
            .flatten();
        variables.insert(name, Incoming { value: fetched.unwrap_or(value), source });
    }
    Ok(variables)
}

fn import(context: &Context, mut request: ImportSecrets) -> Outcome {
    let client = context.client()?;
    let attempt = |request: &ImportSecrets| {
        let _spinner = crate::progress::spinner("Importing");
        client.call(request)
    };
    let mut report = attempt(&request)?;
    if !report.stored {
        let changed = names(&report, |secret| secret.change == Difference::Changed);
        let refusal = Failure::usage(
            format!("the import would change the stored value of {changed}, so nothing was stored"),
            "Pass `--yes` to change it, or `--project NAME` to keep both.",
        );
        context.confirm(&format!("Change the stored value of {changed}?"), refusal)?;
        request.overwrite = true;
        report = attempt(&request)?;
    }
    let weak = names(&report, |secret| secret.weak);
    let outcome = context.report(&report, || describe(&report));
    if !weak.is_empty() {
        warn_of_weakness(&weak);
    }
    outcome
}

fn names(report: &ImportReport, chosen: impl Fn(&Imported) -> bool) -> String {
    join(report.secrets.iter().filter(|secret| chosen(secret)).map(|secret| &secret.name))
}

fn describe(ImportReport { project, secrets, .. }: &ImportReport) -> String {
    if secrets.is_empty() {
        return "The file sets no variables.".to_owned();
    }
    let rows = secrets.iter().map(|secret| {
        let change = match secret.change {
            Difference::New => "new",
            Difference::Changed => "changed",
            Difference::Unchanged => "unchanged",
        };
        [secret.name.to_string(), change.to_owned(), masking(secret.masked).to_owned()]
    });
    let place =
        project.as_ref().map(|project| format!(" into the project {project}")).unwrap_or_default();
    let hint = if secrets.iter().all(|secret| secret.masked) {
        ""
    } else {
        " If a plain setting is a secret, run `tacita secret mask NAME`."
    };
    format!("{}\nImported {}{place}.{hint}", output::table(rows), count(secrets.len(), "variable"))
}
