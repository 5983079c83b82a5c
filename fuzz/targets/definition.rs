#![no_main]

use pleach_core::Definition;
use pleach_core::read::OnMisfit;
use pleach_core::summary::Summary;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(definition) = Definition::from_toml("input", text) else { return };
    assert_eq!(Definition::from_toml("written", &definition.to_toml()).as_ref(), Ok(&definition));
    assert_eq!(Definition::from_toml("updated", &definition.update_toml(text).unwrap()).as_ref(), Ok(&definition));

    let document = pleach_fuzz::example(definition.format);
    _ = pleach_fuzz::rows(&definition, &document, OnMisfit::Keep);
    for change in pleach_core::changes::compare(&definition, &Summary::of(&[document]).unwrap()).into_iter().flatten() {
        let mut changed = definition.clone();
        if changed.apply_all(change.edits(change.proposed())).is_ok() {
            assert_eq!(Definition::from_toml("changed", &changed.update_toml(text).unwrap()), Ok(changed));
        }
    }
});
