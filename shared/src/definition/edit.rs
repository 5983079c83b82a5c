//! Changes to a definition as data, so that a fix, a schema change and a click in the page are applied alike.

use serde::{Deserialize, Serialize};

use super::{Field, FieldType, Transaction};

/// One change to a definition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    SetEntryPoint { path: String },
    DeclareNamespace { prefix: String, uri: String },
    AddTransaction { transaction: Transaction },
    RemoveTransaction { transaction: String },
    SetTransactionPath { transaction: String, path: String },
    AddField { transaction: String, field: Field },
    RemoveField { transaction: String, field: String },
    SetFieldPath { transaction: String, field: String, path: String },
    SetFieldType { transaction: String, field: String, kind: FieldType },
}
