//! Programs that start other programs, and shells that are handed a script.

use std::collections::VecDeque;

use super::{Command, Word};

const SHELLS: &[&str] = &["sh", "bash", "dash", "ash", "ksh", "mksh", "zsh"];

/// Programs whose command lines are not read here, and builtins that change what a name starts.
const OPAQUE: &[&str] = &[
    ".",
    "source",
    "alias",
    "hash",
    "enable",
    "coproc",
    "csh",
    "tcsh",
    "fish",
    "parallel",
    "script",
    "runuser",
    "strace",
    "ltrace",
    "nsenter",
    "unshare",
    "systemd-run",
];

/// A program whose arguments, after its own options and operands, are another command.
struct Wrapper {
    name: &'static str,
    /// Options that stand alone. With an option in neither list, the command cannot be found.
    flags: &'static str,
    /// Options that take a value.
    valued: &'static str,
    operands: usize,
}

const fn wrapper(name: &'static str, flags: &'static str, valued: &'static str) -> Wrapper {
    Wrapper { name, flags, valued, operands: 0 }
}

const WRAPPERS: &[Wrapper] = &[
    wrapper("builtin", "", ""),
    wrapper("busybox", "", ""),
    wrapper("caffeinate", "-d -i -m -s -u", "-t -w"),
    Wrapper { operands: 1, ..wrapper("chroot", "", "--userspec --groups") },
    wrapper("command", "-p", ""),
    wrapper("doas", "-n", "-u"),
    wrapper("env", "- -i -0 -v --ignore-environment --null", "-u -C --unset --chdir"),
    wrapper("exec", "-c -l", "-a"),
    Wrapper { operands: 1, ..wrapper("flock", "-s -x -e -n -o -F --nonblock", "-w -E --timeout") },
    wrapper("ionice", "-t", "-c -n"),
    wrapper("nice", "", "-n --adjustment"),
    wrapper("nohup", "", ""),
    wrapper("setsid", "-c -f -w --fork --wait", ""),
    wrapper("stdbuf", "", "-i -o -e --input --output --error"),
    wrapper("sudo", "-A -b -E -H -k -n -P -S --preserve-env", "-u -g -p -C -D --user --group"),
    Wrapper { operands: 1, ..wrapper("taskset", "-a -c", "") },
    wrapper("time", "-p -v -a -l", "-f -o --format --output"),
    Wrapper {
        operands: 1,
        ..wrapper("timeout", "-v --foreground --preserve-status", "-s -k --signal --kill-after")
    },
    wrapper("watch", "-b -c -d -e -g -p -t", "-n --interval"),
    wrapper(
        "xargs",
        "-0 -r -t -x -o --null --no-run-if-empty",
        "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter",
    ),
];

/// One program that a command starts, with its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Invocation<'a> {
    pub(crate) program: &'a Word,
    pub(crate) arguments: &'a [Word],
    /// The wrapper that withholds the environment from it.
    pub(super) cleared_by: Option<&'static str>,
    /// `xargs` or `find` completes its command line.
    pub(super) completed_later: bool,
}

/// What a program starts in turn.
pub(super) enum Starts<'a> {
    Nothing,
    Commands(Vec<Invocation<'a>>),
    /// These words, joined by spaces, are shell text.
    Script(&'a [Word]),
    /// Its input is shell text.
    Input,
    Unknown,
}

impl Command {
    /// The command's program, then each that a wrapper starts for it.
    pub(crate) fn invocations(&self) -> Vec<Invocation<'_>> {
        let outermost = self.words.split_first().map(|(program, arguments)| Invocation {
            program,
            arguments,
            cleared_by: None,
            completed_later: false,
        });
        let mut pending = VecDeque::from_iter(outermost);
        let mut invocations = Vec::new();
        while let Some(invocation) = pending.pop_front() {
            if let Starts::Commands(inner) = invocation.starts() {
                pending.extend(inner);
            }
            invocations.push(invocation);
        }
        invocations
    }
}

impl<'a> Invocation<'a> {
    /// The program's name without its folder.
    pub(crate) fn name(&self) -> String {
        self.program.text().rsplit('/').next().unwrap_or_default().to_owned()
    }

    /// Whether a variable among its own arguments could stand for a different command.
    pub(super) fn is_steered(&self) -> bool {
        let own = match self.starts() {
            Starts::Commands(ref inner)
                if let ([wrapped], true) = (&inner[..], self.is_wrapper()) =>
            {
                &self.arguments[..self.arguments.len() - wrapped.arguments.len() - 1]
            }
            Starts::Commands(_) => self.arguments,
            _ if self.name() == "export" => self.arguments,
            _ => &[],
        };
        own.iter()
            .any(|word| word.splits || word.text().split('=').next().is_some_and(changes_programs))
    }

    /// Whether its arguments are only a command, which is listed after it.
    pub(crate) fn is_wrapper(&self) -> bool {
        self.name() != "find" && matches!(self.starts(), Starts::Commands(_) | Starts::Script(_))
    }

