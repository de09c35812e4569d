//! Judges a shell text, one command at a time.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::git::GitLine;
use super::key_files::has_key_extension;
use super::scope::{Scope, resolve};
use super::{Guard, Refusal, Rule, owner};
use crate::shell::{self, Command, Invocation, Redirect, Step, Word};

const MAX_COMMAND: usize = 1024 * 1024;
const TIME_LIMIT: Duration = Duration::from_secs(15);

/// Programs that print the files they are given. Any other is taken to use a key, not to show it.
const PRINTERS: &str = "base32 base64 basenc bat batcat cat column comm cut dd diff emacs expand fmt fold \
    hd head hexdump iconv less more nano nl od paste pr rev sdiff sort strings tac tail uniq vi view vim xxd";
/// The same, but their first operand is a pattern or a program.
const SEARCHERS: &str = "ack ag awk egrep fgrep gawk grep jq mawk perl rg sed yq";
/// Programs that may be fed a key.
const KEY_USERS: &str =
    "age gpg md5sum openssl sha1sum sha256sum shasum ssh-add ssh-keygen tacita wc";
/// Programs that do not open the paths they are given.
const NAMERS: &str = "[ basename dirname echo printf test";
const NETWORK_PROGRAMS: &str = "aria2c aws az curl dig ftp gcloud gh glab grpcurl host http https lftp mail \
    mutt nc ncat netcat nslookup ping rclone rsync scp sendmail sftp socat ssh telnet websocat wget xh";

pub(super) fn check(guard: &Guard<'_>, text: &str) -> Result<(), Refusal> {
    let too_much = |reason: &dyn std::fmt::Display| {
        let instead = "Write long text with the file tool, and run shorter commands.";
        Refusal::new(Rule::Unchecked, reason, instead)
    };
    if text.len() > MAX_COMMAND {
        return Err(too_much(&"the command is longer than 1 MiB"));
    }
    let deadline = Instant::now() + TIME_LIMIT;
    let steps = shell::steps(text).map_err(|error| too_much(&error))?;
    let mut line = Line {
        guard,
        scope: guard.scope(),
        stream: String::new(),
        git: GitLine::new(guard, deadline),
        deadline,
    };
    let mut outer = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        match step {
            Step::Enter => outer.push((line.scope.clone(), line.stream.clone())),
            Step::Leave => {
                (line.scope, line.stream) = outer.pop().expect("every Leave has its Enter")
            }
            Step::Run(command) => {
                line.command(command, steps.get(index + 1).is_some_and(pipes_to_key_user))?
            }
        }
        if Instant::now() > deadline {
            return Err(too_much(&"checking the command took too long"));
        }
    }
    Ok(())
}

/// The state of a shell text, part of the way through.
struct Line<'a> {
    guard: &'a Guard<'a>,
    scope: Scope,
    /// All the text written out in the current pipeline, any of which may flow down it.
    stream: String,
    git: GitLine<'a>,
    deadline: Instant,
}

