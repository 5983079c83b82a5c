//! Detecting and reading a document, with the tables as text that a test can spell out.

use pleach_core::detect::{self, Options};
use pleach_core::read::{self, read_all};
use pleach_core::summary::Summary;
use pleach_core::table::{Batch, Table};
use pleach_core::{Definition, Document};

pub fn documents(text: &str) -> [Document; 1] {
    [Document::from_bytes("test", text)]
}

pub fn summary(text: &str) -> Summary {
    Summary::of(&documents(text)).unwrap_or_else(|error| panic!("{error}"))
}

pub fn detected(text: &str) -> Definition {
    detect::detect(&summary(text), &Options::default()).unwrap_or_else(|error| panic!("{error}")).definition
}

pub fn parsed(toml: &str) -> Definition {
    Definition::from_toml("test.toml", toml).unwrap_or_else(|error| panic!("{error}"))
}

pub fn batches(definition: &Definition, text: &str) -> Vec<Batch> {
    let read = read_all(definition, &documents(text), read::Options::default());
    read.unwrap_or_else(|error| panic!("{error}\n{}", definition.to_toml())).0
}

/// Each table's name, headings and rows, with a blank line between tables. Null is blank.
pub fn tables(definition: &Definition, text: &str) -> String {
    let batches = batches(definition, text);
    let render = |(index, table): (usize, &Table)| {
        let mut lines =
            vec![table.name.clone(), table.headings().map(|heading| heading.name).collect::<Vec<_>>().join(" | ")];
        for batch in batches.iter().filter(|batch| batch.table == index) {
            for row in 0..batch.len() {
                let keys = table.keys().map(|key| batch.key(key, row, &mut itoa::Buffer::new()).map(str::to_owned));
                let cells = keys.chain(batch.columns.iter().map(|column| column.get(row).map(str::to_owned)));
                lines.push(cells.map(Option::unwrap_or_default).collect::<Vec<_>>().join(" | ").trim_end().into());
            }
        }
        lines.join("\n")
    };
    Table::all(definition, false).iter().enumerate().map(render).collect::<Vec<_>>().join("\n\n")
}

/// Each transaction with its fields: `Orders(Id, Total) Lines(Sku)`. A star marks one that is nested in itself.
pub fn outline(definition: &Definition) -> String {
    let transactions = definition.transactions.iter().map(|transaction| {
        let fields: Vec<&str> = transaction.fields.iter().map(|field| field.name.as_str()).collect();
        format!("{}{}({})", transaction.name, if transaction.nested.is_empty() { "" } else { "*" }, fields.join(", "))
    });
    transactions.collect::<Vec<_>>().join(" ")
}

/// Runs every case before failing, so that one run shows all that is wrong.
pub fn assert_cases<'a>(cases: impl IntoIterator<Item = &'a (&'a str, &'a str)>, outcome: impl Fn(&str) -> String) {
    let outcomes = cases.into_iter().map(|(input, expected)| (input, expected, outcome(input)));
    let wrong = outcomes.filter(|(_, expected, found)| *expected != found);
    let wrong: Vec<_> =
        wrong.map(|(input, expected, found)| format!("{input}\nexpected: {expected}\nfound:    {found}")).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}
