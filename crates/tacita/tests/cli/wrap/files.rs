//! What a wrapped command can read and change.

use std::fs;

use crate::support::{Sandbox, TACITA, eventually, finish, letters};

#[test]
#[ignore = "needs user namespaces"]
fn it_has_its_folder_and_a_home_and_tmp_of_its_own() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.root().join("user/diary"), "dear").unwrap();
    fs::write(sandbox.root().join("tmp/other"), "").unwrap();
    let script = "echo made > made; echo x > ~/left; echo x > $TMPDIR/left; ls -A ~ ..";
    let listed = sandbox.wrapped(script).ok().stdout;
    assert_eq!(listed, format!("..:\nuser\nwork\n\n{}/user:\nleft\n", sandbox.root().display()));
    assert_eq!(sandbox.read("made"), "made\n");
    assert!(!sandbox.root().join("user/left").exists());
    sandbox.refuses(&[
        "test -e ~/left",
        "test -e /tmp/left",
        "test -w /usr",
        "test -w /etc",
        "test -w /",
    ]);
}

#[test]
#[ignore = "needs user namespaces"]
fn a_home_below_the_working_folder_is_hidden_and_stays_in_place() {
    let sandbox = Sandbox::new();
    let run = |script: &str| {
        finish(
            sandbox
                .command(TACITA)
                .args(["wrap", "--", "bash", "-c", script])
                .current_dir(sandbox.root()),
            "",
        )
    };
    fs::write(sandbox.root().join("user/diary"), "dear").unwrap();
    assert_eq!(run("find home user -mindepth 1; touch work/made").ok().stdout, "");
    for script in
        ["mv home moved", "rmdir home", "umount home", "touch home/new", "unshare -Urm true"]
    {
        assert_ne!(run(script).status, 0, "{script}");
    }
    sandbox.tacita(["status"]).ok();

    let home = sandbox.home();
    sandbox
        .wrapped_with(&["--allow-path", home.to_str().unwrap()], "true")
        .exits(2)
        .says("holds keys");
    finish(sandbox.command(TACITA).args(["wrap", "--", "true"]).current_dir(home), "").exits(2);
}

#[test]
#[ignore = "needs user namespaces"]
fn in_the_users_home_the_dot_files_are_hidden() {
    let sandbox = Sandbox::new();
    let token = letters(30);
    sandbox
        .bash(&format!("cd ~; mkdir .keys; echo {token} | tee .keys/a .netrc; echo dear > diary"))
        .ok();
    let script = "cd ~; tacita wrap -- bash -c 'cat diary .netrc .keys/a; echo x > .netrc; echo x > .keys/a'";
    sandbox.bash(script).says("dear").says("weaker").hides(&token);
    assert_eq!(sandbox.bash("cat ~/.netrc ~/.keys/a").stdout, format!("{token}\n{token}\n"));
}

#[test]
#[ignore = "needs user namespaces"]
fn an_imported_file_shows_placeholders_and_cannot_be_uncovered_or_destroyed() {
    let sandbox = Sandbox::new();
    let (key, former) = (letters(40), letters(40));
    let original = format!("# keys\nKEY={key}\nPORT=8080\n");
    sandbox.write("old.env", format!("KEY={former}\n"));
    sandbox.write("app/config/.env", &original);
    sandbox.tacita(["secret", "import", "old.env"]).ok();
    sandbox.tacita(["secret", "import", "--yes", "app/config/.env"]).ok();

    let shown = sandbox.wrapped("cat app/config/.env old.env").ok().stdout;
    assert_eq!(shown, "# keys\nKEY={{SECRET:KEY}}\nPORT=8080\nKEY={{SECRET:KEY}}\n");
    sandbox.refuses(&[
        "mv app/config/.env moved",
        "mv app/config app/moved",
        "mv app moved",
        "ln app/config/.env linked",
        "rm app/config/.env",
        "echo > app/config/.env",
        "touch new; mv -f new app/config/.env",
        "umount app/config/.env",
        "unshare -Urm true",
    ]);
    assert_eq!(sandbox.read("app/config/.env"), original);
    // The folders around it are otherwise ordinary: a link works only within one mount.
    sandbox.wrapped("touch app/config/a && ln app/config/a b").ok();
    sandbox.wrapped("grep -r . .").ok().hides(&key).hides(&former);
}

#[test]
#[ignore = "needs user namespaces"]
fn a_linked_file_shows_placeholders_too() {
    let sandbox = Sandbox::new();
    sandbox
        .bash(&format!("echo KEY={} > ../shared.env; ln -s ../shared.env .env", letters(40)))
        .ok();
    sandbox.tacita(["secret", "import", ".env"]).ok();
    assert_eq!(sandbox.wrapped("cat .env").ok().stdout, "KEY={{SECRET:KEY}}\n");
}

