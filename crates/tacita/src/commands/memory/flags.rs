//! The flags that several memory commands share. They are parsed here and not by clap, whose errors repeat the value.

use tacita_agent::Failure;
use tacita_agent::protocol::{
    CardFilter, CardLabels, CardSelection, MAX_TAGS, Visibility, end_of, start_of,
};

#[derive(clap::Args)]
pub(super) struct Labels {
    /// A few words that name it
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// A tag; up to 3
    #[arg(long)]
    tag: Vec<String>,
    /// Where alone agents recall it: person:SENDER, chat:CHAT or project:NAME; or everyone
    #[arg(long)]
    scope: Option<String>,
    /// operator, agent or external [default: operator, and external for an import]
    #[arg(long)]
    trust: Option<String>,
    /// Mark it as fit to publish; it is stored encrypted all the same
    #[arg(long, conflicts_with = "private")]
    public: bool,
    /// Mark it as not fit to publish [default]
    #[arg(long)]
    private: bool,
}

#[derive(clap::Args)]
pub(super) struct Selection {
    /// Only cards with this tag, and each other that is given
    #[arg(long)]
    tag: Vec<String>,
    /// Only cards of this trust, or another that is given: operator, agent or external
    #[arg(long, value_delimiter = ',')]
    trust: Vec<String>,
    /// Only cards from this day or time on; UTC unless it has an offset
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only cards up to this day or time
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Leave out the cards of other scopes, as an agent would there
    #[arg(long)]
    scope: Vec<String>,
}

impl Labels {
    pub(super) fn parse(self) -> Result<CardLabels, Failure> {
        if self.tag.len() > MAX_TAGS {
            let message = format!("a card has at most {MAX_TAGS} tags");
            return Err(Failure::usage(message, "Give those that matter most."));
        }
        let public = self.public.then_some(Visibility::Public);
        Ok(CardLabels {
            title: self.title,
            tags: (!self.tag.is_empty()).then_some(self.tag),
            visibility: public.or(self.private.then_some(Visibility::Private)),
            trust: self.trust.map(|trust| trust.parse()).transpose()?,
            reach: self.scope.map(|scope| scope.parse()).transpose()?,
        })
    }
}

impl Selection {
    pub(super) fn parse(self) -> Result<CardSelection, Failure> {
        let filter = CardFilter {
            tags: self.tag,
            trust: self.trust.iter().map(|trust| trust.parse()).collect::<Result<_, _>>()?,
            since: self.since.map(|date| start_of("--since", &date)).transpose()?,
            until: self.until.map(|date| end_of("--until", &date)).transpose()?,
        };
        let scopes = self.scope.iter().map(|scope| scope.parse()).collect::<Result<_, _>>()?;
        Ok(CardSelection { filter, scopes })
    }
}
