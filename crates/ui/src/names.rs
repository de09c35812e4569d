//! A file's name may hold a value, so a page gets names masked, and what it sends is led back.

use serde::Serialize;
use serde_json::Value;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    ChangeFiles, DriveItem, FileChange, MaskNames, OfferShare, RawPath, Shareable, UnmaskPath,
};

use crate::App;

/// The fields of a reply that hold names or paths, or sentences about them.
const NAMING: [&str; 10] =
    ["name", "names", "label", "path", "paths", "other", "conflicts", "detail", "fix", "reason"];
const MOST_AT_ONCE: usize = 10_000;

/// Does what concerns files, or members with whom some are shared, and masks the names in its reply or its failure.
pub(crate) fn masked<T: Serialize>(
    app: &App,
    work: impl FnOnce() -> Result<T, Failure>,
) -> Result<Value, Failure> {
    mask_reply(app, work().map_err(|failure| mask_failure(app, failure))?)
}

pub(crate) fn mask_reply(app: &App, reply: impl Serialize) -> Result<Value, Failure> {
    let mut reply =
        serde_json::to_value(reply).map_err(|error| Failure::no(error, "Use the command line."))?;
    let mut texts = Vec::new();
    gather(&mut reply, false, &mut texts);
    for texts in texts.chunks_mut(MOST_AT_ONCE) {
        let masked = app.call(&MaskNames(texts.iter().map(|text| spelled(text)).collect()))?;
        texts.iter_mut().zip(masked).for_each(|(text, masked)| **text = masked.into());
    }
    Ok(reply)
}

/// If it cannot be masked, the page learns why not instead.
pub(crate) fn mask_failure(app: &App, failure: Failure) -> Failure {
    let Failure { kind, message, next_step } = failure;
    match app.call(&MaskNames(vec![message, next_step])) {
        Ok(masked) => {
            let [message, next_step] = masked.try_into().unwrap_or_default();
            Failure { kind, message, next_step }
        }
        Err(failure) => failure,
    }
}

/// The item that a page means by `shown`.
pub(crate) fn meant(app: &App, shown: DriveItem) -> Result<DriveItem, Failure> {
    let asked = UnmaskPath(shown);
    Ok(DriveItem { path: app.call(&asked)?, ..asked.0 })
}

pub(crate) fn meant_change(
    app: &App,
    ChangeFiles(item, mut change): ChangeFiles,
) -> Result<ChangeFiles, Failure> {
    if let FileChange::Move(to) = &mut change {
        let shown = DriveItem { holder: item.holder.clone(), path: to.clone(), version: None };
        *to = meant(app, shown)?.path;
    }
    Ok(ChangeFiles(meant(app, item)?, change))
}

pub(crate) fn meant_offer(app: &App, mut offer: OfferShare) -> Result<OfferShare, Failure> {
    if let Shareable::Folder(path) = &mut offer.what {
        *path = meant(app, DriveItem { holder: None, path: path.clone(), version: None })?.path;
    }
    Ok(offer)
}

/// The one of `paths` that a page was given as `shown`.
pub(crate) fn meant_among(app: &App, paths: &[RawPath], shown: &str) -> Result<RawPath, Failure> {
    let mut found = Vec::new();
    for paths in paths.chunks(MOST_AT_ONCE) {
        let texts = paths.iter().map(|path| path.to_string_lossy().into_owned());
        let masked = app.call(&MaskNames(texts.collect()))?;
        found.extend(paths.iter().zip(masked).filter(|(_, it)| it == shown).map(|(path, _)| path));
    }
    match found[..] {
        [path] => Ok(path.clone()),
        [] => Err(Failure::usage("there is no such file", "Reload the page.")),
        _ => Err(Failure::usage("several files are shown by that name", "Use the command line.")),
    }
}

fn gather<'a>(part: &'a mut Value, is_naming: bool, texts: &mut Vec<&'a mut Value>) {
    if is_naming && (part.is_string() || part.is_object()) {
        return texts.push(part);
    }
    match part {
        Value::Array(items) => items.iter_mut().for_each(|item| gather(item, is_naming, texts)),
        Value::Object(fields) => {
            for (name, field) in fields {
                gather(field, NAMING.contains(&name.as_str()), texts);
            }
        }
        _ => {}
    }
}

/// A path that is not UTF-8 comes encoded, which would hide a value from the mask.
fn spelled(text: &Value) -> String {
    let path = serde_json::from_value::<RawPath>(text.clone());
    path.map(|path| path.to_string_lossy().into_owned()).unwrap_or_default()
}
