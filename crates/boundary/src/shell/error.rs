use tacita_scrub::Placeholder;

/// Why a shell text cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShellError {
    /// The system would not pass the text to a shell.
    #[error("the command is longer than 128 KiB")]
    TooLong,
    /// The system would cut the text at that byte.
    #[error("the command holds a NUL byte")]
    HoldsNul,
    /// Reading the text would take too deep a stack or too much time.
    #[error("the command is nested too deeply or is too intricate to read")]
    TooComplex,
    /// The quoting around a placeholder is not known.
    #[error("the command is not shell syntax that Tacita can read, so {0} cannot be put in safely")]
    Unreadable(Placeholder),
    /// The shell would run the value as an expression.
    #[error("{0} stands in arithmetic, where the shell would evaluate its value as code")]
    Evaluated(Placeholder),
    /// An inner shell would not receive the generated variable.
    #[error(
        "{placeholder} cannot reach the inner shell, because `{wrapper}` clears the environment"
    )]
    EnvironmentCleared {
        /// The first placeholder in the inner script.
        placeholder: Placeholder,
        /// The program that starts the inner shell.
        wrapper: String,
    },
    /// The value would be pasted into the text of an inner script.
    #[error("{0} is expanded into the text of an inner script, which would parse its value")]
    Reparsed(Placeholder),
}

impl ShellError {
    /// The remedy, as a sentence.
    pub fn next_step(&self) -> String {
        match self {
            Self::TooLong | Self::TooComplex => {
                "Save it as a script, and pass the script its secrets in variables: \
                 NAME={{SECRET:NAME}} bash script.sh."
            }
            Self::HoldsNul => "Remove it; `printf '\\0'` writes that byte.",
            Self::Unreadable(_) => {
                "Check its quotes and brackets, or split it into simpler commands."
            }
            Self::Evaluated(_) => {
                "Compare with `[ a -eq b ]`, or let a program do the calculation."
            }
            Self::EnvironmentCleared { .. } => {
                "Keep the environment (`sudo -E`), or pipe the value to the command's input."
            }
            Self::Reparsed(_) => "Put the inner script between single quotes.",
        }
        .to_owned()
    }
}
