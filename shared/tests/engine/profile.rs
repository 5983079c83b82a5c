use pleach_core::definition::FieldType::{self, *};
use pleach_core::profile::Profile;
use pleach_core::table::{Batch, Misfit};

fn batch<S: AsRef<str>>(cells: impl IntoIterator<Item = Option<S>>) -> Batch {
    let cells: Vec<_> = cells.into_iter().collect();
    Batch { ids: (1..=cells.len() as u64).collect(), columns: vec![cells.into_iter().collect()], ..Batch::default() }
}

/// One batch a value, so that every figure has to carry over.
fn profile(kind: FieldType, values: &[&str]) -> Profile {
    Profile::of(kind, 0, &values.iter().map(|value| batch([Some(value)])).collect::<Vec<_>>())
}

#[test]
fn sums_are_exact() {
    let cases: [(&[&str], _); 7] = [
        (&["0.1", "0.2"], Some("0.3")),
        (&["1.50", "-1.5", "2"], Some("2.00")),
        (&["-0.25", "0.25"], Some("0.00")),
        (&["9007199254740993", "999999999999999999", "1"], Some("1009007199254740993")),
        (&["1234567.123456789012345678", "1e3", "2.5E-1"], Some("1235567.373456789012345678")),
        (&["1e999999999", "1"], None),
        (&[], None),
    ];
    for (values, sum) in cases {
        assert_eq!(profile(Decimal, values).sum.as_deref(), sum, "{values:?}");
    }
}

#[test]
fn ranges_follow_the_type() {
    let cases: [(_, &[&str], _); 5] = [
        (Decimal, &["9", "10.50", "-2", "-1.999"], ("-2", "10.50")),
        (Integer, &["12345678901234567890123", "5"], ("5", "12345678901234567890123")),
        (Text, &["9", "10", ""], ("10", "9")),
        (Date, &["2026-03-01", "1962-06-15"], ("1962-06-15", "2026-03-01")),
        (
            DateTime,
            &["2026-03-01T23:00:00-04:00", "2026-03-02T01:00:00Z", "2026-03-02T01:00:00.5Z"],
            ("2026-03-02T01:00:00Z", "2026-03-01T23:00:00-04:00"),
        ),
    ];
    for (kind, values, (least, greatest)) in cases {
        assert_eq!(profile(kind, values).range, Some((least.into(), greatest.into())));
    }
}

#[test]
fn null_empty_and_filled_cells_are_told_apart() {
    let profile = Profile::of(Text, 0, [&batch([Some("é"), None, Some(""), Some("oak"), Some("oak"), None])]);
    assert_eq!((profile.rows, profile.filled, profile.empty), (6, 3, 1));
    assert_eq!((profile.distinct, profile.distinct_is_exact, profile.lengths), (2, true, Some((1, 3))));
    let examples: Vec<_> = profile.examples.iter().map(|example| (example.value.as_str(), example.rows)).collect();
    assert_eq!(examples, [("oak", 2), ("é", 1)]);
}

#[test]
fn misfits_stay_out_of_the_figures() {
    let batch = Batch { misfits: vec![Misfit { row: 1, field: 0 }], ..batch([Some("2"), Some("2.5"), Some("3")]) };
    let profile = Profile::of(Integer, 0, [&batch]);
    assert_eq!((profile.filled, profile.misfits, profile.sum.as_deref()), (2, 1, Some("5")));
}

#[test]
fn many_distinct_values_are_estimated_closely() {
    let profile = Profile::of(Text, 0, [&batch((0..120_000).map(|n| Some(format!("INV-{}", n % 60_000))))]);
    assert!(!profile.distinct_is_exact);
    assert!(profile.distinct.abs_diff(60_000) < 3_600, "{}", profile.distinct);
}
