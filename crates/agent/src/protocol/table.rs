//! Every call, and who may make it.

use tacita_audit::Entry;
use tacita_store::Progress;
use tacita_vault::{Label, Value};

use super::*;
use crate::doctor::Check;
use crate::service::Session;
use crate::{hermes, hosts, mcp};

/// Each row gives a call's name, which is also the method of `Session` that answers it, its request and its reply.
/// The first word says who may make the call. A task's method also takes a [`Progress`].
macro_rules! calls {
    (
        $($who:ident $name:ident($request:ty) -> $reply:ty;)*
        [tasks]
        $($task_who:ident $task:ident($task_request:ty) -> $task_reply:ty;)*
    ) => {
        $(impl Call for $request {
            const NAME: &'static str = stringify!($name);
            type Reply = $reply;
        })*

        $(impl Task for $task_request {
            const NAME: &'static str = stringify!($task);
            type Reply = $task_reply;
        })*

        #[derive(Deserialize)]
        #[allow(non_camel_case_types, reason = "variants are spelled as on the wire")]
        pub(crate) enum Op {
            hello(Hello),
            stop(Stop),
            offer(Offer),
            scrub(Scrub),
            export_audit(ExportAudit),
            upload_file(UploadFile),
            read_file(ReadFile),
            clear_request(ClearRequest),
            wrap(OpenWrap),
            hermes(hermes::hooks::Event),
            $($name($request),)*
            $($task($task_request),)*
        }

        impl Op {
            /// Answers a call to the open home. The daemon itself takes the other operations.
            pub(crate) fn answer(self, session: &Session<'_>) -> Result<serde_json::Value, Failure> {
                match self {
                    Self::hermes(event) => hermes::hooks::handle(session, event),
                    $(Self::$name(request) => {
                        calls!(@admit $who session);
                        to_json::<$reply>(session.$name(request)?)
                    })*
                    _ => Err(Failure::usage("that request is not a call", "Send it on a connection of its own.")),
                }
            }

            pub(crate) fn is_task(&self) -> bool {
                [$(matches!(self, Self::$task(_))),*].contains(&true)
            }

            /// Like [`Self::answer`], for tasks too.
            pub(crate) fn perform(self, session: &Session<'_>, progress: &Progress) -> Result<serde_json::Value, Failure> {
                match self {
                    $(Self::$task(request) => {
                        calls!(@admit $task_who session);
                        to_json::<$task_reply>(session.$task(request, progress)?)
                    })*
                    call => call.answer(session),
                }
            }
        }
    };
    (@admit owner $session:ident) => { $session.require_owner()? };
    (@admit anyone $session:ident) => {};
}

