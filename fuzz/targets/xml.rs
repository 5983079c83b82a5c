#![no_main]

use pleach_core::definition::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pleach_fuzz::check_document(Format::Xml, bytes));
