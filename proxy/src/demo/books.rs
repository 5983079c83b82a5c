//! The made-up books of two made-up organisations.

use jiff::Timestamp;

use super::data::{Data, guid, money, object};

pub struct Tenant {
    pub name: &'static str,
    pub id: &'static str,
    invoices: usize,
}

pub const TENANTS: [Tenant; 2] = [
    Tenant { name: "Demo Orchard", id: "7d1e0c52-0001-4000-8000-00000000a001", invoices: 160 },
    Tenant { name: "Demo Nursery", id: "7d1e0c52-0002-4000-8000-00000000a002", invoices: 12 },
];

/// Some have the characters that break a careless filter.
const CONTACTS: [&str; 8] = [
    "Basket Shop",
    "Hedge & Ditch Ltd",
    "The \"Old\" Forge",
    "A+ Garden Supplies",
    "Café Tilleul",
    "Miller's Yard",
    "Northgate Allotments",
    "Riverside School",
];
const GOODS: [(&str, usize); 5] = [
    ("Pleached lime, 3 m", 38_000),
    ("Hornbeam whip", 450),
    ("Training frame", 6_250),
    ("Soft tie, 50 m", 1_195),
    ("Pruning, per hour", 4_000),
];
const ACCOUNTS: [(&str, &str, &str); 4] = [
    ("090", "Bank", "BANK"),
    ("200", "Sales", "REVENUE"),
    ("610", "Accounts Receivable", "CURRENT"),
    ("820", "VAT", "CURRLIAB"),
];
/// 5 January 2026.
const FIRST_DAY: i64 = 1_767_571_200;

fn day(number: usize) -> Timestamp {
    Timestamp::from_second(FIRST_DAY + number as i64 * 86_400).unwrap_or_default()
}

pub fn epoch_date(time: Timestamp) -> String {
    format!("/Date({}+0000)/", time.as_millisecond())
}

fn plain_date(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S").to_string()
}

impl Tenant {
    /// Without `lines`, each is the summary that an unpaged list gives.
    pub fn invoices(&self, lines: bool) -> Vec<Data> {
        (1..=self.invoices).map(|number| invoice(number, lines)).collect()
    }

    pub fn journals(&self) -> Vec<Data> {
        let journal = |number: usize| {
            let amount = net(number);
            let lines = vec![
                object! { "AccountCode": "610", "NetAmount": money(amount) },
                object! { "AccountCode": "200", "NetAmount": Data::Bare(format!("-{}.{:02}", amount / 100, amount % 100)) },
            ];
            object! {
                "JournalID": guid(5, number), "JournalNumber": number, "JournalDate": epoch_date(day(number)),
                "JournalLines": lines,
            }
        };
        (1..=self.invoices).map(journal).collect()
    }

    pub fn balance_sheet(&self) -> Data {
        let row = |kind: &str, cells: [&str; 2]| {
            object! { "RowType": kind, "Cells": Vec::from(cells.map(|value| object! { "Value": value })) }
        };
        let owed: usize = (1..=self.invoices).map(net).sum();
        let owed = format!("{}.{:02}", owed / 100, owed % 100);
        let assets =
            [("Row", "Accounts Receivable", &*owed), ("Row", "Bank", ""), ("SummaryRow", "Total Assets", &owed)];
        let assets = Vec::from(assets.map(|(kind, name, amount)| row(kind, [name, amount])));
        let section = object! { "RowType": "Section", "Title": "Assets", "Rows": assets };
        object! { "ReportName": "Balance Sheet", "Rows": vec![row("Header", ["", "30 Jun 2026"]), section] }
    }
}

pub fn contacts() -> Vec<Data> {
    let contact = |(number, name): (usize, &str)| {
        object! { "ContactID": guid(2, number), "Name": name, "ContactStatus": "ACTIVE", "IsCustomer": true }
    };
    CONTACTS.into_iter().enumerate().map(contact).collect()
}

pub fn accounts() -> Vec<Data> {
    let account = |(number, (code, name, kind)): (usize, (&str, &str, &str))| {
        object! { "AccountID": guid(6, number), "Code": code, "Name": name, "Type": kind }
    };
    ACCOUNTS.into_iter().enumerate().map(account).collect()
}

/// The description, quantity and price of each line of an invoice.
fn goods(invoice: usize) -> impl Iterator<Item = (&'static str, usize, usize)> {
    (0..=invoice % 3).map(move |line| {
        let (description, price) = GOODS[(invoice + line * 2) % GOODS.len()];
        (description, 1 + (invoice + line) % 4, price)
    })
}

fn net(invoice: usize) -> usize {
    goods(invoice).map(|(_, quantity, price)| quantity * price).sum()
}

fn invoice(number: usize, with_lines: bool) -> Data {
    let line = |(index, (description, quantity, price)): (usize, (&str, usize, usize))| {
        let region = object! {
            "TrackingCategoryID": guid(7, 0), "Name": "Region", "Option": ["North", "South"][number % 2],
        };
        object! {
            "LineItemID": guid(3, number * 10 + index), "Description": description,
            "Quantity": Data::Bare(format!("{quantity}.0000")), "UnitAmount": money(price),
            "LineAmount": money(quantity * price), "AccountCode": "200",
            "Tracking": Vec::from_iter((index == 0).then_some(region)),
        }
    };
    let status = match number % 8 {
        0 => "PAID",
        _ if number % 16 == 15 => "DRAFT",
        _ => "AUTHORISED",
    };
    let (net, contact) = (net(number), number % CONTACTS.len());
    let total = net + net / 5;
    let paid = if status == "PAID" { total } else { total / 2 * usize::from(number % 6 == 2) };
    let credited = 100 * usize::from(number % 12 == 1);
    let payment = object! { "PaymentID": guid(4, number), "Date": epoch_date(day(number + 7)), "Amount": money(paid) };
    let credit = object! { "CreditNoteNumber": format!("CN-{number:04}"), "AppliedAmount": money(credited) };
    object! {
        "Type": "ACCREC", "InvoiceID": guid(1, number), "InvoiceNumber": format!("INV-{number:04}"),
        "Contact": object! { "ContactID": guid(2, contact), "Name": CONTACTS[contact] },
        "DateString": plain_date(day(number)), "Date": epoch_date(day(number)),
        "DueDateString": plain_date(day(number + 30)), "DueDate": epoch_date(day(number + 30)),
        "Status": status, "CurrencyCode": "GBP", "SubTotal": money(net), "TotalTax": money(net / 5),
        "Total": money(total), "AmountPaid": money(paid), "AmountDue": money(total - paid - credited),
        "HasAttachments": number % 5 == 1,
        "LineItems": Vec::from_iter(goods(number).enumerate().filter(|_| with_lines).map(line)),
        "Payments": Vec::from_iter((paid > 0).then_some(payment)),
        "CreditNotes": Vec::from_iter((credited > 0).then_some(credit)),
    }
}
