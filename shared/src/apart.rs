//! The browser fetches the engine's code in parts, each when it is first called.

use std::pin::Pin;

/// Keeps the code of `future` out of the one that awaits it, as `#[inline(never)]` does for a function.
#[inline(never)]
pub(crate) fn apart<'a, T>(future: impl Future<Output = T> + 'a) -> Pin<Box<dyn Future<Output = T> + 'a>> {
    // The optimiser would otherwise see through the box.
    std::hint::black_box(Box::pin(future))
}