#[test]
#[ignore = "needs user namespaces"]
fn replacing_an_imported_file_from_outside_ends_the_wrap() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", format!("KEY={}\n", letters(40)));
    sandbox.tacita(["secret", "import", ".env"]).ok();
    let mut running = sandbox.start_wrapped("echo ready; read");
    assert_eq!(running.line(), "ready");
    fs::rename(sandbox.write("saved", "KEY=other\n"), sandbox.path(".env")).unwrap();
    assert_eq!(running.status(), Some(3));
}

#[test]
#[ignore = "needs user namespaces and git"]
fn git_works_and_its_hooks_and_configuration_are_read_only() {
    let sandbox = Sandbox::new();
    let set_up = "git init -q --template= . && git config --global user.name 'A \"B\" C' \
        && git config --global user.email a@example.com && git config --global other.token mine \
        && git init -q nested && git -C nested config core.hooksPath tools/hooks && mkdir -p nested/tools/hooks \
        && git -C nested config include.path ../extra && printf '[user]\\nname=B' > nested/extra \
        && touch nested/check && ln -s ../../check nested/.git/hooks/pre-push";
    sandbox.bash(set_up).ok();
    sandbox.wrapped("echo a > a && git add a && git commit -qm a && git switch -qc topic").ok();
    sandbox.refuses(&[
        "touch .git/hooks/pre-commit",
        "git config core.pager cat",
        "git config other.token",
        "echo >> .git/config",
        "mv .git/hooks .git/moved",
        "mv .git moved",
        "mv nested moved",
        "touch nested/.git/hooks/pre-commit",
        "touch nested/tools/hooks/pre-commit",
        "echo >> nested/extra",
        "echo >> nested/check",
    ]);
    sandbox.wrapped("echo .. > .git/commondir").ok();
    assert_eq!(sandbox.bash("git log --format=%an topic").ok().stdout, "A \"B\" C\n");

    // Git saves its configuration by renaming a new file over it.
    let mut running = sandbox.start_wrapped("while read; do test -w .git/config; echo $?; done");
    running.go_on();
    assert_eq!(running.line(), "1");
    sandbox.bash("git config user.name C").ok();
    eventually("the new file is read-only", || {
        running.go_on();
        running.line() == "1"
    });
}

#[test]
#[ignore = "needs user namespaces and python3"]
fn programs_in_odd_places_run_and_bring_nothing_else_along() {
    let sandbox = Sandbox::new();
    let set_up = r#"cd ~; python3 -m venv --without-pip tools/venv && mkdir -p .local/bin .local/share odd \
        && echo 'WORD = "imported"' > "$(echo tools/venv/lib/*/site-packages)/mine.py" \
        && printf '#!%s/tools/venv/bin/python\nimport mine; print(mine.WORD)' ~ > tools/venv/bin/tool \
        && chmod +x tools/venv/bin/tool && ln -s ~/tools/venv/bin/tool .local/bin/tool \
        && cp /bin/echo odd/echo && touch odd/notes tools/notes .local/share/notes"#;
    sandbox.bash(set_up).ok();
    let ran =
        sandbox.bash("PATH=~/.local/bin:$PATH tacita wrap -- bash -c 'tool; find ~ -name notes'");
    assert_eq!(ran.ok().stdout, "imported\n");
    assert_eq!(sandbox.bash("tacita wrap -- ~/odd/echo hello").ok().stdout, "hello\n");
}

#[test]
#[ignore = "needs user namespaces"]
fn links_that_a_command_leaves_behind_open_nothing_the_next_time() {
    let sandbox = Sandbox::new();
    sandbox.bash("mkdir -p ~/private/bin; echo '# mine' > ~/private/bin/deploy; chmod +x ~/private/bin/*").ok();
    let plant = "mkdir -p a/bin .git; touch .git/HEAD; ln -s ~/private/bin/deploy a/bin; ln -s ~/private/bin b; \
        ln -s ~/private .git/hooks";
    sandbox.wrapped(plant).ok();
    let ran = sandbox.bash("PATH=$PWD/a/bin:$PWD/b:$PATH tacita wrap -- bash -c 'ls -A ~'");
    assert_eq!(ran.ok().stdout, "");
}

#[test]
#[ignore = "needs user namespaces"]
fn allow_path_opens_one_more_place_and_says_that_it_is_weaker() {
    let sandbox = Sandbox::new();
    sandbox.bash("mkdir ~/data; touch ~/other").ok();
    let ran = sandbox.bash("tacita wrap --allow-path ~/data -- bash -c 'touch ~/data/made; ls ~'");
    assert_eq!(ran.ok().says("weaker").stdout, "data\n");
    assert!(sandbox.root().join("user/data/made").exists());
    sandbox.wrapped_with(&["--allow-path", "missing"], "touch ran").exits(2).says("missing");
    sandbox.wrapped_with(&["--allow-path", "/"], "touch ran").exits(2);
    assert!(!sandbox.path("ran").exists());
}
