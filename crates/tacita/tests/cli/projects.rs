//! Projects, links, and what an agent may reach.

use crate::support::{Sandbox, letters};

/// A global `URL` and `SHARED`, and a `URL` in each of two projects. `shop` has a folder.
fn two_projects() -> (Sandbox, [String; 3]) {
    let sandbox = Sandbox::new();
    let values = [sandbox.store("URL"), letters(40), letters(40)];
    sandbox.store("SHARED");
    sandbox.write("shop/deep/.env", format!("URL={}\n", values[1]));
    sandbox
        .bash("cd shop && tacita project link shop && cd deep && tacita secret import .env")
        .ok()
        .says("project shop");
    sandbox
        .pipe(["secret", "set", "URL", "--project", "blog"], &values[2])
        .ok()
        .says("{{SECRET:blog/URL}}");
    (sandbox, values)
}

#[test]
fn a_linked_folder_uses_its_project_over_the_global_secrets() {
    let (sandbox, values) = two_projects();
    let show = "tacita run --shell 'echo $URL {{SECRET:URL}} $SHARED {{SECRET:blog/URL}}'";
    let inside = "{{SECRET:shop/URL}} {{SECRET:shop/URL}} {{SECRET:SHARED}} {{SECRET:blog/URL}}\n";
    let outside = inside.replace("shop/", "");
    assert_eq!(sandbox.bash(&format!("cd shop/deep && {show}")).ok().stdout, inside);
    assert_eq!(
        sandbox.bash(&format!("ln -s shop/deep link && cd link && {show}")).ok().stdout,
        inside
    );
    assert_eq!(
        sandbox.bash(&format!("mkdir shopping && cd shopping && {show}")).ok().stdout,
        outside
    );
    assert_eq!(
        sandbox.bash(&format!("cd shop && tacita project unlink >&2 && {show}")).ok().stdout,
        outside
    );
    assert_eq!(
        sandbox.scrub(&values.join(" ")),
        "{{SECRET:URL}} {{SECRET:shop/URL}} {{SECRET:blog/URL}}"
    );
}

#[test]
fn a_stated_project_never_falls_back() {
    let (sandbox, _) = two_projects();
    sandbox.tacita(["secret", "rm", "SHARED", "--project", "blog"]).exits(2).says("blog/SHARED");
    sandbox.tacita(["secret", "rm", "shop/URL", "--project", "blog"]).exits(2);
    assert_eq!(
        sandbox.tacita(["secret", "list", "--project", "blog"]).ok().stdout.lines().count(),
        1
    );
    assert_eq!(sandbox.tacita(["secret", "list"]).ok().stdout.lines().count(), 4);
}

#[test]
fn a_limited_agent_uses_its_projects_alone_and_sees_no_value() {
    let (sandbox, [_, _, blog]) = two_projects();
    sandbox.tacita(["config", "set", "projects", "shop", "--for", "bot"]).ok();
    sandbox.tacita(["daemon", "stop"]).ok();

    sandbox
        .tacita(["--agent", "bot", "secret", "list"])
        .ok()
        .says("shop/URL")
        .hides("blog")
        .hides("SHARED");
    sandbox.tacita(["--agent", "bot", "run", "--shell", "echo {{SECRET:blog/URL}}"]).exits(2);
    sandbox
        .tacita(["--agent", "bot", "run", "--project", "blog", "--", "printenv", "URL"])
        .exits(1);
    sandbox.pipe(["--agent", "bot", "secret", "set", "blog/URL"], letters(20)).exits(3);
    let inside = sandbox.bash("cd shop && tacita --agent bot run --shell 'echo $URL [$SHARED]'");
    assert_eq!(inside.ok().stdout, "{{SECRET:shop/URL}} []\n");
    assert_eq!(sandbox.pipe(["--agent", "bot", "scrub"], blog).ok().stdout, "{{SECRET:blog/URL}}");
    sandbox.tacita(["--agent", "other", "run", "--shell", "echo {{SECRET:blog/URL}}"]).ok();
}

#[test]
fn an_agent_cannot_widen_its_own_rights() {
    let sandbox = Sandbox::new();
    sandbox.store("KEY");
    let attempts: [&[&str]; 7] = [
        &["config", "unset", "projects"],
        &["project", "link", "shop"],
        &["secret", "unmask", "KEY"],
        &["secret", "set", "KEY", "--keep-value", "--no-ask"],
        &["secret", "set", "KEY", "--keep-value", "--host", "example.com"],
        &["secret", "set", "LD_PRELOAD"],
        &["captured", "drop", "--all"],
    ];
    for arguments in attempts {
        sandbox.pipe([&["--agent", "bot"], arguments].concat(), letters(20)).exits(3).says("owner");
    }
}
