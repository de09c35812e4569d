//! What a page may do with secrets: put values in, and never send a stored one somewhere new.

use serde::Deserialize;
use tacita_agent::Failure;
use tacita_agent::protocol::{FindSecret, Named, Place, SetSecret, SettleCaptured, Stored};
use tacita_vault::{Edit, Host, Label};

use crate::App;

/// It has no `Debug`, and the allocator wipes what it held.
#[derive(Deserialize)]
pub(crate) struct Setting {
    label: String,
    value: Option<String>,
    hosts: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct Naming {
    captured: String,
    label: String,
}

pub(crate) fn set(app: &App, Setting { label, value, hosts }: Setting) -> Result<Stored, Failure> {
    let named = named(&label)?;
    let hosts = hosts.iter().map(|host| host.trim().parse()).collect::<Result<Vec<Host>, _>>()?;
    if value.is_none() {
        // The broker would send the value there, which is as good as showing it.
        let bound = app.call(&FindSecret(named.clone()))?.hosts;
        if let Some(new) = hosts.iter().find(|host| !bound.contains(host)) {
            return Err(Failure::denied(
                format!("a page cannot send a stored value to the new host {new}"),
                "Enter the value again, together with its hosts.",
            ));
        }
    }
    let value = value.map(|text| text.into_bytes().into());
    let edit = Edit { value, hosts: Some(hosts), ..Edit::default() };
    app.call(&SetSecret { named, edit, sender: None })
}

pub(crate) fn name_captured(
    app: &App,
    Naming { captured, label }: Naming,
) -> Result<usize, Failure> {
    app.call(&SettleCaptured::Name(captured, named(&label)?))
}

fn named(label: &str) -> Result<Named, Failure> {
    let label: Label = label.trim().parse()?;
    let place = label.project.clone().map_or(Place::Global, Place::Project);
    Ok(Named { label, place })
}
