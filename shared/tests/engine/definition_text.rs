//! Definitions as TOML: layout, mistakes and writing back.

use pleach_core::Definition;
use pleach_core::definition::{
    Acknowledged, Difference, Edit, Field, FieldType, Format, MAX_FIELDS, MAX_TRANSACTIONS, Transaction,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

const PLAIN: &str = r#"version = 1
format = "json"
entry_point = "/Invoices"

[[transactions]]
name = "Invoices"
fields = [
  { name = "Name", type = "text", path = "Contact/Name" },
  { name = "Batch", type = "text", path = "Id", relative = false },
]

[[transactions]]
name = "Lines"
parent = "Invoices"
path = "Lines[]"
fields = [
  { name = "Quantity", type = "decimal", path = "Quantity" },
]

[lookups.CONTACT]
url = '/Contacts?where=Name=="%[1]"'
return_path = "/Contacts[]/ContactID"
headers = { Accept = "application/json" }
"#;

fn parse(text: &str) -> Definition {
    Definition::from_toml("test.toml", text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn each_field_gets_a_line() {
    assert_eq!(parse(PLAIN).to_toml(), PLAIN);
}

#[test]
fn any_text_survives() {
    let mut definition = parse(PLAIN);
    definition.transactions[0].fields[0].name = "a\"b'c\\d\r\ne\n\u{1b}\u{feff}'''\"\"\" # é".into();
    assert_eq!(parse(&definition.to_toml()), definition);
    assert_eq!(parse(&definition.update_toml(&PLAIN.replace('\n', "\r\n")).unwrap()), definition);
}

#[test]
fn a_mistake_has_its_line_and_a_remedy() {
    let cases = [
        ("entry_point", "entrypoint", 3, "no key `entrypoint`", "`entry_point`?"),
        ("entry_point = \"/Invoices\"", "", 1, "no entry point", "`entry_point`"),
        ("relative =", "Relative =", 9, "no key `Relative`", "`relative`?"),
        ("relative =", "colour =", 9, "no key `colour`", "use one of `name`, `type`"),
        ("= false", "= \"false\"", 9, "wrong kind of value", "without quotes"),
        ("\"decimal\"", "\"decimel\"", 17, "`decimel` is not", "`decimal`?"),
        ("\"decimal\"", "\"date time\"", 17, "`date time` is not", "`datetime`?"),
        ("version = 1", "```toml\nversion = 1", 1, "not valid TOML", "backticks"),
        ("\"decimal\"", "\"string\"", 17, "`string` is not", "`text`?"),
        ("type = \"decimal\", ", "", 17, "`type` is missing", "add `type"),
        ("parent = \"Invoices\"", "parent = \"Invoice\"", 14, "no transaction has that name", "`Invoices`?"),
        ("parent = \"Invoices\"", "parent = \"Lines\"", 14, "its own ancestor", "end at the root"),
        ("parent = \"Invoices\"\n", "", 13, "only one root", "parent = \"Invoices\""),
        ("path = \"Lines[]\"\n", "", 13, "has no path", "add `path`"),
        ("name = \"Lines\"", "name = \"invoices\"", 13, "only in letter case", "rename"),
        ("\"Batch\"", "\"Name\"", 9, "two fields are named `Name`", "rename"),
        ("\"Batch\"", "\"_ID\"", 9, "a column that Pleach adds", "rename"),
        (", path = \"Quantity\"", "", 17, "neither a path nor an expression", "add `path`"),
        ("relative = false", "format = \"%d\"", 9, "cannot have the format", "remove the format"),
        ("\"decimal\"", "\"date\", format = \"dd/MM/yyyy\"", 17, "not a format for a whole date", "`%d/%m/%Y`"),
        ("\"Contact/Name\"", "\"Contact\\Name\"", 8, "not valid TOML", "single quotes"),
        ("\"json\"", "“json”", 2, "not valid TOML", "curly quotes"),
        ("version = 1", "version = 2\nhologram = true", 1, "from a newer Pleach", "update Pleach"),
        ("version = 1", "version = \"1\"", 1, "whole number", "version = 1"),
        ("version = 1", "", 1, "no `version`", "version = 1"),
    ];
    for (right, wrong, line, message, remedy) in cases {
        let error = Definition::from_toml("test.toml", &PLAIN.replacen(right, wrong, 1)).unwrap_err();
        let fits = error.message.contains(message) && error.remedy.as_ref().is_some_and(|text| text.contains(remedy));
        assert!(fits && error.location.as_ref().unwrap().line == line, "{wrong}: {error}");
    }
}

#[test]
fn a_bad_path_is_marked_where_it_stands_in_the_file() {
    let error = Definition::from_toml("test.toml", &PLAIN.replace("Contact/Name", "Contact/Name]x")).unwrap_err();
    let location = error.location.unwrap();
    assert_eq!((location.source.as_str(), location.line, location.after.as_str()), ("test.toml", 8, "]x\" },"));
}

#[test]
fn a_draft_may_hold_a_half_typed_path() {
    let draft = Definition::from_unfinished_toml("", &PLAIN.replace("Contact/Name", "Contact[")).unwrap();
    assert_eq!(draft.transactions[0].fields[0].path.as_deref(), Some("Contact["));
}

#[test]
fn types_may_be_spelled_as_the_page_shows_them() {
    assert_eq!(parse(&PLAIN.replace("\"json\"", "\"JSON\"").replace("decimal", "Decimal")), parse(PLAIN));
}

#[test]
fn deep_nesting_is_refused() {
    let text = format!("version = 1\nformat = {}", "[".repeat(100_000));
    assert!(Definition::from_toml("deep.toml", &text).unwrap_err().message.contains("not valid TOML"));
}

#[test]
fn a_child_may_be_written_before_its_parent() {
    let [top, invoices, lines, lookups] = PLAIN.split("\n\n").collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!(parse(&[top, lines, invoices, lookups].join("\n\n")), parse(PLAIN));
}

#[test]
fn the_limits_hold() {
    let field = |n| Field::new(format!("f{n}"), FieldType::Text, format!("f{n}"));
    let child = |n| Transaction {
        name: format!("t{n}"),
        parent: Some("Root".into()),
        path: Some("a".into()),
        ..Transaction::default()
    };
    let mut largest = Definition::new(Format::Json, "/");
    let fields = (0..MAX_FIELDS).map(field).collect();
    largest.transactions.push(Transaction { name: "Root".into(), fields, ..Transaction::default() });
    largest.transactions.extend((1..MAX_TRANSACTIONS).map(child));
    assert!(parse(&largest.to_toml()) == largest);

    let one_more_field = Edit::AddField { transaction: "Root".into(), field: field(MAX_FIELDS) };
    assert!(largest.apply(&one_more_field).unwrap_err().message.contains("at most 16,384 fields"));
    let one_more_child = Edit::AddTransaction { transaction: child(0) };
    assert!(largest.apply(&one_more_child).unwrap_err().message.contains("at most 4,096 transactions"));
}

const COMMENTED: &str = r#"# Monthly invoices
version = 1
format = 'json'
entry_point = "/Invoices"   # not /Items

# The root
[[transactions]]
name = "Invoices"
fields = [  # in ledger order
    # Shown on statements
    {name="Name", type="text", path="Contact/Name", relative=true},  # who
    { name = "Total", type = "integer", path = "Total" }, # gross
    { name = "Fax", type = "text", path = "Fax" } # obsolete
]

# One per product
[[transactions]]
name = "Lines"
parent = "Invoices"
path = "Lines[]"
fields = [{ name = "Quantity", type = "decimal", path = "Quantity" }]

# Money in
[[transactions]]
name = "Payments"
parent = "Invoices"
path = "Payments[]"

[[transactions.fields]]
name = "Amount" # signed
type = "decimal"
path = "Amount"
# The end
"#;

#[test]
fn writing_back_changes_only_what_changed() {
    let [invoices, lines, payments] = ["Invoices", "Lines", "Payments"].map(|name| move || name.to_owned());
    let due = || Field::new("Due", FieldType::Date, "Due");
    let due_line = r#"{ name = "Due", type = "date", path = "Due" }"#;
    let total_line = "    { name = \"Total\", type = \"integer\", path = \"Total\" }, # gross\n";
    let lines_section = &COMMENTED[COMMENTED.find("\n# One per").unwrap()..COMMENTED.find("\n# Money").unwrap()];
    let swap = |old: &str, new: &str| COMMENTED.replace(old, new);
    let cases = [
        (Edit::SetEntryPoint { path: "/Bills".into() }, swap("\"/Invoices\"", "\"/Bills\"")),
        (Edit::RenameTransaction { transaction: invoices(), name: "Bills".into() }, swap("\"Invoices\"", "\"Bills\"")),
        (
            Edit::RenameField { transaction: invoices(), field: "Name".into(), name: "Who".into() },
            swap("name=\"Name\"", "name=\"Who\""),
        ),
        (
            Edit::SetFieldType { transaction: invoices(), field: "Total".into(), kind: FieldType::Decimal },
            swap("\"integer\"", "\"decimal\""),
        ),
        (
            Edit::SetFieldFormat { transaction: invoices(), field: "Total".into(), format: Some("1.234,5".into()) },
            swap("path = \"Total\" }", "path = \"Total\", format = \"1.234,5\" }"),
        ),
        (Edit::RemoveField { transaction: invoices(), field: "Total".into() }, swap(total_line, "")),
        (
            Edit::MoveField { transaction: invoices(), field: "Total".into(), before: Some("Name".into()) },
            swap(total_line, "").replace("    # Shown", &format!("{total_line}    # Shown")),
        ),
        (
            Edit::AddField { transaction: invoices(), field: due() },
            swap("} # obsolete\n", &format!("}}, # obsolete\n    {due_line}\n")),
        ),
        (
            Edit::AddField { transaction: lines(), field: due() },
            swap("= [{ name", "= [\n  { name").replace("\" }]", &format!("\" }},\n  {due_line},\n]")),
        ),
        (
            Edit::AddField { transaction: payments(), field: due() },
            swap("# The end", "\n[[transactions.fields]]\nname = \"Due\"\ntype = \"date\"\npath = \"Due\"\n# The end"),
        ),
        (Edit::RemoveTransaction { transaction: lines() }, swap(lines_section, "")),
        (
            Edit::MoveTransaction { transaction: lines(), before: None },
            swap(lines_section, "").replace("# The end", &format!("{lines_section}# The end")),
        ),
    ];
    for (edit, expected) in cases {
        let mut definition = parse(COMMENTED);
        definition.apply(&edit).unwrap();
        let written = definition.update_toml(COMMENTED).unwrap();
        assert!(written == expected, "{edit:?} gave\n{written}");
        assert_eq!(parse(&written), definition);
    }
}

#[test]
fn a_file_saved_on_windows_reads_alike_and_stays_so() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let text = COMMENTED.replace("path = \"Lines[]\"", "path = \"Lines[]\"\nfilter = '''\n%Quantity\n> 0'''");
    let mut definition = parse(&windows(&text));
    assert_eq!(definition, parse(&text));
    definition.entry_point = "/Bills".into();
    assert_eq!(definition.update_toml(&windows(&text)).unwrap(), windows(&text.replace("/Invoices", "/Bills")));
}

#[test]
fn a_newer_file_is_not_written_over() {
    let newer = PLAIN.replace("version = 1", "version = 2");
    assert!(parse(PLAIN).update_toml(&newer).unwrap_err().message.contains("newer Pleach"));
}

/// Edits of few names, so that they meet. Those that don't apply are refused, and change nothing.
fn edit() -> impl Strategy<Value = Edit> {
    let tables = || select(&["Invoices", "Lines", "Payments", "New"][..]).prop_map(String::from);
    let fields = || select(&["Name", "Total", "Fax", "Quantity", "Amount", "a \"b\" #"][..]).prop_map(String::from);
    (0..11, tables(), tables(), fields(), fields()).prop_map(|(kind, transaction, other, field, name)| match kind {
        0 | 1 => Edit::AddField { transaction, field: Field::new(name, FieldType::Date, "x") },
        2 => Edit::RemoveField { transaction, field },
        3 => Edit::RenameField { transaction, field, name },
        4 => Edit::MoveField { transaction, field, before: Some(name) },
        5 => Edit::RenameTransaction { transaction, name: other },
        6 => Edit::RemoveTransaction { transaction },
        7 => Edit::SetParent { transaction, parent: other, path: "y".into() },
        8 => Edit::MoveTransaction { transaction, before: Some(other) },
        9 => Edit::Acknowledge { transaction, change: Acknowledged::new(Difference::Gone, field) },
        _ => {
            let (parent, path) = (Some(other), Some("z".into()));
            Edit::AddTransaction { transaction: Transaction { name: transaction, parent, path, ..Default::default() } }
        }
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_written_back_says_what_the_definition_does(steps in vec(vec(edit(), 1..4), 1..5)) {
        let mut text = COMMENTED.to_owned();
        for edits in steps {
            let mut definition = parse(&text);
            edits.iter().for_each(|edit| _ = definition.apply(edit));
            text = definition.update_toml(&text).unwrap();
            prop_assert_eq!(parse(&text), definition, "{}", text);
            prop_assert!(text.starts_with("# Monthly invoices") && text.contains("# not /Items"));
        }
    }
}
