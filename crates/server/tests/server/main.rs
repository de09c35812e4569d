//! The server's routes over HTTP, with two instances and a clock that the test sets. Each walk runs
//! on SQLite with a folder, and on PostgreSQL with S3.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod accounts;
mod caps;
mod cluster;
mod database;
mod drops;
mod grants;
mod key_log;
mod objects;
mod parties;
mod samples;
mod segments;
#[path = "../services/mod.rs"]
mod services;
mod signatures;

use tacita_server::Caps;

use self::cluster::Cluster;
use self::services::{Minio, Postgres};

macro_rules! caps {
    () => {
        crate::Caps::default()
    };
    ($caps:expr) => {
        $caps
    };
}

macro_rules! walks {
    ($($module:ident::$walk:ident $(with $caps:expr)?,)*) => {
        mod on_sqlite {
            $(#[test]
            fn $walk() {
                crate::$module::$walk(&crate::Cluster::on_sqlite(caps!($($caps)?)));
            })*
        }

        #[test]
        #[ignore = "needs PostgreSQL and MinIO"]
        fn every_walk_on_postgresql_and_s3() {
            let (postgres, minio) = (Postgres::start(), Minio::start());
            $(eprintln!(stringify!($walk));
            $module::$walk(&Cluster::on(&postgres, &minio, caps!($($caps)?)));)*
            database::on_postgresql(&postgres);
        }
    };
}

walks! {
    grants::each_caller_gets_only_what_it_was_granted,
    grants::a_lease_pauses_lapses_and_is_renewed,
    grants::a_revocation_holds_at_once_and_cuts_off_whom_the_revoked_let_in,
    signatures::only_a_fresh_request_with_both_signatures_passes,
    signatures::the_description_has_every_route,
    accounts::an_invitation_makes_one_account,
    accounts::an_ended_account_is_read_only_and_goes_at_the_announced_time,
    objects::objects_come_back_as_they_were_sent,
    objects::a_quota_holds_under_a_race,
    objects::an_account_far_over_a_lowered_quota_can_prune_revoke_and_restore,
    objects::an_upload_that_dies_at_any_step_leaves_nothing,
    segments::a_member_who_only_adds_cannot_undo_a_log,
    segments::a_segment_must_be_what_its_name_says,
    drops::a_drop_is_filled_once_and_opened_once,
    caps::no_cap_keeps_a_member_in_or_touches_another_account with crate::caps::LOW,
    key_log::the_key_log_has_no_gap_and_proves_every_entry,
}
