#![no_main]

use pleach_core::definition::Format;

libfuzzer_sys::fuzz_target!(|text: &str| pleach_fuzz::check_path(Format::Xml, text));