calls! {
    anyone status(GetStatus) -> Status;
    anyone doctor(Examine) -> Vec<Check>;

    anyone list_secrets(ListSecrets) -> Vec<SecretInfo>;
    anyone find_secret(FindSecret) -> SecretInfo;
    anyone secret_history(GetHistory) -> History;
    anyone set_secret(SetSecret) -> Stored;
    anyone remove_secret(RemoveSecret) -> Label;
    owner import_secrets(ImportSecrets) -> ImportReport;
    owner mask_secret(MaskSecret) -> Label;
    owner reveal_secret(RevealSecret) -> Value;
    owner export_secrets(ExportSecrets) -> Value;
    owner list_sources(ListSources) -> Vec<SourceInfo>;
    owner masks(GetMasks) -> Masks;
    owner mask_failure(MaskFailure) -> Failure;

    anyone list_captured(ListCaptured) -> Vec<CapturedInfo>;
    owner settle_captured(SettleCaptured) -> usize;

    anyone environment(GetEnvironment) -> Provision;
    anyone finish_command(FinishCommand) -> ();
    anyone list_asking(ListAsking) -> Vec<String>;

    anyone hook(hosts::hook::Consult) -> hosts::hook::Verdict;

    anyone list_tools(mcp::ListTools) -> Vec<String>;
    anyone call_tool(mcp::CallTool) -> mcp::Step;
    anyone finish_tool(mcp::FinishTool) -> mcp::Told;

    anyone list_projects(ListProjects) -> Vec<ProjectInfo>;
    owner link_project(LinkProject) -> PathBuf;
    owner remember_hermes(RememberHermes) -> ();
    owner list_settings(ListSettings) -> Vec<Setting>;
    owner change_setting(Setting) -> ();

    anyone list_routes(ListRoutes) -> Vec<RouteInfo>;
    owner add_route(AddRoute) -> RouteInfo;
    owner remove_routes(RemoveRoutes) -> Vec<RouteInfo>;

    owner track_paths(TrackPaths) -> Vec<TrackedPath>;
    owner untrack_paths(UntrackPaths) -> Vec<TrackedPath>;
    owner list_snapshots(ListSnapshots) -> Vec<SnapshotInfo>;
    owner forget_snapshots(ForgetSnapshots) -> Vec<SnapshotInfo>;
    owner hermes_schedule(GetHermesSchedule) -> Option<HermesSchedule>;
    owner schedule_hermes(ScheduleHermes) -> ();

    anyone list_files(ListFiles) -> Listing;
    anyone list_versions(ListVersions) -> Vec<tacita_drive::Entry>;
    owner change_files(ChangeFiles) -> FilesChanged;
    anyone list_points(ListPoints) -> Vec<tacita_drive::Point>;
    anyone find_point(FindPoint) -> tacita_drive::Point;

    anyone add_card(AddCard) -> AddedCard;
    anyone edit_card(EditCard) -> AddedCard;
    anyone recall_cards(RecallCards) -> RecalledCards;
    anyone list_cards(ListCards) -> CardPage;
    anyone forget_cards(ForgetCards) -> Vec<CardId>;
    owner list_withdrawn_cards(ListWithdrawnCards) -> Vec<ShownCard>;
    owner restore_card(RestoreCard) -> CardId;
    anyone model_status(GetModel) -> ModelStatus;
    owner remove_model(RemoveModel) -> ModelStatus;

    anyone ask_guide(AskGuide) -> Vec<ShownCard>;
    anyone list_packs(ListPacks) -> Vec<PackInfo>;
    owner make_pack(MakePack) -> MadePack;
    owner add_pack(AddPack) -> PackInfo;
    owner remove_pack(RemovePack) -> ();

    owner list_members(ListMembers) -> Vec<MemberInfo>;
    owner revoke_member(RevokeMember) -> Revoked;
    owner discard_member(DiscardMember) -> Revoked;
    owner adopt_records(AdoptRecords) -> u64;
    owner dismiss_records(DismissRecords) -> ();
    owner rotate_keys(RotateKeys) -> usize;

    owner list_shares(ListShares) -> Shares;
    owner set_override(SetOverride) -> Stored;
    owner keep_cards(KeepCards) -> ImportedCards;

    owner chain_status(GetChain) -> Option<ChainStatus>;
    owner chain_settings(GetChainSettings) -> Option<tacita_chain::Settings>;
    owner list_proposals(ListProposals) -> Vec<Proposal>;
    owner answer_proposal(AnswerProposal) -> ();

    owner list_remotes(ListRemotes) -> Replicas;

    owner write_papers(WritePapers) -> Vec<RawPath>;
    owner seal_seed(SealSeed) -> bool;

    anyone show_audit(ShowAudit) -> Vec<Entry>;
    anyone verify_audit(VerifyAudit) -> Covered;
    anyone check_output(CheckOutput) -> Option<Entry>;

    owner measure_home(MeasureHome) -> u64;
    owner find_file(FindFile) -> tacita_drive::Entry;
    owner mask_names(MaskNames) -> Vec<String>;
    owner unmask_path(UnmaskPath) -> tacita_drive::DrivePath;
    owner search_files(SearchFiles) -> Vec<tacita_drive::Entry>;
    owner diff_points(DiffPoints) -> Vec<EntryChange>;
    owner browse_cards(BrowseCards) -> BrowsedCards;
    owner try_recall(TryRecall) -> Vec<ListedCard>;
    owner browse_secrets(BrowseSecrets) -> Vec<ListedSecret>;
    owner browse_receipts(BrowseReceipts) -> BrowsedReceipts;
    owner tally_receipts(TallyReceipts) -> Vec<DayTally>;
    owner check_pasted(CheckPasted) -> Option<Entry>;
    owner passkey(GetPasskey) -> Option<tacita_api::passkey::Passkey>;
    owner set_passkey(SetPasskey) -> ();
    owner forget_passkey(ForgetPasskey) -> ();

    [tasks]
    owner drill(Drill) -> Drilled;
    anyone import_cards(ImportCards) -> ImportedCards;
    anyone export_cards(ExportCards) -> usize;
    owner install_model(InstallModel) -> ModelStatus;
    owner add_minted_packs(AddMintedPacks) -> Vec<PackInfo>;
    anyone save_files(SaveFiles) -> FilesSaved;
    anyone fetch_files(FetchFiles) -> FilesFetched;
    anyone mirror_now(MirrorNow) -> tacita_drive::Captured;
    anyone restore_point(RestorePoint) -> tacita_drive::Restored;

    owner invite_member(InviteMember) -> Invited;
    owner list_invitations(ListInvitations) -> Vec<InvitationInfo>;
    owner approve_member(ApproveMember) -> Changed;
    owner withdraw_invitation(WithdrawInvitation) -> ();
    owner amend_member(AmendMember) -> Changed;

    owner add_remote(AddRemote) -> Option<Failure>;
    owner login(Login) -> LoggedIn;
    owner remove_remote(RemoveRemote) -> String;
    owner sync(SyncRemotes) -> Synced;
    owner check_copies(CheckCopies) -> CopiesChecked;
    anyone verify_anchor(VerifyAnchor) -> AnchorVerified;

    owner offer_share(OfferShare) -> Offered;
    owner end_share(EndShare) -> ShareEnded;
    owner accept_share(AcceptShare) -> ReceivedShare;
    owner sync_share(SyncShare) -> ReceivedShare;
    owner redirect_share(RedirectShare) -> ReceivedShare;
    owner leave_share(LeaveShare) -> ();
    owner send_cards(SendCards) -> CardsSent;
    owner open_link(OpenLink) -> Review;

    owner set_chain(SetChain) -> ();
    owner sync_chain(SyncChain) -> ChainSynced;
    owner prepare_mint(PrepareMint) -> Prepared;
    owner prepare_payload(PreparePayload) -> Prepared;
    owner settle_mint(SettleMint) -> Settled;
    owner verify_chain_anchors(VerifyChainAnchors) -> u64;

    owner create_snapshot(CreateSnapshot) -> SnapshotMade;
    owner list_snapshot_files(ListSnapshotFiles) -> Vec<SnapshotFile>;
    owner diff_snapshots(DiffSnapshots) -> SnapshotDiff;
    owner restore_snapshot(RestoreSnapshot) -> SnapshotRestored;
    owner prune_content(PruneContent) -> ContentPruned;
    owner snapshot_hermes(SnapshotHermes) -> SnapshotMade;
    owner restore_hermes(RestoreHermes) -> HermesRestored;
}

fn to_json<T: Serialize>(reply: T) -> Result<serde_json::Value, Failure> {
    serde_json::to_value(reply)
        .map_err(|error| Failure::usage(error, "Use paths that are valid UTF-8."))
}
