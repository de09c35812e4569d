//! What of a Hermes home is not the agent. All else is kept, so that what a later Hermes or a
//! plugin adds is not lost.

/// What is installed or built again, at any depth.
const REBUILT: &[&str] = &[
    ".git/",
    "__pycache__/",
    "*.py[co]",
    "node_modules/",
    "{.venv,venv,site-packages}/",
    ".{cache,tox,nox,pytest_cache,mypy_cache,ruff_cache}/",
];

/// What SQLite keeps beside a database, whose copy already has it all.
const COMPANIONS: &str = "*.{db,sqlite,sqlite3}-{wal,shm,journal}";

/// In each profile: programs, caches, logs, older backups, and the state of running processes.
const MACHINE: &[&str] = &[
    "{hermes-agent,.worktrees,bin,node,mcp-installs,sandboxes,chrome-debug,plugins/tacita,tacita-bin}",
    "{cache,*_cache,*_cache.json,*_cache.yaml,tmp,temp_*,browser_screenshots,.skills_prompt_snapshot.json}",
    "{logs,*.log,backups,state-snapshots,checkpoints}",
    "{*.pid,*.lock,cron/*.lock,gateway_state.json,processes.json,.restart_*,.update_*}",
    "{.clean_shutdown,.install_method,.container-mode,.managed}",
];

/// In each profile: what was said, and what was shown or pasted to say it.
const CONVERSATIONS: &str = "{state.db,state.db.*,hermes_state.db,response_store.db,sessions,\
    session-exports,.hermes_history,pastes,images,moa-traces,spawn-trees,browser_recordings,\
    cron/output,verification_evidence.db,gateway/discord_message_recovery.db}";

pub(super) fn excludes(with_conversations: bool) -> Vec<String> {
    let in_each_profile = MACHINE.iter().chain((!with_conversations).then_some(&CONVERSATIONS));
    let anchored = in_each_profile.flat_map(|it| [format!("/{it}"), format!("/profiles/*/{it}")]);
    REBUILT.iter().chain([&COMPANIONS]).map(|&it| it.to_owned()).chain(anchored).collect()
}

/// Whether a snapshot with these excludes was meant to hold conversations.
pub(super) fn has_conversations(excludes: &[String]) -> bool {
    !excludes.iter().any(|pattern| pattern.contains("{state.db,"))
}
