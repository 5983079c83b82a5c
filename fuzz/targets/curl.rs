#![no_main]

use pleach_core::service::{Quotes, curl};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(request) = curl::import(text).ok().and_then(|imported| imported.source.request()) else { return };
    if let Ok(filled) = request.filled(Quotes::Double, &mut |_| Ok("a'b\"&c/é\r\n".into())) {
        let breaks = |text: &str| text.matches("\r\n").count();
        assert_eq!(breaks(&filled.url), breaks(&request.url));
        assert!(filled.headers.iter().zip(&request.headers).all(|(new, old)| breaks(&new.1) == breaks(&old.1)));
    }
});
