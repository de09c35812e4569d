//! All that a page can ask. Nothing here returns a value, or reads or writes a path of this machine that the page names.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tacita_agent::protocol::*;
use tacita_agent::{AgentName, Failure};
use tacita_api::cards::Link;
use tacita_sync::Access;

use crate::names::{mask_reply, masked, meant, meant_change, meant_offer};
use crate::{App, approval, files, machine, secrets, snapshots};

/// What a pasted page's cards give as their source.
const PASTED: &str = "pasted page";

/// Takes a call's JSON and gives its reply's.
pub(crate) fn answer(app: &App, name: &str, body: &[u8]) -> Result<Vec<u8>, Failure> {
    let asked = Asked { app, body };
    match name {
        "status" => json(mask_reply(app, machine::status(app)?)?),
        "doctor" => json(mask_reply(app, machine::doctor()?)?),
        "init" => json(machine::init(app, asked.read()?)?),
        "install_hermes" => json(machine::install_hermes()?),
        "add_remote" => json(machine::add_remote(asked.read()?)?),
        "write_kit" => json(machine::write_kit(app, asked.read()?)?),
        "measure_home" => asked.call::<MeasureHome>(),
        "list_remotes" => asked.call::<ListRemotes>(),
        "sync" => json(app.task(&SyncRemotes::default())?.verdict()?),

        "list_files" => asked
            .masked(|ListFiles(folder, scope)| app.call(&ListFiles(meant(app, folder)?, scope))),
        "search_files" => asked
            .masked(|SearchFiles(folder, text)| app.call(&SearchFiles(meant(app, folder)?, text))),
        "list_versions" => asked.masked(|file| app.call(&ListVersions(meant(app, file)?))),
        "change_files" => asked.masked(|change| app.call(&meant_change(app, change)?)),
        "download" => asked.masked(|file| files::ticket(app, file)),
        "list_points" => asked.masked(|holder| app.call(&ListPoints(memory_of(holder)))),
        "diff_points" => asked.call::<DiffPoints>(),
        "restore_point" => json(app.task(&restore_point(asked.read()?))?),
        "list_snapshots" => json(masked(app, || snapshots::list(app))?),
        "list_snapshot_files" => asked.masked(|id| snapshots::files(app, id)),
        "diff_snapshots" => asked.masked(|both| snapshots::diff(app, both)),
        "restore_snapshot" => asked.masked(|wanted| snapshots::restore(app, wanted)),

        "browse_cards" => asked.call::<BrowseCards>(),
        "try_recall" => asked.call::<TryRecall>(),
        "ask_guide" => json(ask_guide(app, &asked.read()?)?),
        "add_card" => asked.call::<AddCard>(),
        "edit_card" => asked.call::<EditCard>(),
        "forget_cards" => asked.call::<ForgetCards>(),
        "import_page" => json(app.task(&import_page(body))?),
        "open_link" => json(app.task(&open_link(asked.read()?)?)?),
        "keep_cards" => asked.call::<KeepCards>(),
        "chain_status" => asked.call::<GetChain>(),
        "prepare_mint" => asked.task::<PrepareMint>(),
        "settle_mint" => asked.task::<SettleMint>(),

        "browse_secrets" => asked.call::<BrowseSecrets>(),
        "set_secret" => json(secrets::set(app, asked.read()?)?),
        "remove_secret" => asked.call::<RemoveSecret>(),
        "list_captured" => asked.call::<ListCaptured>(),
        "name_captured" => json(secrets::name_captured(app, asked.read()?)?),
        "drop_captured" => json(app.call(&SettleCaptured::Drop(asked.read()?))?),

        "browse_receipts" => asked.call::<BrowseReceipts>(),
        "tally_receipts" => asked.call::<TallyReceipts>(),
        "verify_audit" => asked.call::<VerifyAudit>(),
        "verify_anchor" => asked.task::<VerifyAnchor>(),
        "check_pasted" => json(app.call(&CheckPasted(body.to_vec().into()))?),

        "list_members" => asked.masked(|all: ListMembers| app.call(&all)),
        "list_invitations" => asked.masked(|all: ListInvitations| app.task(&all)),
        "invite_member" => asked.task::<InviteMember>(),
        "offer_share" => asked.masked(|offer| app.task(&meant_offer(app, offer)?)),
        "withdraw_invitation" => asked.task::<WithdrawInvitation>(),
        "set_passkey" => asked.call::<SetPasskey>(),
        "begin_approval" => asked.masked(|wish| approval::begin(app, wish)),
        "finish_approval" => asked.masked(|proof| approval::finish(app, proof)),
        "amend_member" => asked.masked(|wish| approval::amend_unasked(app, wish)),
        "revoke_member" => asked.masked(|member| revoke(app, member)),

        _ => Err(Failure::denied("a page may not ask that", "Use the command line.")),
    }
}

struct Asked<'a> {
    app: &'a App,
    body: &'a [u8],
}

impl Asked<'_> {
    fn read<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_json::from_slice(self.body).map_err(|error| {
            // Names and paths are checked as they are read, and say themselves what is wrong.
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
            Failure::usage(cause, "Correct it, then try again.")
        })
    }

    fn call<C: Call<Reply: Serialize> + DeserializeOwned>(&self) -> Result<Vec<u8>, Failure> {
        json(self.app.call(&self.read::<C>()?)?)
    }

    fn masked<R: DeserializeOwned, T: Serialize>(
        &self,
        work: impl FnOnce(R) -> Result<T, Failure>,
    ) -> Result<Vec<u8>, Failure> {
        json(masked(self.app, || work(self.read()?))?)
    }

    fn task<T: Task<Reply: Serialize> + DeserializeOwned>(&self) -> Result<Vec<u8>, Failure> {
        json(self.app.task(&self.read::<T>()?)?)
    }
}

#[derive(Deserialize)]
struct Point {
    holder: AgentName,
    version: String,
}

fn json(reply: impl Serialize) -> Result<Vec<u8>, Failure> {
    serde_json::to_vec(&reply).map_err(|error| Failure::no(error, "Use the command line."))
}

fn ask_guide(app: &App, asked: &AskGuide) -> Result<Vec<ShownCard>, Failure> {
    Ok(asked.answer(app.client())?.0)
}

fn memory_of(holder: AgentName) -> WhichMemory {
    WhichMemory { holder: Some(holder), surroundings: Surroundings::here() }
}

fn restore_point(Point { holder, version }: Point) -> RestorePoint {
    RestorePoint { memory: memory_of(holder), version, approved: true }
}

/// A server serves the member until it has the revocation. If it cannot be sent now, the status says so.
fn revoke(app: &App, id: String) -> Result<Revoked, Failure> {
    let revoked = app.call(&RevokeMember { id, kit: None })?;
    let _ = app.task(&SyncRemotes::default());
    Ok(revoked)
}

fn import_page(document: &[u8]) -> ImportCards {
    let (path, piped) = (RawPath(PASTED.into()), Some(document.to_vec().into()));
    ImportCards { path, piped, format: None, labels: CardLabels::default() }
}

fn open_link(link: String) -> Result<OpenLink, Failure> {
    if !machine::is_elsewhere(&Link::parse(&link)?.address) {
        return Err(Failure::usage(
            "a page opens only links to a server or a bucket",
            "For a link to a folder, run `tacita memory receive -` and paste it there.",
        ));
    }
    Ok(OpenLink { link, access: Access::from_environment() })
}
