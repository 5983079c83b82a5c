//! The dataset, packed for the exporter.

use js_sys::{Array, Uint8Array};
use pleach_core::table::Batch;
use pleach_core::{Diagnostic, Result};
use pleach_protocol::{Pack, Packed, Parcel};
use web_sys::Blob;

use crate::Answer;
use crate::job::Job;
use crate::session::Session;

/// Batches in a parcel: enough that few blobs are made, and few enough that neither worker holds much at once.
const PARCEL_BATCHES: usize = 8;

impl Answer for Pack {
    async fn answer(self, session: &Session, _: Job) -> Result<Packed> {
        let dataset = session.dataset.borrow();
        let chunks = (0..dataset.tables().len()).flat_map(|table| dataset.batches(table).chunks(PARCEL_BATCHES));
        let parcels = chunks.map(parcel).collect::<Option<_>>();
        let parcels =
            parcels.ok_or_else(|| Diagnostic::error("cannot export: the browser has no room for the rows"))?;
        Ok(Packed { tables: dataset.tables().to_vec(), parcels })
    }
}

fn parcel(batches: &[Batch]) -> Option<Parcel> {
    let bytes = Uint8Array::from(postcard::to_stdvec(batches).ok()?.as_slice());
    Blob::new_with_u8_array_sequence(&Array::of1(&bytes)).ok().map(Parcel)
}
