//! How long ago, in plain words.

use jiff::Timestamp;

const UNITS: [(i64, &str); 3] = [(24 * 3600, "day"), (3600, "hour"), (60, "minute")];

/// "3 hours ago", or "never".
pub fn ago(time: Option<Timestamp>) -> String {
    time.map_or_else(
        || "never".to_owned(),
        |time| spell(Timestamp::now().duration_since(time).as_secs()),
    )
}

fn spell(seconds: i64) -> String {
    let Some((length, unit)) = UNITS.into_iter().find(|(length, _)| seconds.abs() >= *length)
    else {
        return "just now".to_owned();
    };
    let count = seconds.abs() / length;
    let (plural, side) = (
        if count == 1 { "" } else { "s" },
        if seconds > 0 { "ago" } else { "ahead of this clock" },
    );
    format!("{count} {unit}{plural} {side}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_largest_whole_unit_is_used() {
        let spelled = [59, 60, 7199, 400 * 86_400, -7200].map(super::spell);
        assert_eq!(
            spelled,
            [
                "just now",
                "1 minute ago",
                "1 hour ago",
                "400 days ago",
                "2 hours ahead of this clock"
            ]
        );
    }
}
