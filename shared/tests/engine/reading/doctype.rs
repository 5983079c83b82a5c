//! What a DOCTYPE does to values. The expected ones are those that expat gives.

use pleach_core::Document;
use pleach_core::definition::Format;
use pleach_core::path::{Path, Role};
use pleach_core::read::{Options, query, read_all};

use super::{definition, document, everything, read, spell};

/// Padded, since a name near the end of a document is never predicted.
fn xml(declarations: &str, records: &str) -> String {
    format!("<!DOCTYPE r [{declarations}]><r>{records}{:40}</r>", "")
}

/// Reads `step` of each record on every route, and in windows of several sizes.
#[track_caller]
fn check(declarations: &str, records: &str, step: &str, expected: &str) {
    for path in [step.into(), format!("({step})[true()]"), format!("self::*[../*]/{step}")] {
        let definition = definition("xml", &format!("R /*/*\n v {path}"));
        for window in [0, 1, 7, 40] {
            let (cells, _) = read(&definition, document(xml(declarations, records), window)).unwrap();
            assert_eq!(cells, expected, "{path} in windows of {window}");
        }
    }
}

#[test]
fn a_default_fills_in_where_a_tag_leaves_its_attribute_out() {
    let records = "<i/><i/><i k='GBP'>1</i><i k=''/><i j='1'>2</i><other/><i>3</i>";
    for declarations in [
        "<!ATTLIST i k CDATA 'EUR'>",
        "<!ATTLIST i j CDATA #IMPLIED\n k ( EUR | GBP ) #FIXED \"EUR\" >",
        "<!ATTLIST i k NOTATION (EUR) 'EUR' k CDATA 'USD'><!ATTLIST i k CDATA 'CHF'>",
        "<!ENTITY e 'U&#82;'><!ATTLIST i k CDATA 'E&e;'>",
        "<!ENTITY % money \"<!ATTLIST i k CDATA 'EUR'>\"> %money;",
    ] {
        check(declarations, records, "@k", "EUR | EUR | GBP |  | EUR | ~ | EUR");
    }
    check("<!ATTLIST i k CDATA #IMPLIED k CDATA 'late'>", "<i/>", "@k", "~");
    check("<!ATTLIST i k CDATA ' \"&lt;&amp;>\r\n&#9;'>", "<i/>", "@k", " \"<&> \t");
}

#[test]
fn a_default_is_detected_and_queried() {
    let text = xml("<!ATTLIST i k CDATA 'EUR'>", "<i>1</i><i k='GBP'>2</i>");
    assert!(everything(document(&*text, 0)).unwrap().ends_with("1,EUR,1 | 1,GBP,2"));
    let (path, mut found) = (Path::parse(Format::Xml, "/r/i[@k='EUR']", &Default::default(), Role::Query), Vec::new());
    let keep = |line| {
        found.push(line);
        Ok(())
    };
    query(&path.unwrap(), &document(text, 0), keep).unwrap();
    assert_eq!(found, ["\"1\""]);
}

#[test]
fn a_default_may_declare_a_namespace() {
    let declarations = "<!ATTLIST i xmlns CDATA 'urn:a' n:k CDATA '1' xmlns:n CDATA #FIXED 'urn:n'>";
    let text = xml(declarations, "<i><v>x</v></i><i xmlns='urn:b'><v>y</v></i><i><v>z</v></i>");
    let mut definition = definition("xml", "R /r/*\n k @k\n v v");
    definition.namespaces.extend([("a".into(), "urn:a".into()), ("n".into(), "urn:n".into())]);
    for (field, path) in definition.transactions[0].fields.iter_mut().zip(["@n:k", "a:v"]) {
        field.path = Some(path.into());
    }
    assert_eq!(read(&definition, document(text, 0)).unwrap().0, "1,x | 1,~ | 1,z");
}

#[test]
fn spaces_are_tidied_in_values_that_are_not_cdata() {
    let records = "<i k=' a \r\n&#32;b '/><i k='&#10;a  '/><i/>";
    check("<!ATTLIST i k NMTOKENS ' c  d '>", records, "@k", "a b | \na | c d");
    check("<!ATTLIST i k ID #IMPLIED>", records, "@k", "a b | \na | ~");
    check("<!ATTLIST i k CDATA ' c  d '>", records, "@k", " a   b  | \na   |  c  d ");
}

#[test]
fn declarations_hold_for_their_own_document_only() {
    let texts = ["", "<!ATTLIST i k CDATA 'a'>", "", "<!ATTLIST i k CDATA 'b'>"].map(|list| xml(list, "<i/><i/>"));
    let documents: [Document; 4] = texts.map(|text| document(text, 0));
    let definition = definition("xml", "R /r/i\n k @k");
    let (batches, _) = read_all(&definition, &documents, Options::default()).unwrap();
    assert_eq!(spell(&definition, &batches), "~ | ~ | a | a | ~ | ~ | b | b");
}

#[test]
fn a_carriage_return_by_number_survives_in_an_entity() {
    let entity = |text: &str| format!("<!ENTITY e \"{text}\">");
    check(&entity("a&#13;b&#13;&#10;c\r\nd\re"), "<i>&e;</i>", ".", "a\rb\r\nc\nd\ne");
    check(&entity("a<b/>&#13;<![CDATA[&#13;]]>c"), "<i>&e;</i>", ".", "a\r\rc");
    check(&entity("a&#13;&#10;b\r\nc"), "<i k='&e;'/>", "@k", "a  b c");
}

#[test]
fn a_slip_in_a_declaration_fails_only_if_it_loses_a_default() {
    check("<!ATTLIST i k CDATA 'a' j><!ATTLIST><!ATTLIST unused k CDATA '&none;'>", "<i/>", "@k", "a");
    for (declarations, expected) in [
        ("<!ATTLIST i k 'a'>", "line 1, column 28"),
        ("<!ATTLIST i j CDATA k CDATA 'a'>", "expected a default in straight quotes"),
        ("<!ATTLIST i k (a|b 'a'>", "expected `)`"),
        ("<!ATTLIST i k TEXT 'a'>", "a type such as `CDATA`"),
        ("<!ATTLIST i k CDATA '&none;'>", "in the default for `k`, the entity `none` is not declared"),
        ("<!ATTLIST i n:k CDATA 'a'>", "line 1, column 45"),
        ("<!ENTITY % p '&#37;p;'> %p;", "limit of 10 levels"),
    ] {
        let error = everything(document(xml(declarations, "<i/>"), 0)).unwrap_err().to_string();
        assert!(error.contains(expected), "{declarations}: {error}");
    }
}

#[test]
fn defaults_and_parameter_entities_count_against_the_limit_on_expansion() {
    let outcome = |text: String| everything(document(text, 0)).map_err(|error| error.message);
    let long = format!("<!ATTLIST i k CDATA '{}'>", "x".repeat(9_999));
    assert!(outcome(xml(&long, &"<i/>".repeat(100))).unwrap().len() > 999_900);
    assert!(outcome(xml(&long, &"<i/>".repeat(200))).unwrap_err().starts_with("default attributes expand past"));

    let indirect = format!("<!ENTITY e '{}'><!ATTLIST i k CDATA '&e;'>", "x".repeat(9_999));
    let level = |n: usize| format!("<!ENTITY % p{} '{}'>", n + 1, format!("&#37;p{n};").repeat(10));
    let laughs = format!("<!ENTITY % p0 ''>{} %p9;", String::from_iter((0..9).map(level)));
    for declarations in [indirect, laughs] {
        assert!(outcome(xml(&declarations, &"<i/>".repeat(200))).unwrap_err().contains("10 times the document's size"));
    }
}
