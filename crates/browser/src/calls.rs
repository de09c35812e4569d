//! The table of what a page may ask. `web/src/backend/server/backend.ts` has the other end.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacita_api::passkey::{Assertion, Passkey};
use tacita_audit::browse as receipts;
use tacita_drive::Scope;
use tacita_memory::browse as cards;
use wasm_bindgen::prelude::*;

use crate::Member;
use crate::cards::Draft;
use crate::failure::{Failure, Result};
use crate::files::Place;
use crate::members::{Invitee, Terms};

/// Each row is a method of [`Member`], which takes the request's fields.
macro_rules! calls {
    ($($name:ident($($field:ident: $type:ty),*);)*) => {
        #[derive(Deserialize)]
        #[allow(non_camel_case_types, reason = "variants are spelled as on the wire")]
        enum Call {
            $($name { $($field: $type),* },)*
        }

        fn answer(member: &Member, call: Call) -> Result<String> {
            match call {
                $(Call::$name { $($field),* } => Ok(to_json(&member.$name($($field),*)?)),)*
            }
        }
    };
}

calls! {
    status();
    storage();
    sync();

    holders();
    list_files(folder: Place, scope: Scope);
    search_files(folder: Place, text: String);
    list_versions(file: Place);
    move_files(from: Place, to: String);
    remove_files(item: Place);
    restore_files(item: Place);

    list_points(holder: String);
    diff_points(holder: String, from: Option<String>, to: String);
    list_snapshots();
    list_snapshot_files(id: String);

    list_cards(wanted: cards::Wanted, from: Option<cards::Bookmark>);
    recall(query: String, limit: usize);
    add_card(card: Draft);
    edit_card(id: String, changes: Draft);
    forget_card(id: String);
    import_page(document: String);
    open_link(link: String);
    keep_cards(cards: Vec<Draft>);

    list_secrets();
    set_secret(label: String, value: Option<String>, hosts: Vec<String>);
    remove_secret(label: String);
    list_captured();
    name_captured(captured: String, label: String);
    drop_captured(captured: String);

    list_receipts(wanted: receipts::Wanted, from: Option<receipts::Bookmark>);
    tally_receipts(days: u16);
    verify_receipts();
    list_anchors();

    list_members();
    list_invitations();
    invite(name: String, role: Invitee, terms: Terms, lease_days: Option<u16>);
    begin_approval(name: String, fingerprint: String);
    set_passkey(passkey: Passkey);
    approve(assertion: Assertion);
    decline(name: String);
    set_rights(id: String, terms: Terms);
    renew(id: String);
    revoke(id: String);
}

#[wasm_bindgen]
impl Member {
    /// Answers `{"name": {fields}}` with JSON.
    pub fn call(&self, request: &str) -> Result<String> {
        answer(self, parse(request)?).map_err(|failure| self.masked(failure))
    }
}

/// The parser's own message is not passed on, since it may quote a value.
pub(crate) fn parse<T: DeserializeOwned>(request: &str) -> Result<T> {
    serde_json::from_str(request).map_err(|_| {
        Failure::usage(
            "that input is not valid text, or is out of range",
            "Check it and try again.",
        )
    })
}

pub(crate) fn to_json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("an answer's keys are all text")
}
