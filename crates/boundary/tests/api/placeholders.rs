//! In these scripts `@` stands for a placeholder, and in what they print for its value.

use tacita_boundary::{Script, ShellError};

use crate::support::{capture, shell};

const AWKWARD: &str =
    "-a  b'c\"d $HOME $(echo x) `echo y` * ?[a] \\n \\\\ & ; é\nEOF\nTACITA_END\n\t! {a,b} \\";

fn script(text: &str) -> String {
    text.replace('@', "{{SECRET:KEY}}")
}

fn printed(text: &str, value: &str) -> String {
    let show = "show() { printf '<%s>' \"$@\"; }; export -f show\n";
    let captured = capture(shell(&format!("{show}{}", script(text)), value.as_bytes())).unwrap();
    String::from_utf8([captured.stdout, captured.stderr].concat()).unwrap()
}

#[track_caller]
fn each_prints(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (text, expected) in cases {
        for value in [AWKWARD, "*", ""] {
            let found = printed(text, value);
            if found != expected.replace('@', value) {
                wrong.push(format!("{text:?} with {value:?} printed {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_value_is_one_word_in_any_quoting() {
    each_prints(&[
        ("show @ @", "<@><@>"),
        ("show \"@\" '@' $'@' $\"@\"", "<@><@><@><@>"),
        ("show a@b \"a @ b\" 'a @ $b' $'a\\t@\\'b'", "<a@b><a @ b><a @ $b><a\t@'b>"),
        ("show \"it's @\" 'say \"@\"' \\'@\\' \\\"@", "<it's @><say \"@\"><'@'><\"@>"),
        ("show @@ '@@' @'@'\"@\"", "<@@><@@><@@@>"),
        ("show $'\\\\' '@' 'é'@", "<\\><@><é@>"),
        ("show '{\"a\":{\"b\":\"@\"}}' {x,y}@", "<{\"a\":{\"b\":\"@\"}}><x@><y@>"),
        ("show a\\\n@ \\\n  @", "<a@><@>"),
        ("show \"one\n@\n\"", "<one\n@\n>"),
        ("show a#@ # it's @\nshow @", "<a#@><@>"),
    ]);
}

#[test]
fn text_just_before_a_placeholder_keeps_its_meaning() {
    each_prints(&[
        ("show $@ \"$@\" '$@' \\$@", "<$@><$@><$@><$@>"),
        ("show \\@ \"\\@\" '\\@' $'\\@' \\\\@ \"\\\\@\"", "<@><\\@><\\@><\\@><\\@><\\@>"),
        ("x=1; show $x@ \"$x@\" ${x}@", "<1@><1@><1@>"),
    ]);
}

#[test]
fn placeholders_work_in_every_construct() {
    each_prints(&[
        ("x=@; show \"$x\"", "<@>"),
        ("export X=@ Y='@'; show \"$X\" \"$Y\"", "<@><@>"),
        ("X=@ printenv X", "@\n"),
        ("x=(@ '@'); show \"${#x[*]}\" \"${x[1]}\"", "<2><@>"),
        ("for x in @ '@'; do show \"$x\"; done", "<@><@>"),
        ("f() { show '@'; }; f | cat", "<@>"),
        ("case @ in '@') show same;; *) show other;; esac", "<same>"),
        ("case x in @) show globbed;; *) show plain;; esac", "<plain>"),
        ("[[ x == @ ]] || [[ x =~ ^@$ ]] || show plain", "<plain>"),
        ("[[ @ == '@' ]] && [ @ = \"@\" ] && show same", "<same>"),
        ("cat <<< @; cat <<< 'a @'", "@\na @\n"),
        ("{ cat; } 2>&1 <<< '@'", "@\n"),
        (
            "x=12 i=1; show == ${x:$i:1} $((10#$x << 1)) a$|cat; show '@' ==",
            "<==><2><24><a$><@><==>",
        ),
        ("show 2>/dev/null @", "<@>"),
        ("cat <(show '@')", "<@>"),
        ("printf %s \"$(show @ '@' \"@\")\"", "<@><@><@>"),
        ("printf %s \"'$(printf %s \"$(show '@')\")'\"", "'<@>'"),
        ("x=`show @ '@' \"@\"`; printf %s \"$x\"", "<@><@><@>"),
        ("printf %s \"`show \\\"@\\\"` `show '@'`\"", "<@> <@>"),
        ("x=`y=\\`show '@'\\`; printf %s \"$y\"`; printf %s \"$x\"", "<@>"),
        (
            "show ${u:-@} \"${u:-@}\" ${u:-'@'} \"${u:-'@'}\" \"${u:-\"a @\"}\"",
            "<@><@><@><'@'><a @>",
        ),
        ("x=@end; show \"${x#@}\" \"${x#'@'}\" ${x#\"@\"}", "<end><end><end>"),
        ("x=a-b; show \"${x/-/@}\" \"${x/-/'@'}\"", "<a@b><a@b>"),
        ("show $(( $(show @ >/dev/null; echo 1) << 2 )) '@'", "<4><@>"),
    ]);
}

#[test]
fn placeholders_work_in_here_documents() {
    each_prints(&[
        ("x=1; cat <<EOF\n$x \"@\" '@' \\$x \\@ $@\nEOF", "1 \"@\" '@' $x \\@ $@\n"),
        ("cat <<'EOF'\n$x `y` \\ \\\\ @ \\\nEOF", "$x `y` \\ \\\\ @ \\\n"),
        ("cat <<\"E F\" | cat\n@\nE F\nshow '@'", "@\n<@>"),
        (
            "cat <<\\EOF\nTACITA_END\nEOFX it's\n EOF\n@\nEOF\nshow @",
            "TACITA_END\nEOFX it's\n EOF\n@\n<@>",
        ),
        ("cat <<-'EOF'\n\t\t@\n\t  a\n\tEOF", "@\n  a\n"),
        ("cat <<EOF\n  $(show '@' \")\") `show '@'` ${u:-@} $((1 + 1))\nEOF", "  <@><)> <@> @ 2\n"),
        ("cat <<A; cat <<'B'\n1 @\nA\n2 $x @\nB", "1 @\n2 $x @\n"),
        ("cat <<'EOF' && show '@' # it's\n@.\nEOF", "@.\n<@>"),
        ("show \"$(cat <<'EOF'\nit's (@\n.\nEOF\n)\"", "<it's (@\n.>"),
        ("while read -r x; do show $x; done <<EOF\na\nEOF\nshow '@'", "<a><@>"),
        ("cat <<EOF\nEOF\nshow '<<A' '@'", "<<<A><@>"),
    ]);
}

#[test]
fn an_inner_shell_expands_the_variable_itself() {
    each_prints(&[
        ("sh -c 'printf \"<%s>\" @ \"@\"'", "<@><@>"),
        ("sh -c \"printf '<%s>' '@'\"", "<@>"),
        ("x=1; bash -ec \"show $x '@' $(echo 2) \\\"@\\\"\"", "<1><@><2><@>"),
        ("bash -c 'bash -c \"show '\\''@'\\''\"'", "<@>"),
        ("bash -o pipefail -c 'show \"$1\"' - @", "<@>"),
        ("env A=1 timeout 60 bash -c 'show @'", "<@>"),
        ("echo a | xargs -I{} bash -c 'show {} @'", "<a><@>"),
        ("eval show @ \"'@'\"", "<@><@>"),
        ("trap 'show @' EXIT", "<@>"),
        ("bash <<'EOF'\nx=1; show $x '@'\nEOF", "<1><@>"),
        ("x=1; bash <<EOF\nshow $x '@'\nEOF", "<1><@>"),
        ("bash <<< 'show @'", "<@>"),
        ("sh -c \"cat <<'EOF'\n\\$x @\nEOF\"", "$x @\n"),
    ]);
}

#[test]
fn random_quotings_of_random_values_come_out_whole() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet: Vec<char> = "a $'\"\\`*?[]{}()<>|&;#!~\n\té".chars().collect();
    for _ in 0..60 {
        let value: String =
            (0..random.usize(..12)).map(|_| *random.choice(&alphabet).unwrap()).collect();
        let (mut word, mut expected) = (String::new(), String::new());
        for _ in 0..random.usize(1..4) {
            let before = *random.choice(&alphabet).unwrap();
            word += &match (random.u8(..3), before) {
                (0, '\n') | (1, _) if before != '\'' => format!("'{before}@'"),
                (2, '$' | '"' | '\\' | '`') => format!("\"\\{before}@\""),
                (2, _) => format!("\"{before}@\""),
                _ => format!("\\{before}@"),
            };
            expected += &format!("{before}{value}");
        }
        let mut text = format!("show {word}");
        for _ in 0..random.usize(..3) {
            text = format!("bash -c '{}'", text.replace('\'', r"'\''"));
        }
        assert_eq!(printed(&text, &value), format!("<{expected}>"), "{text}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_shell_has_a_value_in_its_arguments() {
    let value = crate::support::random(40);
    let arguments = printed("cat /proc/$$/cmdline; sh -c ': @; cat /proc/$$/cmdline; :'", &value);
    assert!(arguments.contains("cmdline") && !arguments.contains(&value), "{arguments}");
}

#[test]
fn a_value_is_never_left_for_the_shell_to_evaluate() {
    let error = |text: &str| Script::parse(&script(text)).expect_err(text);
    for text in [
        "echo $((@ + 1))",
        "((x = @))",
        "echo \"$[@]\"",
        "echo ${x[@]}",
        "echo ${x:@}",
        "[[ @ -eq 1 ]]",
        "let x=@",
        "declare -i x=@",
        "for ((i = @; i < 1; i++)); do :; done",
        "cat <<EOF\n$((@))\nEOF",
        "sh -c 'echo $((@))'",
    ] {
        assert!(matches!(error(text), ShellError::Evaluated(_)), "{text}");
    }
    assert!(matches!(error("sh -c \"$(echo @)\""), ShellError::Reparsed(_)));
    assert!(matches!(error("sudo sh -c 'echo @'"), ShellError::EnvironmentCleared { .. }));
    assert!(matches!(error("env -i sh -c 'echo @'"), ShellError::EnvironmentCleared { .. }));
    assert!(matches!(error("echo \"@"), ShellError::Unreadable(_)));
}

#[test]
fn limits_give_a_refusal_and_not_a_crash() {
    let nested = script(&format!("{}echo @{}", "$(".repeat(20_000), ")".repeat(20_000)));
    assert!(matches!(Script::parse(&nested), Err(ShellError::TooComplex)));
    assert!(matches!(Script::parse(&"eval ".repeat(100)), Err(ShellError::TooComplex)));
    assert!(matches!(Script::parse(&"a".repeat(200_000)), Err(ShellError::TooLong)));
    assert_eq!(printed(&format!("{}show @", ": && ".repeat(2_000)), "v"), "<v>");
}

#[test]
fn no_text_makes_the_parser_panic() {
    let tokens = [
        "@", "'", "\"", "`", "\\", "$", "$(", "${", "$((", "$'", "(", ")", "{", "}", "[", "]",
        "<<", "<<-", "<", ">", "E", "\nE\n", "\n", " ", " ", "\t", "#", ";", "|", "&", "=", ":",
        "é", "sh -c ", "eval ", "sh ", "x",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5_000 {
        let text: String =
            (0..random.usize(..14)).map(|_| random.choice(tokens).unwrap()).collect();
        if let Ok(parsed) = Script::parse(&script(&text)) {
            assert_eq!(parsed.placeholders().len(), usize::from(text.contains('@')), "{text}");
        }
    }
}
