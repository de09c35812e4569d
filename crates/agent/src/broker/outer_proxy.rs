//! The `outer_proxy` setting: `off`, or a URL and then the hosts that go round it.
//!
//! Settings are typed as arguments and listed in full, so the URL's password can only be a placeholder.

use tacita_net::Egress;
use tacita_scrub::{Form, Placeholder};

use crate::Failure;
use crate::service::Session;

const OFF: &str = "off";

pub(crate) fn check(words: &[String]) -> Result<(), Failure> {
    let url = match words {
        [word] if word.eq_ignore_ascii_case(OFF) => return Ok(()),
        [url, ..] => url,
        [] => "",
    };
    let bare = fill(url, |_| Ok(String::new()))?;
    let credentials = bare.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
    if credentials
        .and_then(|(credentials, _)| credentials.split_once(':'))
        .is_some_and(|(_, password)| !password.is_empty())
    {
        let next_step = "Store it with `tacita secret set PROXY_PASSWORD`, and write {{SECRET:PROXY_PASSWORD}} in its place.";
        return Err(Failure::usage("a password is never kept in a setting", next_step));
    }
    if !bare.contains("://")
        || (Egress { https_proxy: Some(bare), ..Egress::default() }).check().is_err()
    {
        let next_step = "Give `off`, or a URL like http://proxy.example.com:3128 and then any hosts to reach directly.";
        return Err(Failure::usage("that is no value for outer_proxy", next_step));
    }
    Ok(())
}

/// The setting takes the place of the proxy in the caller's environment.
pub(super) fn apply(session: &Session<'_>, egress: Egress) -> Result<Egress, Failure> {
    let words = session.settings()?.outer_proxy;
    let Some((first, direct)) = words.split_first() else { return Ok(egress) };
    let url = (!first.eq_ignore_ascii_case(OFF))
        .then(|| fill(first, |placeholder| credential(session, placeholder)))
        .transpose()?;
    Ok(Egress {
        https_proxy: url.clone(),
        http_proxy: url,
        no_proxy: Some(direct.join(",")),
        ..egress
    })
}

/// The owner chose where it goes, so neither the agent's projects nor the folder's link has a say.
fn credential(session: &Session<'_>, placeholder: &Placeholder) -> Result<String, Failure> {
    let label = placeholder.label().parse()?;
    session.with_vault(|vault| {
        let (_, state) = vault.find(&tacita_vault::Scope::default(), &label)?;
        let escaped = Form::Url.encode(state.value.expose()).unwrap_or_default();
        Ok(String::from_utf8_lossy(&escaped).into_owned())
    })?
}

fn fill(
    url: &str,
    value_of: impl Fn(&Placeholder) -> Result<String, Failure>,
) -> Result<String, Failure> {
    let (mut filled, mut copied) = (String::new(), 0);
    for (span, placeholder) in Placeholder::find_all(url.as_bytes()) {
        filled.push_str(&url[copied..span.start]);
        filled.push_str(&value_of(&placeholder)?);
        copied = span.end;
    }
    Ok(filled + &url[copied..])
}
