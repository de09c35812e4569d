use tacita_boundary::{Launch, Program, Script};

/// Sorted, with `?` for a computed one.
fn names(programs: Vec<Program>) -> String {
    let name = |program| match program {
        Program::Named(name) => name,
        Program::Computed => "?".to_owned(),
    };
    let mut names: Vec<String> = programs.into_iter().map(name).collect();
    names.sort();
    names.join(" ")
}

#[track_caller]
fn each_starts(cases: &[(&str, &str)]) {
    let found: Vec<_> =
        cases.iter().map(|(text, _)| names(Script::parse(text).unwrap().programs())).collect();
    let wrong: Vec<_> =
        cases.iter().zip(found).filter(|((_, expected), found)| expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_command_of_a_script_is_listed() {
    each_starts(&[
        ("cd app && A=1 curl -s x | jq . > out; curl y &", "curl jq"),
        ("a $(b `c`) <(d) \"${x:-$(e)}\" > $(f)", "a b c d e f"),
        ("a `b` `c`", "a b c"),
        ("if a; then b; else (c); fi; for x in $(d); do e; done; f() { g; }", "a b c d e g"),
        ("export X=$(a); [ -f x ] && b", "a b"),
        ("cat <<EOF | a\n  $(b) `c`\nEOF\nd", "a b c cat d"),
        ("cat <<'EOF'\n$(b)\nEOF", "cat"),
        ("a '$(b)' # c", "a"),
        ("a\n\\b", "a b"),
    ]);
}

#[test]
fn a_name_is_what_the_shell_would_look_up() {
    each_starts(&[
        ("./curl; /usr/bin/curl; curl", "./curl /usr/bin/curl curl"),
        ("c'ur'\"l\"; \\curl; cu\\\nrl", "curl"),
    ]);
}

#[test]
fn wrappers_are_seen_through() {
    each_starts(&[
        ("sudo -Eu root env -u A B=1 timeout -s KILL 5 nice -n1 a", "a env nice sudo timeout"),
        ("ls | xargs -0 -n 1 a", "a ls xargs"),
        ("find . -exec a {} \\; -o -execdir b {} +", "a b find"),
        ("bash -lc 'a | sh -c b'", "a b bash sh"),
        ("sh <<'EOF'\na\nEOF", "a sh"),
        ("command -v a; exec b", "b command exec"),
        ("env 2>/dev/null a", "a env"),
        ("trap 'a' EXIT", "a trap"),
    ]);
    let launch = Launch::program(["env", "A=1", "sh", "-c", "a | b"].map(Into::into).to_vec());
    assert_eq!(names(launch.programs()), "a b env sh");
}

#[test]
fn what_is_not_certain_is_computed() {
    for text in [
        "$x",
        "\"$(a)\" b",
        "{{SECRET:KEY}}",
        "./cu*",
        "{a,b}",
        "eval a",
        "a | sh",
        "bash script.sh",
        ". ./script.sh",
        "sh -c \"a $x\"",
        "env -S 'a b'",
        "env $x a",
        "sudo --unheard-of a",
        "timeout $t a",
        "nice -n $n a",
        "ls | xargs env",
        "find . -exec {} \\;",
        "find . $x",
        "PATH=. curl",
        "export LD_PRELOAD=x.so; curl",
        "export \"PATH=.\"; curl",
        "env PATH=. curl",
        "a \"${x#$(b)}\" 'unclosed",
    ] {
        assert!(Script::parse(text).unwrap().programs().contains(&Program::Computed), "{text}");
    }
}
