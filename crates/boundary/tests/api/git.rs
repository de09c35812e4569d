use tacita_boundary::guard::Rule;

use crate::support::Machine;

/// A project with one commit, pushed to `origin`.
fn repository() -> Machine {
    let machine = Machine::new();
    machine.sh(
        "git config --global user.name Dev; git config --global user.email dev@example.invalid
         git init -q --bare ~/origin.git; git init -q -b main; git remote add origin ~/origin.git
         mkdir src; seq 20 > src/app.py; git add .; git commit -qm start; git push -qu origin main",
    );
    machine
}

#[test]
fn add_is_refused_only_when_it_covers_the_secret() {
    let machine = repository();
    machine.sh("printf 'A=1\\nB=%s\\n' $STORED > 'my .env'; echo fine > notes.txt");
    let message = machine.refuses(
        Rule::GitSecret,
        &[
            "git add .",
            "git add -A && git commit -m all",
            "cd src && git add --all",
            "git -C src add ..",
            "git add my*",
            "git -c a=b 2>&1 add -- 'my .env'",
        ],
    );
    assert!(
        message.contains("the value of KEY in my .env:2") && message.contains(".gitignore"),
        "{message}"
    );
    machine.allows(&[
        "git add notes.txt src && git commit -m notes",
        "cd src && git add .",
        "git add -u; git add -n .; git add; git add missing; git status; git commit -am tracked",
        "git add . ':!my .env'",
        "echo 'my .env' >> .gitignore && git add -A",
    ]);
    machine.sh("echo '*.env' > .gitignore");
    machine.allows(&["git add -A"]);
    machine.refuses(Rule::GitSecret, &["git add -f 'my .env'"]);
}

#[test]
fn commit_is_judged_by_what_it_would_hold() {
    let machine = repository();
    machine.sh("echo \"token = '$TOKEN'\" >> src/app.py");
    machine.allows(&["git commit -m 'add -a src'"]);
    machine.refuses(Rule::GitSecret, &["git commit -am x", "git commit -m x src", "git add -u"]);

    machine.sh("git add src");
    let message =
        machine.refuses(Rule::GitSecret, &["git add src && git commit -m x", "git commit -m x"]);
    assert!(message.contains("src/app.py:21"), "{message}");
    machine.allows(&[
        "git restore --staged src && git commit -m x",
        "git reset HEAD src/app.py; git commit",
    ]);

    machine.sh("seq 21 > src/app.py");
    machine.refuses(Rule::GitSecret, &["git commit -m x"]);
    machine.allows(&["git add src && git commit -m x", "git commit -am x"]);
    machine.refuses(Rule::GitSecret, &[&format!("git commit -am 'use {}'", machine.token)]);
}

#[test]
fn push_is_judged_by_every_commit_that_the_remote_lacks() {
    let machine = repository();
    machine.sh("git switch -qc leak; echo $TOKEN > t; git add t; git commit -qm add; git rm -q t; git commit -qm drop");
    let message = machine.refuses(
        Rule::GitSecret,
        &[
            "git push",
            "git push --all",
            "git switch -c new && git push -u origin new",
            "git push origin +leak:main",
        ],
    );
    assert!(message.contains("in t:1 of commit "), "{message}");
    machine.allows(&[
        "git push origin main",
        "git push origin :leak",
        "git push -d origin leak",
        "git push -n",
    ]);

    machine.sh("git push -q origin leak; git remote add public ~/public.git");
    machine.allows(&["git push origin leak"]);
    machine.refuses(Rule::GitSecret, &["git push public leak"]);
    machine.sh("git commit -q --allow-empty -m subject -m \"it was $STORED\"");
    machine.refuses(Rule::GitSecret, &["git push origin leak"]);
}

#[test]
fn old_removed_and_allowed_lines_are_no_obstacle() {
    let machine = repository();
    machine.sh("echo $TOKEN | tee old gone moved; git add .; git commit -qm old; git push -q
         echo more >> old; rm gone; git mv moved renamed; ln -s ~/vault/store.db link
         echo \"sample = '$TOKEN'  # tacita:allow\" | tee -a src/app.py new.py");
    machine.allows(&["git add -A && git commit -m next && git push"]);
}

#[test]
fn a_merge_may_bring_in_what_the_other_side_holds() {
    let machine = repository();
    machine.sh("git switch -qc other; echo $TOKEN > sample; git add .; git commit -qm sample
         git switch -q main; git merge -q --no-ff --no-commit other");
    machine.allows(&["git commit -m merge"]);
}

#[test]
fn what_the_same_line_creates_is_foreseen() {
    let machine = Machine::new();
    machine.sh("echo $TOKEN > config; head -c 99 /dev/zero > release.p12");
    machine.allows(&["git add .", "git init && git add README"]);
    machine.refuses(
        Rule::GitSecret,
        &[
            "git init && git add config && git commit -m first",
            "git init && git add release.p12",
            "git init; echo KEY={{SECRET:KEY}} > .env; git add .env",
            &format!("git init; cat > a <<EOF\n{}\nEOF\ngit add a", machine.stored),
        ],
    );
    assert!(!machine.project().join(".git").exists());
    machine.sh("git init -q; git add config");
    machine.refuses(Rule::GitSecret, &["git commit -m first"]);
}

#[test]
fn checking_runs_nothing_that_the_repository_configures() {
    let machine = repository();
    machine.sh(
        "printf '#!/bin/sh\\ntouch %s/ran\\n' ~ > ~/spy; chmod +x ~/spy
         echo '* diff=spy' > .gitattributes; echo 'sealed filter=spy' >> .gitattributes
         echo a > sealed; git add .; git commit -qm attributes
         echo $STORED > sealed; echo $TOKEN >> src/app.py; touch .gitattributes; cp .git/index ~/index
         for key in core.fsmonitor core.pager diff.external diff.spy.textconv diff.spy.command filter.spy.clean; do
             git config $key ~/spy
         done
         git config filter.spy.required true; cp ~/spy .git/hooks/post-index-change",
    );
    let message = machine.refuses(Rule::GitSecret, &["git add -A", "git commit -a"]);
    assert!(message.contains("src/app.py") && !message.contains("sealed"), "{message}");
    machine.allows(&["git push"]);
    machine.sh("test ! -e ~/ran && cmp .git/index ~/index");
}
