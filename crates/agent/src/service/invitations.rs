//! Inviting members, and approving those who ask.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use jiff::Timestamp;
use tacita_store::{Progress, Role, SpaceKind, agent_project};
use tacita_sync::joining::{self, Invitation, JoinError, Offer, Remit};
use tacita_sync::{Caller, Connection, Remote, Remotes, SyncError};

use super::Session;
use super::terms::lease_seconds;
use crate::Failure;
use crate::lock::locked;
use crate::protocol::{
    ApproveMember, Changed, InvitationInfo, InviteMember, Invited, Joiner, ListInvitations,
    OwnRights, RequestInfo, WithdrawInvitation,
};

const USUAL_MINUTES: u32 = 60;
const MOST_MINUTES: u32 = 7 * 24 * 60;

/// The invitations are one note, which is read, changed and written back.
static CHANGING: Mutex<()> = Mutex::new(());

impl Session<'_> {
    pub(crate) fn invite_member(
        &self,
        request: InviteMember,
        progress: &Progress,
    ) -> Result<Invited, Failure> {
        let InviteMember { name, role, rights, projects, memory, .. } = request;
        let valid = Self::validity(request.valid_minutes.unwrap_or(USUAL_MINUTES))?;
        let OwnRights { add, delete, share } = rights;
        let lease = lease_seconds(request.lease_days.unwrap_or(0))?;
        let offer = match role {
            Joiner::Agent => {
                Remit { add, delete, share, projects, memory }.offer(self.store(), &name, lease)?
            }
            Joiner::Device => Offer {
                name,
                role: Role::Device,
                rights: Default::default(),
                own: None,
                lease_seconds: None,
            },
        };
        self.invite(offer, request.remote.as_deref(), valid, progress)
    }

    /// How long a code works that was asked for `minutes`.
    pub(crate) fn validity(minutes: u32) -> Result<Duration, Failure> {
        match (1..=MOST_MINUTES).contains(&minutes) {
            true => Ok(Duration::from_secs(60 * u64::from(minutes))),
            false => {
                Err(Failure::usage("a code works for 1 minute to 7 days", "Choose such a time."))
            }
        }
    }

    /// Makes a code for `offer`, with its drop on `remote`.
    pub(crate) fn invite(
        &self,
        offer: Offer,
        remote: Option<&str>,
        valid: Duration,
        progress: &Progress,
    ) -> Result<Invited, Failure> {
        let (store, remote) = (self.store(), self.meeting_place(remote)?);
        let (name, url) = (offer.name.clone(), remote.url());
        let inherits = offer.role == Role::Agent
            && [SpaceKind::Memory, SpaceKind::Drive, SpaceKind::Captured]
                .map(|kind| (kind, name.clone()))
                .into_iter()
                .chain([(SpaceKind::Secrets, agent_project(&name))])
                .any(|(kind, name)| !store.spaces_named(kind, &name).is_empty());
        progress.check()?;
        let (connection, _alone) = (self.connect(&remote)?, changing());
        let seconds = valid.as_secs().try_into().unwrap_or(u32::MAX);
        let code = joining::invite(store, &*connection.drops(), &url, offer, seconds)?;
        self.record_change(format!("member add {name}"))?;
        let expires = Timestamp::from_second(code.expires).unwrap_or_default();
        Ok(Invited { name, code: code.expose().to_string(), expires, url, inherits })
    }

    pub(crate) fn list_invitations(
        &self,
        _: ListInvitations,
        progress: &Progress,
    ) -> Result<Vec<InvitationInfo>, Failure> {
        let describe = |known: Invitation| {
            progress.check()?;
            let (Invitation { offer, expires, request, .. }, error) = match self.collect(&known) {
                Ok(collected) => (collected, None),
                Err(failure) => (known, Some(failure)),
            };
            let request = request.map(|it| RequestInfo {
                id: it.fingerprint.to_string(),
                machine: it.machine,
                confirmation: it.confirmation,
            });
            let role = offer.role.name().to_owned();
            Ok(InvitationInfo { name: offer.name, role, expires, request, error })
        };
        joining::invitations(self.store())?.into_iter().map(describe).collect()
    }

    pub(crate) fn approve_member(
        &self,
        ApproveMember { name, confirmation }: ApproveMember,
        progress: &Progress,
    ) -> Result<Changed, Failure> {
        let Invitation { offer, request, .. } = self.collect(&self.invitation(&name)?)?;
        let request = request.ok_or_else(|| refused(JoinError::NoRequest(name.clone())))?;
        let digits = |text: &str| text.replace(|it: char| !it.is_ascii_digit(), "");
        if confirmation.is_some_and(|typed| digits(&typed) != digits(&request.confirmation)) {
            return Err(refused(JoinError::OtherNumber(name)));
        }
        self.check_recipient(request.fingerprint, progress)?;
        let member = {
            let _alone = changing();
            // A new code may have taken this one's place since the number was compared.
            if self
                .invitation(&name)?
                .request
                .is_none_or(|it| it.fingerprint != request.fingerprint)
            {
                return Err(refused(JoinError::OtherNumber(name)));
            }
            self.record_change(format!("member approve {} {}", offer.name, request.fingerprint))?;
            joining::approve(self.store(), &name)?
        };
        if offer.role == Role::Agent {
            self.with_memory(|memory| memory.open_shelf(self.store(), &offer.name))?;
        }
        let unsent = self.sync_now(progress)?;
        Ok(Changed { member: self.member_info(member)?, rotate: Vec::new(), unsent })
    }

    pub(crate) fn withdraw_invitation(
        &self,
        WithdrawInvitation { name }: WithdrawInvitation,
        _: &Progress,
    ) -> Result<(), Failure> {
        let connection = self.connect_for(&self.invitation(&name)?).ok();
        let (drops, _alone) = (connection.as_ref().map(Connection::drops), changing());
        self.record_change(format!("member cancel {name}"))?;
        Ok(joining::withdraw(self.store(), drops.as_deref(), &name)?)
    }

    fn invitation(&self, name: &str) -> Result<Invitation, Failure> {
        (joining::invitations(self.store())?.into_iter())
            .find(|it| it.offer.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| refused(JoinError::NoInvitation(name.to_owned())))
    }

    fn collect(&self, invitation: &Invitation) -> Result<Invitation, Failure> {
        if invitation.request.is_some() {
            return Ok(invitation.clone());
        }
        let (connection, _alone) = (self.connect_for(invitation)?, changing());
        Ok(joining::collect(self.store(), &*connection.drops(), &invitation.offer.name)?)
    }

    /// A server is preferred, since any machine can reach it and it enforces what is granted.
    pub(crate) fn meeting_place(&self, name: Option<&str>) -> Result<Remote, Failure> {
        if let Some(name) = name {
            return Ok(Remotes::find(self.store(), name)?);
        }
        Remotes::list(self.store())?.into_iter().min_by_key(|it| !it.is_server()).ok_or_else(|| {
            Failure::usage(
                "there is no remote through which another machine could join",
                "Run `tacita login URL`, or `tacita remote add NAME URL`.",
            )
        })
    }

    fn connect_for(&self, invitation: &Invitation) -> Result<Connection, Failure> {
        let mut remotes = Remotes::list(self.store())?.into_iter();
        self.connect(&remotes.find(|it| it.url() == invitation.address).ok_or_else(|| {
            Failure::usage(
                format!("{} is no longer a remote", invitation.address),
                "Add it again, or make a new code.",
            )
        })?)
    }

    fn connect(&self, remote: &Remote) -> Result<Connection, Failure> {
        Ok(remote.open(&Caller::device(self.store()))?)
    }
}

fn changing() -> MutexGuard<'static, ()> {
    locked(&CHANGING)
}

fn refused(error: JoinError) -> Failure {
    SyncError::from(error).into()
}
