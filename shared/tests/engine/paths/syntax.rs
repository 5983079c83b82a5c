use pleach_core::definition::Format::{self, Json, Xml};
use pleach_core::path::{MAX_PATH_NESTING, Name, Path, PlainPath, PlainStep, Role, Target, Tree};

use super::{namespaces, parse, results};

#[test]
fn an_error_marks_its_place() {
    let cases = [
        (Json, "a/^/b", "needs a name"),
        (Json, "a[b='x'^", "needs `]`"),
        (Json, "a[b=^'x]", "never closed"),
        (Json, "a[b=^]", "needs a value"),
        (Json, "a[^0]", "count from 1"),
        (Json, "a[^1:3]", "not a position"),
        (Json, "a[1]^b", "needs `/`"),
        (Json, "key()^/a", "needs `/`"),
        (Xml, "a/^", "needs a name"),
        (Xml, "a[b^", "needs `]`"),
        (Xml, "a/^p:b", "`p` is not declared"),
        (Xml, "a[^contain(b, 'x')]", "did you mean `contains`"),
        (Xml, "^ancester::a", "did you mean `ancestor`"),
        (Xml, "^count('a')", "takes a path"),
        (Xml, "^concat('a')", "needs 2 arguments"),
        (Xml, "a/^name()", "cannot be a step"),
        (Xml, "^'a'/b", "gives a value"),
        (Xml, "^a | 1", "joins paths"),
        (Xml, "^position()", "1 in every row"),
    ];
    for (format, marked, expected) in cases {
        let error = Path::parse(format, &marked.replace('^', ""), &namespaces(), Role::Field).unwrap_err();
        assert!(error.to_string().contains(expected), "{marked}: {error}");
        let place = error.location.unwrap();
        assert_eq!(format!("{}^{}", place.before, place.after), marked);
    }
    for (format, path) in [(Json, "*/key()"), (Xml, "count(a)"), (Json, " ")] {
        assert!(Path::parse(format, path, &namespaces(), Role::Records).is_err(), "{path}");
    }
}

#[test]
fn plain_paths_can_be_streamed() {
    use PlainStep::{AnyMember, Attribute, Each, Position};
    let member = |name| PlainStep::Member(Name::local(name));
    let order = PlainStep::Member(Name { namespace: "urn:orders".into(), local: "a".into() });
    let cases = [
        (Json, Role::Records, "/a", vec![member("a"), Each], Target::Value),
        (Json, Role::Records, "/", vec![Each], Target::Value),
        (Json, Role::Records, "/.", vec![], Target::Value),
        (Json, Role::Records, "a[2]/*", vec![member("a"), Position(2), AnyMember], Target::Value),
        (Json, Role::Field, "a[]/key()", vec![member("a"), Position(1)], Target::Key),
        (Xml, Role::Field, "./o:a/@b", vec![order, Attribute(Name::local("b"))], Target::Value),
        (Xml, Role::Field, "a/text()", vec![member("a")], Target::OwnText),
        (Xml, Role::Field, "local-name()", vec![], Target::Key),
        (Xml, Role::Field, "count(preceding-sibling::*) + 1", vec![], Target::SiblingPosition),
    ];
    for (format, role, path, steps, target) in cases {
        assert_eq!(parse(format, path, role).plain(), Some(PlainPath { steps, target }), "{path}");
    }
    for (format, path) in [(Json, "a[-1]"), (Json, "../a"), (Json, "a[b]"), (Xml, "a[1]"), (Xml, "//a"), (Xml, "@a/b")]
    {
        assert_eq!(parse(format, path, Role::Field).plain(), None, "{path}");
    }
}

#[test]
fn a_path_knows_how_far_up_it_looks() {
    let cases = [
        (Json, "a[b=../c]", Some(0)),
        (Json, "a[../../c]/d", Some(1)),
        (Json, "key()", Some(1)),
        (Json, "../../a", Some(2)),
        (Json, "a[b=/c]", None),
        (Xml, "a/following-sibling::b | .//c/..", Some(0)),
        (Xml, "count(preceding-sibling::*)", Some(1)),
        (Xml, "(a | ..)[../b]", Some(2)),
        (Xml, "a[lang('en')]", None),
        (Xml, "concat(a, ancestor::b)", None),
    ];
    for (format, path, expected) in cases {
        assert_eq!(parse(format, path, Role::Field).levels_up(), expected, "{path}");
    }
}

#[test]
fn nesting_has_a_limit() {
    let nested = |open: &str, close: &str, depth| format!("{}.{}", open.repeat(depth), close.repeat(depth));
    let shapes: [(Format, _, _, _); 4] = [
        (Json, ".[", "]", "1"),
        (Xml, "self::node()[", "]", "\"<a/>\""),
        (Xml, "not(", ")", "true"),
        (Xml, "-(", ")", "\"NaN\""),
    ];
    for (format, open, close, expected) in shapes {
        let path = parse(format, &nested(open, close, MAX_PATH_NESTING), Role::Query);
        assert_eq!(path.levels_up(), Some(0));
        assert_eq!(results(if format == Json { "1" } else { "<a/>" }, &path), expected);
        for depth in [MAX_PATH_NESTING + 1, 100_000] {
            let error = Path::parse(format, &nested(open, close, depth), &namespaces(), Role::Query).unwrap_err();
            assert!(error.message.contains("more than 200 brackets"), "{error}");
        }
    }
    let operators = |depth| Path::parse(Xml, &nested("0 or 1 = (", ")", depth), &namespaces(), Role::Query);
    assert_eq!(results("<a>1</a>", &operators(MAX_PATH_NESTING / 2).unwrap()), "true");
    assert!(operators(MAX_PATH_NESTING / 2 + 1).unwrap_err().message.contains("more than 200 operators"));
}

#[test]
fn a_tree_has_the_limits_of_the_stream() {
    for (format, open, close) in [(Json, "[", "]"), (Xml, "<a>", "</a>")] {
        let nested = |depth| open.repeat(depth) + &close.repeat(depth);
        assert!(!results(&nested(200), &parse(format, "/", Role::Query)).is_empty());
        let error = Tree::parse(format, "deep", &nested(100_000)).err().unwrap();
        assert!(error.message.contains("nested deeper than the limit"), "{error}");
    }
    let swelling = format!("<!DOCTYPE a [<!ENTITY e '{}'>]><a>{}</a>", "x".repeat(10_000), "&e;".repeat(10_000));
    assert!(Tree::parse(Xml, "swelling", &swelling).err().unwrap().message.contains("expand past the limit"));
}

#[test]
fn length_has_no_limit() {
    assert_eq!(results("<a/>", &parse(Xml, &["1"; 50_000].join("+"), Role::Query)), "50000");
    assert_eq!(results(r#"{"a":1}"#, &parse(Json, &("a/../".repeat(50_000) + "a"), Role::Query)), "1");
}