impl Line<'_> {
    fn command(&mut self, command: &Command, feeds_key_user: bool) -> Result<(), Refusal> {
        if !command.piped {
            self.stream.clear();
        }
        let written = command.assignments.iter().map(|(_, value)| value).chain(&command.words);
        for word in written.chain(command.input()) {
            self.stream.extend([self.scope.text(word).as_str(), " "]);
        }

        let invocations = command.invocations();
        let mut keys_stay_put = feeds_key_user;
        for redirect in &command.redirects {
            match redirect {
                Redirect::From(word) if uses_keys(&invocations) => self.check_outside_home(word)?,
                Redirect::From(word) => self.check_read(word)?,
                Redirect::To(word) => {
                    self.check_outside_home(word)?;
                    for path in self.paths(word) {
                        keys_stay_put |= has_key_extension(&path);
                        self.git.note_write(path, self.output(command));
                    }
                }
                Redirect::Text(_) => {}
            }
        }
        for invocation in &invocations {
            self.invocation(invocation, keys_stay_put)?;
        }
        if command.words.is_empty()
            || matches!(command.words[0].text().as_str(), "export" | "local" | "declare")
        {
            for (name, value) in &command.assignments {
                self.scope.set(name, self.scope.substitute(value, str::to_owned));
            }
        }
        Ok(())
    }

    fn invocation(
        &mut self,
        invocation: &Invocation<'_>,
        keys_stay_put: bool,
    ) -> Result<(), Refusal> {
        let (name, arguments) = (invocation.name(), invocation.arguments);
        let texts: Vec<String> = arguments.iter().map(|word| self.scope.text(word)).collect();
        let has = |options: &[&str]| texts.iter().any(|text| options.contains(&text.as_str()));
        let mut operands =
            arguments.iter().filter(|word| word.text() == "-" || !word.text().starts_with('-'));
        if name == "hermes" {
            owner::check_hermes(&texts)?;
        }
        match name.as_str() {
            "cd" | "pushd" => self.scope.change_folder(operands.next()),
            "popd" => self.scope.go_back(),
            "for" | "select" if let [variable, words @ ..] = arguments => {
                let values = words.iter().flat_map(|word| self.scope.expand(word)).collect();
                self.scope.set(&variable.text(), values);
            }
            "du" | "ls" => arguments.iter().try_for_each(|word| self.check_survey(word))?,
            "tacita" => owner::check(&texts)?,
            name if listed(NAMERS, name) || invocation.is_wrapper() => {}
            name if listed(SEARCHERS, name) => {
                // Searching `*` is everyday work, even where a key lies among the files.
                let (patterns, files): (Vec<_>, Vec<_>) =
                    operands.skip(1).partition(|word| word.is_pattern());
                patterns.into_iter().try_for_each(|word| self.check_survey(word))?;
                files.into_iter().try_for_each(|word| self.check_read(word))?;
            }
            name if listed(PRINTERS, name) && !keys_stay_put => {
                arguments.iter().try_for_each(|word| self.check_read(word))?;
            }
            "openssl"
                if has(&["ec", "pkcs8", "pkey", "rsa"]) && !has(&["-noout", "-out", "-pubout"]) =>
            {
                arguments.iter().try_for_each(|word| self.check_read(word))?;
            }
            _ => arguments.iter().try_for_each(|word| self.check_outside_home(word))?,
        }

        if name == "git" {
            self.git.check(arguments, &self.scope, &self.stream)?;
        } else if listed(NETWORK_PROGRAMS, &name) {
            self.guard.check_outward(&format!("`{name}`"), &self.stream)?;
            self.check_uploads(arguments, &texts)?;
        }
        Ok(())
    }

    /// The files that curl, wget and their like are told to send.
    fn check_uploads(&self, arguments: &[Word], texts: &[String]) -> Result<(), Refusal> {
        for (index, (word, text)) in arguments.iter().zip(texts).enumerate() {
            let after_option =
                index > 0 && matches!(texts[index - 1].as_str(), "-T" | "--upload-file");
            if after_option
                || text.starts_with('@')
                || text.contains("=@")
                || text.starts_with("--post-file=")
            {
                self.check_read(word)?;
            }
        }
        Ok(())
    }

    fn check_read(&self, word: &Word) -> Result<(), Refusal> {
        self.paths(word).iter().try_for_each(|path| self.guard.check_read(path))
    }

    fn check_outside_home(&self, word: &Word) -> Result<(), Refusal> {
        self.paths(word).iter().try_for_each(|path| self.guard.check_outside_home(path))
    }

    /// Like the check above, but a glob may sweep past the home among its neighbours.
    fn check_survey(&self, word: &Word) -> Result<(), Refusal> {
        let mut paths = self.paths(word);
        paths.retain(|path| !word.is_pattern() || resolve(path) != self.guard.tacita_home);
        paths.iter().try_for_each(|path| self.guard.check_outside_home(path))
    }

    /// The paths that `word` may name, also as in `if=PATH`, `--file=PATH` and `@PATH`.
    fn paths(&self, word: &Word) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        // The command is refused then, so there is no need to search more folders.
        if Instant::now() > self.deadline {
            return paths;
        }
        for argument in self.scope.expand(word) {
            if !argument.starts_with('-') {
                paths.push(self.scope.folder.join(&argument));
            }
            paths.extend(
                argument.rsplit_once(['=', '@']).map(|(_, path)| self.scope.locate(path.as_ref())),
            );
        }
        paths
    }

    /// What `command` prints, as far as the script spells it out.
    fn output(&self, command: &Command) -> String {
        let spelt_out = match command.words.split_first().map(|(first, rest)| (first.text(), rest))
        {
            Some((name, arguments)) if name == "echo" || name == "printf" => {
                arguments.iter().collect()
            }
            Some((name, [])) if name == "cat" => Vec::from_iter(command.input()),
            _ => Vec::new(),
        };
        let texts: Vec<String> = spelt_out.into_iter().map(|word| self.scope.text(word)).collect();
        texts.join("\n").replace("\\n", "\n")
    }
}

fn pipes_to_key_user(next: &Step) -> bool {
    matches!(next, Step::Run(command) if command.piped && uses_keys(&command.invocations()))
}

fn uses_keys(invocations: &[Invocation<'_>]) -> bool {
    invocations.last().is_some_and(|innermost| listed(KEY_USERS, &innermost.name()))
}

fn listed(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|known| known == name)
}
