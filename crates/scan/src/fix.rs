//! Keeps files that are secret as a whole out of git.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Finding, Project, Report, ScanError, git, project};

const KEY_EXTENSIONS: [&str; 7] = ["pem", "key", "p8", "p12", "pfx", "ppk", "keystore"];
const CREDENTIAL_NAMES: [&str; 9] = [
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".envrc",
    ".git-credentials",
    "credentials",
    "kubeconfig",
    "credentials.json",
];
/// These mark a file that is meant to be committed, so its secret should come out of it instead.
const TEMPLATE_EXTENSIONS: [&str; 4] = ["example", "sample", "template", "dist"];

/// A file that [`ignore_secret_files`] has put in `.gitignore`, or found there.
#[derive(Debug)]
pub struct SecretFile {
    /// As the report names it.
    pub shown: String,
    /// Where it is.
    pub path: PathBuf,
    /// Whether `tacita secret import` reads it. Any other file is stored as one value.
    pub holds_variables: bool,
    /// Git tracks it already, so ignoring it is not enough.
    pub is_tracked: bool,
}

/// Adds the reported files that hold little but secrets to the project's `.gitignore`.
///
/// Source code is never added: hiding it would break the project and leave the secret in it.
pub fn ignore_secret_files(
    project: &Project,
    report: &Report,
) -> Result<Vec<SecretFile>, ScanError> {
    let whole = report.findings.iter().filter(|finding| is_in_secret_file(finding));
    let files: BTreeMap<_, _> = whole
        .filter_map(|finding| {
            Some((pattern(finding.real.strip_prefix(project.root()).ok()?)?, finding))
        })
        .collect();
    append_missing(&project.root().join(".gitignore"), files.keys())?;

    // Outside a repository, or without git, nothing is tracked.
    let tracked = git::tracked(project.root()).unwrap_or_default();
    let describe = |finding: &Finding| SecretFile {
        shown: finding.path.clone(),
        path: finding.real.clone(),
        holds_variables: is_dotenv(&finding.real) || finding.real.ends_with("credentials"),
        is_tracked: tracked.contains(&finding.real),
    };
    Ok(files.into_values().map(describe).collect())
}

fn is_in_secret_file(finding: &Finding) -> bool {
    let name = finding.real.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = Path::new(&name).extension().and_then(|it| it.to_str());
    let is_data = match extension {
        Some(extension) => ["txt", "json", "asc"].contains(&extension),
        None => !name.ends_with("file"),
    };
    is_dotenv(&finding.real)
        || CREDENTIAL_NAMES.contains(&name.as_str())
        || extension.is_some_and(|extension| KEY_EXTENSIONS.contains(&extension))
        || is_data && finding.fills_file
}

fn is_dotenv(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    (name.ends_with(".env") || name.starts_with(".env."))
        && !name.split('.').any(|part| TEMPLATE_EXTENSIONS.contains(&part))
}

/// The `.gitignore` line that matches this path and no other, if one can be written.
fn pattern(path: &Path) -> Option<String> {
    let path = path.to_str().filter(|path| !path.contains(['\n', '\r']))?;
    let escaped =
        path.chars().flat_map(|c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c]));
    Some(format!("/{}", escaped.collect::<String>()))
}

fn append_missing<'a>(
    file: &Path,
    patterns: impl Iterator<Item = &'a String>,
) -> Result<(), ScanError> {
    let mut bytes = project::read_if_present(file)?.unwrap_or_default();
    if bytes.contains(&0) {
        return Err(ScanError::NotUtf8(file.to_owned()));
    }
    let text = String::from_utf8_lossy(&bytes).into_owned();
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let missing = patterns.filter(|pattern| !text.lines().any(|line| line == *pattern));
    let added: String = missing.flat_map(|pattern| [pattern, line_end]).collect();
    if added.is_empty() {
        return Ok(());
    }
    if !text.is_empty() && !text.ends_with('\n') {
        bytes.extend(line_end.bytes());
    }
    bytes.extend(added.bytes());
    project::write(file, &bytes)
}