    pub(super) fn starts(&self) -> Starts<'a> {
        let first = self.arguments.first().map(Word::text).unwrap_or_default();
        match self.name().as_str() {
            "command" if matches!(first.as_str(), "-v" | "-V") => Starts::Nothing,
            "eval" => Starts::Script(self.arguments),
            "trap" if first.starts_with('-') && first != "--" => Starts::Nothing,
            "trap" => script_at(self.arguments, usize::from(first == "--")),
            "su" => match self.arguments.iter().position(|word| word.text() == "-c") {
                Some(option) => script_at(self.arguments, option + 1),
                None => Starts::Unknown,
            },
            "tacita" => self.tacita_run(),
            "find" if self.completed_later => Starts::Unknown,
            "find" => self.find_actions(),
            name if SHELLS.contains(&name) => self.shell_script(),
            name if OPAQUE.contains(&name) => Starts::Unknown,
            name => match WRAPPERS.iter().find(|wrapper| wrapper.name == name) {
                Some(wrapper) => self.wrapped(wrapper).unwrap_or(Starts::Unknown),
                None => Starts::Nothing,
            },
        }
    }

    fn shell_script(&self) -> Starts<'a> {
        let (mut index, mut inline, mut from_input) = (0, false, false);
        while let Some(option) = self.arguments.get(index).and_then(Word::literal) {
            if !option.starts_with(['-', '+']) {
                break;
            }
            index += 1;
            match option.as_str() {
                "-" | "--" => break,
                "--rcfile" | "--init-file" => return Starts::Unknown,
                long if long.starts_with("--") => {}
                letters => {
                    inline |= letters.contains('c');
                    from_input |= letters.contains('s');
                    index += letters.matches(['o', 'O']).count();
                }
            }
        }
        match inline {
            true => script_at(self.arguments, index),
            false if from_input || index >= self.arguments.len() => Starts::Input,
            false => Starts::Unknown,
        }
    }

    fn tacita_run(&self) -> Starts<'a> {
        let position = |wanted: &[&str]| {
            self.arguments.iter().position(|word| wanted.contains(&word.text().as_str()))
        };
        match (position(&["run"]), position(&["--", "--shell"])) {
            (None, _) => Starts::Nothing,
            (Some(_), Some(option)) if self.arguments[option].text() == "--shell" => {
                script_at(self.arguments, option + 1)
            }
            (Some(_), Some(end)) if let [program, arguments @ ..] = &self.arguments[end + 1..] => {
                Starts::Commands(vec![Invocation { program, arguments, ..*self }])
            }
            (Some(_), _) => Starts::Unknown,
        }
    }

    fn find_actions(&self) -> Starts<'a> {
        let is_any = |word: &Word, texts: &[&str]| texts.contains(&word.text().as_str());
        let actions =
            self.arguments.split(|word| is_any(word, &["-exec", "-execdir", "-ok", "-okdir"]));
        let commands = actions.skip(1).filter_map(|action| {
            let words = action.split(|word| is_any(word, &[";", "+"])).next()?;
            let (program, arguments) = words.split_first()?;
            Some(Invocation { program, arguments, completed_later: true, ..*self })
        });
        Starts::Commands(commands.collect())
    }

    /// `None` when it is not certain where the wrapped command begins.
    fn wrapped(&self, wrapper: &Wrapper) -> Option<Starts<'a>> {
        let (options, mut rest) = wrapper.options(self.arguments)?;
        let has = |wanted: &[&str]| options.iter().any(|option| wanted.contains(&option.as_str()));
        if matches!(wrapper.name, "env" | "sudo" | "time") {
            while rest.first().is_some_and(|word| word.text().contains('=')) {
                rest = &rest[1..];
            }
        }
        rest = rest.get(wrapper.operands..)?;
        let Some((program, arguments)) = rest.split_first() else {
            return (!self.completed_later).then_some(Starts::Nothing);
        };
        if program.text().starts_with('-') {
            return None;
        }
        let clears = match wrapper.name {
            "watch" => return Some(Starts::Script(rest)),
            "doas" => true,
            "env" => has(&["-", "-i", "--ignore-environment"]),
            "exec" => has(&["-c"]),
            "sudo" => !has(&["-E", "--preserve-env"]),
            _ => false,
        };
        Some(Starts::Commands(vec![Invocation {
            program,
            arguments,
            cleared_by: self.cleared_by.or(clears.then_some(wrapper.name)),
            completed_later: self.completed_later || wrapper.name == "xargs",
        }]))
    }
}

impl Wrapper {
    /// Splits `words` into the names of the leading options and the words after them.
    fn options<'a>(&self, mut words: &'a [Word]) -> Option<(Vec<String>, &'a [Word])> {
        let listed = |list: &str, option: &str| list.split(' ').any(|known| known == option);
        let mut options = Vec::new();
        while let Some(text) = words.first().map(Word::text).filter(|text| text.starts_with('-')) {
            words = &words[1..];
            if text == "--" {
                break;
            }
            // Each option in the word, and whether a value follows it there.
            let named: Vec<(String, bool)> = if text.starts_with("--") || text == "-" {
                vec![(text.split('=').next()?.to_owned(), text.contains('='))]
            } else {
                let letters = text.char_indices().skip(1);
                letters.map(|(at, letter)| (format!("-{letter}"), at + 1 < text.len())).collect()
            };
            for (option, attached) in named {
                if listed(self.valued, &option) {
                    words = words.get(usize::from(!attached)..)?;
                    break;
                }
                options.push(listed(self.flags, &option).then_some(option)?);
            }
        }
        Some((options, words))
    }
}

fn script_at(words: &[Word], index: usize) -> Starts<'_> {
    words.get(index..=index).map_or(Starts::Unknown, Starts::Script)
}

/// Whether setting this variable changes which code a program's name starts.
pub(super) fn changes_programs(variable: &str) -> bool {
    ["PATH", "BASH_ENV", "ENV", "LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH"].contains(&variable)
        || variable.starts_with("DYLD_")
}
