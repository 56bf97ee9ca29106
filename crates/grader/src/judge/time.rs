//! Times in words.

use std::time::Duration;

/// A measurement to about three figures, in the unit that suits it.
pub(crate) fn show_time(time: Duration) -> String {
    let millis = time.as_secs_f64() * 1000.0;
    match millis {
        ..9.95 => format!("{millis:.1} ms"),
        ..999.5 => format!("{millis:.0} ms"),
        _ => format!("{:.2} s", millis / 1000.0),
    }
}

/// A limit, in full.
pub(crate) fn show_limit(time: Duration) -> String {
    match time.as_micros() as f64 {
        micros @ ..1e6 => format!("{} ms", micros / 1e3),
        micros => format!("{} s", micros / 1e6),
    }
}

/// A time over a limit, rounded up so that it never reads as the limit itself.
pub(super) fn show_excess(time: Duration) -> String {
    let millis = time.as_nanos().div_ceil(1_000_000);
    show_limit(Duration::from_millis(millis as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_just_over_the_limit_reads_as_more() {
        assert_eq!(show_limit(Duration::from_secs(2)), "2 s");
        assert_eq!(show_excess(Duration::from_micros(2_000_001)), "2.001 s");
        assert_eq!(show_limit(Duration::from_millis(250)), "250 ms");
        assert_eq!(show_excess(Duration::from_micros(250_100)), "251 ms");
    }
}
